/** Reading the document that a run is pinned to, by run path, through saved workflows too. */
import type { Fields, Graph, WorkflowDocument, WorkflowNode } from "./document";
import { holderNamed, inlineGraph, isPlanned, savedWorkflowId, splitPath } from "./graphs";
import type { RunLog } from "./runLog";
import { documentPath, nodeIdOf, scopeOf, splitScope } from "./runPaths";
import type { Visit } from "./runVisit";
import { own } from "./values";

export function graphOfScope(document: WorkflowDocument | null, scope: string): Graph | undefined {
  if (!document) return undefined;
  let graph: Graph | undefined = document;
  for (const id of splitPath(documentPath(scope))) {
    const node: WorkflowNode | undefined = graph && holderNamed(graph, id);
    // A path doesn't say which document a visit ran. `placeOf` does.
    if (node && isPlanned(node)) return { state: {}, nodes: [], edges: [] };
    const saved: string | undefined = node && savedWorkflowId(node);
    const used: WorkflowDocument | undefined = saved
      ? own(document.workflows ?? {}, saved)
      : undefined;
    graph = used ? { state: {}, ...used } : node && inlineGraph(node);
  }
  return graph;
}

interface RunSoFar {
  document: WorkflowDocument | null;
  live: RunLog;
}

/** The document that has a visit's node, which may have been made at run time, and the node's path in it. */
export function placeOf(run: RunSoFar, visit: Visit): [WorkflowDocument | null, string] {
  for (let outer = scopeOf(visit.node); outer; outer = scopeOf(outer)) {
    for (const id of run.live.byNode.get(outer) ?? []) {
      const planned = run.live.visits.get(id)?.planned;
      if (planned && `${visit.scopeKey}/`.startsWith(`${planned.scopeKey}/`))
        return [planned.document, visit.node.slice(outer.length + 1)];
    }
  }
  return [run.document, visit.node];
}

export const visitTitle = (run: RunSoFar, visit: Visit): string =>
  nodeTitle(...placeOf(run, visit));

export function runNode(document: WorkflowDocument | null, path: string): WorkflowNode | undefined {
  return graphOfScope(document, scopeOf(path))?.nodes.find(({ id }) => id === nodeIdOf(path));
}

export function nodeTitle(document: WorkflowDocument | null, path: string): string {
  return runNode(document, path)?.title || nodeIdOf(path);
}

/** A run path in words, with items counted from 1: `Teams #2 › Pay`. */
export function graphTitle(document: WorkflowDocument | null, path: string): string {
  const { owner, item } = splitScope(path);
  const title = nodeTitle(document, owner) + (item === null ? "" : ` #${item + 1}`);
  return scopeOf(path) ? `${graphTitle(document, scopeOf(path))} › ${title}` : title;
}

/** The scope that owns the state seen in `scope`: a subgraph without `state` shares its parent's. */
export function stateScope(document: WorkflowDocument, scope: string): string {
  return !scope || graphOfScope(document, scope)?.state
    ? scope
    : stateScope(document, scopeOf(scope));
}

/** An inline graph has the mode of the workflow that it is drawn in. */
export function hasIndependentBranches(document: WorkflowDocument, scope: string): boolean {
  const graph = graphOfScope(document, scope);
  if (!graph || !("format" in graph))
    return !!scope && hasIndependentBranches(document, scopeOf(scope));
  return "branches" in graph && graph.branches === "independent";
}

export function fieldsOfScope(document: WorkflowDocument, scope: string): Fields {
  return graphOfScope(document, stateScope(document, scope))?.state ?? {};
}

export function inputNames(document: WorkflowDocument): string[] {
  const fields = document.state ?? {};
  return (document.input ?? Object.keys(fields)).filter((name) => Object.hasOwn(fields, name));
}

/** Whether a run is refused without this input. */
export function isRequired({ input, state = {} }: WorkflowDocument, name: string): boolean {
  const field = own(state, name);
  return Boolean(input?.includes(name) && field && field.default === undefined && !field.optional);
}
