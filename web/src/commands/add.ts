import type { NodeTypeInfo } from "@/api/types";
import { cloneJson } from "@/json";
import { CARD_WIDTH, COLUMN_GAP, HEADER_HEIGHT } from "@/model/cards";
import {
  DEFAULT_PORT,
  edgeKey,
  END,
  isEnd,
  makeEdge,
  START,
  type Graph,
  type Position,
} from "@/model/document";
import { connect, moveItems, noteKey } from "@/model/edits";
import { freeSpot, inflate, overlaps, snap, type Point, type Rect } from "@/model/geometry";
import { freeName } from "@/model/names";
import { NOTE_SIZE } from "@/model/scene";
import { camera } from "@/stores/camera";
import { select, showPanel, useEditor, type Placement } from "@/stores/editor";
import { useView } from "@/stores/view";
import { editGraph } from "./edit";
import { freePort, spliceInto } from "./wires";

/** An estimate. The real height is known only after the server has checked the node. */
const NEW_CARD = { width: CARD_WIDTH, height: 120 };

const cards = () => [...useView.getState().scene.cards.values()];
const pointerOrCentre = (): Point => camera()?.pointer() ?? camera()?.centre() ?? { x: 0, y: 0 };

/** Where a new node goes: into the selected edge, after the selected node, or after START. */
export function defaultPlacement(): Placement {
  const { selection, selectedWires } = useEditor.getState();
  if (selectedWires.length === 1) return { wire: selectedWires[0] };
  const source = selection.length > 1 ? "" : (selection[0] ?? START);
  const port = freePort(source);
  if (port !== undefined) return { from: { source, port } };
  const wire = edgeKey({ source, target: END });
  return useView.getState().scene.wires.has(wire) ? { wire } : {};
}

function placeCard({ at, from, wire }: Placement): Rect {
  if (at) return { ...NEW_CARD, x: snap(at.x), y: snap(at.y - HEADER_HEIGHT / 2) };
  const { scene } = useView.getState();
  const before = scene.cards.get(from?.source ?? scene.wires.get(wire ?? "")?.edge.source ?? "");
  const centre = camera()?.centre() ?? { x: 0, y: 0 };
  const x = before ? before.rect.x + before.rect.width + COLUMN_GAP : centre.x - CARD_WIDTH / 2;
  const y = (before ? before.rect.y + before.shape.inputY : centre.y) - HEADER_HEIGHT / 2;
  const wanted = { ...NEW_CARD, x: snap(x), y: snap(y) };
  const others = cards().filter((card) => !isEnd(card.key));
  return wire
    ? wanted
    : {
        ...NEW_CARD,
        ...freeSpot(
          wanted,
          others.map((card) => card.rect),
        ),
      };
}

function pushEndsAside(graph: Graph, rect: Rect): void {
  const inTheWay = cards().filter(
    (card) => isEnd(card.key) && overlaps(inflate(rect, 32), card.rect),
  );
  const x = rect.x + rect.width + COLUMN_GAP;
  moveItems(
    graph,
    new Map(inTheWay.map((card): [string, Position] => [card.key, [x, card.rect.y]])),
  );
}

function show(key: string): void {
  select([key]);
  showPanel("node");
  useEditor.setState({ keyToReveal: key });
}

/** `name` is the wish for its id, and `config` takes the place of the type's starter. */
export function addNode(
  info: NodeTypeInfo,
  placement: Placement,
  name = info.type.split(".").at(-1) ?? info.type,
  config: NodeTypeInfo["starter"] = info.starter,
): void {
  const { from, to, wire } = placement;
  const id = freeName(
    name,
    cards().map((card) => card.key),
  );
  const rect = placeCard(placement);
  editGraph((graph) => {
    graph.nodes.push({
      id,
      type: info.type,
      position: [rect.x, rect.y],
      config: cloneJson(config),
    });
    if (from) connect(graph, makeEdge(from.source, from.port, id));
    if (to && info.ports.length) connect(graph, makeEdge(id, info.ports[0] ?? DEFAULT_PORT, to));
    if (wire) spliceInto(graph, wire, id, rect);
    else pushEndsAside(graph, rect);
  });
  show(id);
}

/** Adds a named exit to the open subgraph. The exit becomes a port of the subgraph's node. */
export function addExit(placement: Placement): void {
  const names = cards().map((card) => card.key.replace(`${END}:`, ""));
  const port = placement.from?.port;
  const isGoodName = port && ![DEFAULT_PORT, "error", "else", "expired"].includes(port);
  const key = `${END}:${freeName(isGoodName ? port : "exit", names)}`;
  const { x, y } = freeSpot(
    placeCard(placement),
    placement.at ? [] : cards().map((card) => card.rect),
  );
  editGraph((graph) => {
    moveItems(graph, new Map([[key, [x, y + 8]]]));
    if (placement.from) connect(graph, makeEdge(placement.from.source, placement.from.port, key));
  });
  show(key);
}

export function addNote(at = pointerOrCentre()): void {
  const notes = [...useView.getState().scene.notes.values()];
  const id = freeName(
    "note",
    notes.map(({ note }) => note.id),
  );
  const [width, height] = NOTE_SIZE;
  const wanted = { x: snap(at.x), y: snap(at.y), width, height };
  const { x, y } = freeSpot(
    wanted,
    [...cards(), ...notes].map(({ rect }) => rect),
  );
  editGraph((graph) => {
    graph.notes = [...(graph.notes ?? []), { id, text: "", position: [x, y] }];
  });
  show(noteKey(id));
  useEditor.setState({ noteToEdit: noteKey(id) });
}
