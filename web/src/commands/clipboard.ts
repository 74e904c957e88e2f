/** The clipboard holds a workflow file. The server takes from it the fields that pasted nodes use. */
import { t } from "@lingui/core/macro";
import { parseJson, stringifyJson } from "@/json";
import { START, type Position, type WorkflowDocument } from "@/model/document";
import { boundsOf, freeSpot, snap, type Point } from "@/model/geometry";
import { isGraph, keyedNodes } from "@/model/graphs";
import { buildScene, rectOf, rectsOf } from "@/model/scene";
import { camera } from "@/stores/camera";
import { useEditor } from "@/stores/editor";
import { outlineOf, useView } from "@/stores/view";
import { toast } from "@/ui/Toast";
import { selectedNodes } from "./selection";
import { editCanvas } from "./serverEdit";

function selectionAsDocument(): WorkflowDocument {
  const { scene, fields, location } = useView.getState();
  const { selection } = useEditor.getState();
  const nodes = selectedNodes().map(({ node, rect }) => ({
    ...node,
    position: [rect.x, rect.y] as Position,
  }));
  const edges = (location?.graph.edges ?? []).filter(
    ({ source, target }) => selection.includes(source) && selection.includes(target),
  );
  const notes = selection.flatMap((key) => scene.notes.get(key)?.note ?? []);
  // With Start and End the copy is a whole workflow, which needs these too.
  const { input, output, budget } =
    location?.ownPath === "" ? location.owner : ({} as WorkflowDocument);
  return {
    format: 1,
    name: t`Copied nodes`,
    branches: location?.owner.branches,
    state: fields,
    ...(selection.includes(START) && { input, output, budget }),
    nodes,
    edges,
    ...(notes.length && { notes }),
    max_steps: location?.graph.max_steps,
    workflows: location?.owner.workflows,
  };
}

export const selectionAsText = (): string => stringifyJson(selectionAsDocument(), 2);

/** The copy, moved to a free place near `wanted`. Nodes without a position are laid out first. */
function placed(copy: WorkflowDocument, wanted: Point): WorkflowDocument {
  const { cards, notes } = buildScene(copy, (node) => outlineOf(node));
  const items = [...[...cards.values()].filter((card) => card.node), ...notes.values()];
  const bounds = boundsOf(items.map(({ rect }) => rect));
  const taken = [...rectsOf(useView.getState().scene.cards).values()];
  const at = freeSpot({ ...bounds, x: snap(wanted.x), y: snap(wanted.y) }, taken);
  const moved = ({ x, y }: Point): Position => [x - bounds.x + at.x, y - bounds.y + at.y];
  return {
    ...copy,
    nodes: [...keyedNodes(copy)].map(([key, node]) => ({
      ...node,
      position: moved(cards.get(key)?.rect ?? bounds),
    })),
    notes: [...notes.values()].map(({ note, rect }) => ({ ...note, position: moved(rect) })),
  };
}

function insert(copy: WorkflowDocument, wanted: Point): void {
  editCanvas(
    { kind: "paste", document: placed(copy, wanted) },
    { title: t`Paste these nodes?`, action: t`Paste` },
  );
}

function parsed(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

export function pasteText(text: string): void {
  const copy = parsed(text);
  if (!isGraph(copy)) return toast(t`There are no nodes on the clipboard.`, { tone: "danger" });
  const at = camera()?.pointer() ?? camera()?.centre() ?? { x: 0, y: 0 };
  insert(copy as WorkflowDocument, at);
}

export function duplicateSelection(): void {
  const { scene } = useView.getState();
  const bounds = boundsOf(
    useEditor.getState().selection.flatMap((key) => rectOf(scene, key) ?? []),
  );
  insert(selectionAsDocument(), { x: bounds.x, y: bounds.y + bounds.height + 40 });
}

/** For menu items. Shortcuts use the browser's clipboard events, which need no permission. */
export async function withClipboard(
  action: (clipboard: Clipboard) => Promise<void>,
): Promise<void> {
  try {
    await action(navigator.clipboard);
  } catch {
    toast(t`The browser doesn’t let this menu use the clipboard. Use the keyboard shortcut.`, {
      tone: "danger",
    });
  }
}
