/** What can be done with the selected cards and wires. */
import { t } from "@lingui/core/macro";
import { isTerminal, START, type Position, type WorkflowNode } from "@/model/document";
import { moveItems } from "@/model/edits";
import { GRID, type Point, type Rect } from "@/model/geometry";
import { inlineGraph, joinPath, savedWorkflowId } from "@/model/graphs";
import { tidyLayout } from "@/model/layout";
import { nodeIdOf, scopeOf } from "@/model/runPaths";
import { rectOf, type SceneCard } from "@/model/scene";
import { camera } from "@/stores/camera";
import { wrapperType } from "@/stores/catalog";
import { openGraph, select, showPanel, useEditor } from "@/stores/editor";
import { plannedAt, useView } from "@/stores/view";
import { editGraph } from "./edit";
import { editCanvas } from "./serverEdit";

export function selectedNodes(): (SceneCard & { node: WorkflowNode })[] {
  const { cards } = useView.getState().scene;
  return useEditor.getState().selection.flatMap((key) => {
    const card = cards.get(key);
    return card?.node ? [{ ...card, node: card.node }] : [];
  });
}

export function onlySelected(): string | undefined {
  const { selection } = useEditor.getState();
  return selection.length === 1 ? selection[0] : undefined;
}

export function deleteSelection({ reconnect = false } = {}): void {
  const { selection, selectedWires } = useEditor.getState();
  const { cards, notes, wires } = useView.getState().scene;
  const edit = {
    nodes: selection.filter((key) => cards.has(key)),
    notes: selection.flatMap((key) => notes.get(key)?.note.id ?? []),
    edges: selectedWires.flatMap((key) => wires.get(key)?.edge ?? []),
  };
  camera()?.focus();
  editCanvas(
    { kind: "delete", ...edit, reconnect },
    reconnect
      ? { title: t`Delete and reconnect?`, action: t`Delete and reconnect` }
      : { title: t`Delete the selection?`, action: t`Delete` },
  );
}

export function nudgeSelection({ x, y }: Point): void {
  const { scene } = useView.getState();
  const moves = new Map<string, Position>();
  for (const key of useEditor.getState().selection) {
    const rect = rectOf(scene, key);
    if (rect) moves.set(key, [rect.x + x * 2 * GRID, rect.y + y * 2 * GRID]);
  }
  editGraph((graph) => moveItems(graph, moves), `nudge ${[...moves.keys()].join()}`);
}

/** Selects the nearest card or note in a direction, in place of the selection or added to it. */
export function selectToward(direction: Point, { extend = false } = {}): void {
  const { scene } = useView.getState();
  const { selection } = useEditor.getState();
  const from = rectOf(scene, selection.at(-1) ?? "");
  const cost = (rect: Rect, origin: Rect) => {
    const [dx, dy] = [rect.x - origin.x, rect.y - origin.y];
    const ahead = dx * direction.x + dy * direction.y;
    return ahead > 2 * GRID ? ahead + 3 * Math.abs(direction.x ? dy : dx) : Infinity;
  };
  const key = from
    ? [...scene.cards.values(), ...scene.notes.values()]
        .filter((item) => cost(item.rect, from) < Infinity)
        .sort((a, b) => cost(a.rect, from) - cost(b.rect, from))[0]?.key
    : START;
  if (key === undefined) return;
  select(extend ? [...selection.filter((other) => other !== key), key] : [key]);
  useEditor.setState({ keyToReveal: key });
}

export function editSelected(): void {
  const key = onlySelected() ?? "";
  if (useView.getState().scene.notes.has(key)) return useEditor.setState({ noteToEdit: key });
  showPanel("node");
  useEditor.setState({ settingToFocus: [] });
}

export const canOpen = (node: WorkflowNode): boolean =>
  Boolean(
    inlineGraph(node) ??
    savedWorkflowId(node) ??
    plannedAt(joinPath(useView.getState().path, node.id)),
  );

export function openNode(key: string): void {
  openGraph(joinPath(useView.getState().path, key));
}

export function leaveGraph(): void {
  const { graphPath } = useEditor.getState();
  openGraph(scopeOf(graphPath));
  select([nodeIdOf(graphPath)]);
}

export function groupSelection(): void {
  editCanvas(
    { kind: "group", nodes: selectedNodes().map(({ key }) => key) },
    { title: t`Turn the selection into a subgraph?`, action: t`Turn into a subgraph` },
  );
}

export function canUngroup(): boolean {
  const node = useView.getState().scene.cards.get(onlySelected() ?? "")?.node;
  return node !== undefined && node.type === wrapperType()?.type && Boolean(inlineGraph(node));
}

export function ungroupSelection(): void {
  editCanvas(
    { kind: "ungroup", node: onlySelected() ?? "" },
    { title: t`Ungroup the subgraph?`, action: t`Ungroup` },
  );
}

export function tidy(): void {
  const { scene, location } = useView.getState();
  const shapes = new Map([...scene.cards].map(([key, { shape }]) => [key, shape]));
  const points = tidyLayout(shapes, location?.graph.edges ?? []);
  const moves = new Map([...points].map(([key, { x, y }]): [string, Position] => [key, [x, y]]));
  // Notes line up above the graph, where nothing can land on them.
  let x = 0;
  for (const { key, rect } of scene.notes.values()) {
    moves.set(key, [x, -rect.height - 6 * GRID]);
    x += rect.width + 3 * GRID;
  }
  editGraph((graph) => moveItems(graph, moves));
  camera()?.fit();
}

export function selectAll(): void {
  const { cards, notes } = useView.getState().scene;
  select([...cards.keys(), ...notes.keys()]);
}

export const hasCopyable = (): boolean =>
  useEditor.getState().selection.some((key) => !isTerminal(key));
