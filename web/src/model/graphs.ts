/** Finding graphs, nodes and fields inside a document. A path is `outer/inner`; the top is "". */
import { isNumber } from "@/json";
import {
  isRecord,
  type Fields,
  type Graph,
  type WorkflowDocument,
  type WorkflowNode,
} from "./document";
import { nodeIdOf, scopeOf } from "./runPaths";

export const NO_FIELDS: Fields = {};

export const splitPath = (path: string): string[] => (path ? path.split("/") : []);
export const joinPath = (graph: string, id: string): string => (graph ? `${graph}/${id}` : id);

/** Unique keys for nodes. A file may use an id twice; the repeats become `id#2`, `id#3`. */
export function keyedNodes(graph: Graph): Map<string, WorkflowNode> {
  const keyed = new Map<string, WorkflowNode>();
  for (const node of graph.nodes) {
    let key = node.id;
    for (let count = 2; keyed.has(key); count++) key = `${node.id}#${count}`;
    keyed.set(key, node);
  }
  return keyed;
}

export function findNode(graph: Graph, key: string): WorkflowNode | undefined {
  return graph.nodes.find((node) => node.id === key) ?? keyedNodes(graph).get(key);
}

const isPair = (value: unknown) =>
  Array.isArray(value) && value.length === 2 && value.every(isNumber);

const hasText = (item: unknown, ...keys: string[]): item is Record<string, unknown> =>
  isRecord(item) && keys.every((key) => typeof item[key] === "string");

/** Whether it can be drawn. An inner graph is saved as it is, and pasted text may be anything. */
export function isGraph(value: unknown): value is Graph {
  if (!isRecord(value)) return false;
  const { nodes, edges, notes, state, terminals } = value;
  const all = (items: unknown, fits: (item: unknown) => boolean) =>
    Array.isArray(items) && items.every(fits);
  const pairOrNothing = (pair: unknown) => isPair(pair ?? [0, 0]);
  return (
    all(nodes, (node) => hasText(node, "id", "type") && pairOrNothing(node.position)) &&
    all(edges, (edge) => hasText(edge, "source", "target")) &&
    all(
      notes ?? [],
      (note) => hasText(note, "id", "text") && isPair(note.position) && pairOrNothing(note.size),
    ) &&
    all(Object.values(state ?? {}), (field) => hasText(field, "type")) &&
    all(Object.values(terminals ?? {}), isPair)
  );
}

export function inlineGraph(node: WorkflowNode): Graph | undefined {
  const graph = node.config?.graph;
  return isGraph(graph) ? graph : undefined;
}

/** Whether a value is a workflow document that can be drawn. Nothing else about it is checked. */
export const isDocument = (value: unknown): boolean => isGraph(value) && "format" in value;

/** Whether the node's graph is made at run time. */
export const isPlanned = (node: WorkflowNode): boolean =>
  node.type === "subgraph" && typeof node.config?.document === "string";

export function savedWorkflowId(node: WorkflowNode): string | undefined {
  const id = node.config?.workflow;
  return typeof id === "string" && id ? id : undefined;
}

/** The saved workflows that an agent's tools call, by the tool's name. */
export function calledWorkflows(node: WorkflowNode): Map<unknown, string> {
  const tools: unknown = node.config?.tools;
  return new Map(
    (Array.isArray(tools) ? tools : [])
      .filter(isRecord)
      .flatMap(({ name, workflow }) => (typeof workflow === "string" ? [[name, workflow]] : [])),
  );
}

/** The node at one step of a path. `agent.tool` stands for a node that runs that tool's workflow. */
export function holderNamed(graph: Graph, step: string): WorkflowNode | undefined {
  const [id = "", tool] = step.split(".");
  const node = findNode(graph, id);
  if (!node || tool === undefined) return node;
  const workflow = calledWorkflows(node).get(tool);
  return workflow ? { ...node, id: step, title: tool, config: { workflow } } : undefined;
}

export function graphAt(root: Graph, path: string): Graph | undefined {
  let graph: Graph | undefined = root;
  for (const id of splitPath(path)) {
    const node: WorkflowNode | undefined = graph && findNode(graph, id);
    graph = node && inlineGraph(node);
  }
  return graph;
}

export function nodeAt(root: Graph, path: string): WorkflowNode | undefined {
  const graph = graphAt(root, scopeOf(path));
  return graph && findNode(graph, nodeIdOf(path));
}

/** The graph that declares the fields seen at `path`: one without `state` shares its parent's. */
export function statePath(root: Graph, path: string): string {
  return !path || graphAt(root, path)?.state ? path : statePath(root, scopeOf(path));
}

export function fieldsAt(root: Graph, path: string): Fields {
  return graphAt(root, statePath(root, path))?.state ?? NO_FIELDS;
}

/** Every node with its path, inline graphs included. */
export function allNodes(graph: Graph, path = ""): { path: string; node: WorkflowNode }[] {
  return graph.nodes.flatMap((node) => {
    const own = { path: joinPath(path, node.id), node };
    const inner = inlineGraph(node);
    return inner ? [own, ...allNodes(inner, own.path)] : [own];
  });
}

const DRAWING_KEYS = new Set(["position", "terminals", "notes"]);

function meaningOf(graph: Graph): unknown {
  const undrawn = (part: object) =>
    Object.fromEntries(Object.entries(part).filter(([key]) => !DRAWING_KEYS.has(key)));
  const nodes = graph.nodes.map((node) => {
    const inner = inlineGraph(node);
    return undrawn(inner ? { ...node, config: { ...node.config, graph: meaningOf(inner) } } : node);
  });
  return { ...undrawn(graph), nodes };
}

/** The parts of a document that affect a run. Positions and the name are left out. */
export function behaviourOf(document: WorkflowDocument): unknown {
  const { state = {}, input, output, max_steps, nodes, edges } = document;
  return [meaningOf({ state, nodes, edges }), input, output, max_steps];
}
