/** The graph on the canvas, derived from the draft or a run's document and the open path. */
import { create } from "zustand";
import type { Outline } from "@/model/cards";
import type { Fields, Graph, WorkflowDocument, WorkflowNode } from "@/model/document";
import {
  fieldsAt,
  holderNamed,
  inlineGraph,
  isPlanned,
  joinPath,
  NO_FIELDS,
  savedWorkflowId,
  splitPath,
} from "@/model/graphs";
import { scopeOf } from "@/model/runPaths";
import { buildScene, EMPTY_SCENE, type Scene } from "@/model/scene";
import { typeInfo } from "./catalog";
import { useCheck, type Outlines } from "./check";
import { useDocument } from "./document";
import { openGraph, useEditor } from "./editor";
import { onReferenceLoaded, outlinesOf, savedWorkflow } from "./references";
import { useRun } from "./run";

interface Location {
  /** The document that holds the graph, and the graph's path in it. */
  owner: WorkflowDocument;
  ownPath: string;
  graph: Graph;
  /** Set inside a saved workflow that the open one uses. */
  savedId?: string;
  /** Set inside a graph that the shown run made. */
  isPlanned?: boolean;
  /** The nodes that were opened to get here. */
  trail: WorkflowNode[];
}

export interface View {
  location: Location | null;
  /** The path from the top of the open workflow, as `graphPath` and as the run names it. */
  path: string;
  runScope: string;
  /** Why it can't be edited, if it can't. */
  lock: "replay" | "saved" | "planned" | null;
  fields: Fields;
  outlines: Outlines;
  scene: Scene;
}

const BLANK: View = {
  location: null,
  path: "",
  runScope: "",
  lock: null,
  fields: NO_FIELDS,
  outlines: new Map(),
  scene: EMPTY_SCENE,
};

export const useView = create<View>(() => BLANK);

function findWorkflow(
  id: string,
  ...holders: (WorkflowDocument | null | undefined)[]
): WorkflowDocument | null | undefined {
  return holders.map((holder) => holder?.workflows?.[id]).find(Boolean) ?? savedWorkflow(id);
}

/** Null if the path leads nowhere, and undefined while a saved workflow on it is being fetched. */
function locate(root: WorkflowDocument, path: string): Location | null | undefined {
  let at: Location = { owner: root, ownPath: "", graph: root, trail: [] };
  for (const id of splitPath(path)) {
    const node = holderNamed(at.graph, id);
    if (!node) return null;
    const [graph, savedId, trail] = [inlineGraph(node), savedWorkflowId(node), [...at.trail, node]];
    if (graph) {
      at = { ...at, graph, ownPath: joinPath(at.ownPath, id), trail };
      continue;
    }
    const planned = isPlanned(node) ? plannedAt(trail.map((each) => each.id).join("/")) : undefined;
    const owner = planned ?? (savedId ? findWorkflow(savedId, at.owner, root) : null);
    if (!owner) return owner;
    at = { owner, ownPath: "", graph: owner, savedId, trail, isPlanned: at.isPlanned || !!planned };
  }
  return at;
}

/** The document that the node's latest visit in the shown run has made. */
export function plannedAt(path: string): WorkflowDocument | undefined {
  return useRun.getState().shown.nodes.get(runScopeOf(path))?.latest.planned?.document;
}

function runScopeOf(path: string): string {
  const [{ items }, { shown }] = [useEditor.getState(), useRun.getState()];
  let [scope, mapPath] = ["", ""];
  for (const id of splitPath(path)) {
    [scope, mapPath] = [joinPath(scope, id), joinPath(mapPath, id)];
    const [agent = "", tool] = scope.split(/\.(?=[^/]*$)/);
    const calls = shown.nodes.get(agent)?.latest.calls.filter(({ name }) => name === tool) ?? [];
    const call = calls.find(({ number }) => number === items[mapPath]) ?? calls.at(-1);
    if (call) scope += `[${call.number}]`;
    const count = shown.nodes.get(scope)?.items?.length;
    if (count) scope += `[${Math.min(items[mapPath] ?? 0, count - 1)}]`;
  }
  return scope;
}

/** The server's outline of a node of the open graph, or for a new one that of its type. */
export function outlineOf(
  node: WorkflowNode,
  { location, outlines }: Pick<View, "location" | "outlines"> = useView.getState(),
): Outline | undefined {
  const ports = typeInfo(node.type)?.ports;
  if (!ports) return undefined;
  return (
    outlines.get(joinPath(location?.ownPath ?? "", node.id)) ?? {
      ports,
      reads: [],
      writes: [],
      summary: [],
    }
  );
}

/** Updates the view when its source stores change. Returns the function that stops this. */
export function startView(): () => void {
  const scenes = new Map<string, Scene>();
  let sources: unknown[] = [];

  const update = () => {
    const [run, old, path] = [
      useRun.getState(),
      useView.getState(),
      useEditor.getState().graphPath,
    ];
    const replayed = run.cursor === null ? null : run.document;
    const root = replayed ?? useDocument.getState().document;
    const runScope = runScopeOf(path);
    const checked = useCheck.getState().outlines;
    const planned = splitPath(path).map((_, at, ids) => plannedAt(ids.slice(0, at + 1).join("/")));
    const next = [root, path, runScope, checked, ...planned];
    if (!root || next.every((source, index) => source === sources[index])) return;
    sources = next;

    const location = locate(root, path);
    if (location === null) return openGraph(scopeOf(path));
    if (!location) return;
    const inside = location.isPlanned ? "planned" : location.savedId ? "saved" : null;
    const lock = replayed ? "replay" : inside;
    // Cards take their size from their outlines, so layout waits for them.
    const outlines = lock ? outlinesOf(location.owner) : checked;
    if (!outlines) return;
    const isSame = location.graph === old.location?.graph && outlines === old.outlines;
    // In a graph that wasn't drawn here, cards without a position are placed afresh.
    const isForeign = location.isPlanned
      ? location.graph !== old.location?.graph
      : root === useDocument.getState().received?.document;
    const scene = isSame
      ? old.scene
      : buildScene(
          location.graph,
          (node) => outlineOf(node, { location, outlines }),
          isForeign ? undefined : scenes.get(path),
        );
    scenes.set(path, scene);
    const fields = fieldsAt(location.owner, location.ownPath);
    useView.setState({ location, path, runScope, lock, fields, outlines, scene });
  };

  const stops = [useDocument, useEditor, useCheck, useRun].map((store) => store.subscribe(update));
  stops.push(
    onReferenceLoaded(() => {
      sources = [];
      update();
    }),
  );
  update();
  return () => {
    stops.forEach((stop) => stop());
    useView.setState(BLANK);
  };
}
