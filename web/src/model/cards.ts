/**
 * The shape of a node's card. Sizes are calculated, not measured, so that layout and edges are
 * known before anything is drawn. The card's stylesheet uses the same figures.
 */
import { DEFAULT_PORT, END, ERROR_PORT, START } from "./document";
import { GRID, snap, type Size } from "./geometry";
import { textRows, textWidth } from "./textRows";

export interface SummaryLine {
  text: string;
  kind: "text" | "code" | "template";
  label?: string | null;
  port?: string | null;
}

/** The server's description of a node. */
export interface Outline {
  ports: string[];
  reads: string[];
  writes: string[];
  /** Those of the writes that it may never make. A program's node may write any of its fields. */
  unnamed?: string[];
  summary: SummaryLine[];
}

export interface CardPort {
  name: string;
  y: number;
  /** Beside the title, in a labelled row, or hanging below the card until it is wired. */
  place: "header" | "row" | "spare";
  caption?: { text: string; rows: number };
  /** An edge uses it, but the node has no such port. */
  isUnknown?: boolean;
}

export interface CardShape extends Size {
  inputY: number;
  lines: (SummaryLine & { rows: number })[];
  hiddenLines: number;
  writes: string[];
  ports: CardPort[];
}

export const CARD_WIDTH = 224;
export const COLUMN_GAP = 64;
export const HEADER_HEIGHT = 48;
const TEXT_ROW = 16;
const WRITES_ROW = 24;
const PORT_ROW = 24;
const MAX_LINES = 4;
const TEXT_WIDTH = CARD_WIDTH - 24;

function fitLine(line: SummaryLine, isAssignment: boolean, maxRows: number) {
  const label = isAssignment ? `${line.label} =` : line.label;
  const flat = line.text.slice(0, 400).replace(/\s+/g, " ").trim();
  // A card is too small for Markdown's bold text, so its stars are removed.
  const text = line.kind === "template" ? flat.replace(/(?<!\w)\*\*(\S.*?)\*\*/g, "$1") : flat;
  const seen = `${label ?? ""} ${text.replace(/\{\{ ?| ?\}\}/g, "|")}`.trim();
  return {
    ...line,
    label,
    text,
    rows: Math.min(maxRows, textRows(seen, line.kind === "code", TEXT_WIDTH)),
  };
}

export function cardShape(outline: Outline, wiredPorts: readonly string[]): CardShape {
  const plain = outline.summary.filter((line) => !line.port && line.text.trim());
  const shown = plain.length > MAX_LINES ? plain.slice(0, MAX_LINES - 1) : plain;
  const maxRows = Math.max(1, MAX_LINES - shown.length);
  const lines = shown.map((line) =>
    fitLine(line, outline.writes.includes(line.label ?? ""), maxRows),
  );
  const hiddenLines = plain.length - shown.length;
  const rows = lines.reduce((sum, line) => sum + line.rows, hiddenLines ? 1 : 0);
  let height = HEADER_HEIGHT + (rows ? rows * TEXT_ROW + GRID : 0);
  // Don't list a field again if it is already the label of a line.
  const writes = outline.writes.filter(
    (name) => !shown.some(({ label }) => label === name) && !outline.unnamed?.includes(name),
  );
  if (writes.length) height += WRITES_ROW;

  const names = [...new Set([...outline.ports, ...wiredPorts])];
  const ordered = names.sort((a, b) => Number(a === ERROR_PORT) - Number(b === ERROR_PORT));
  const isOnlyOut = ordered.filter((name) => name !== ERROR_PORT).join() === DEFAULT_PORT;
  const ports: CardPort[] = [];
  let rowsHeight = 0;
  for (const name of ordered) {
    const isUnknown = name !== ERROR_PORT && !outline.ports.includes(name);
    if (name === DEFAULT_PORT && isOnlyOut && !isUnknown) {
      ports.push({ name, y: HEADER_HEIGHT / 2, place: "header" });
      continue;
    }
    const text = outline.summary.find((line) => line.port === name)?.text.trim();
    const caption = text ? { text, rows: textWidth(text, true) > TEXT_WIDTH ? 2 : 1 } : undefined;
    const y = height + GRID / 2 + rowsHeight + PORT_ROW / 2;
    ports.push({ name, y, place: "row", isUnknown, ...(caption && { caption }) });
    rowsHeight += PORT_ROW + (caption?.rows ?? 0) * TEXT_ROW;
  }
  if (rowsHeight) height += rowsHeight + GRID;
  if (!ordered.includes(ERROR_PORT)) {
    ports.push({ name: ERROR_PORT, y: height + PORT_ROW / 2, place: "spare" });
  }

  const inputY = HEADER_HEIGHT / 2;
  return { width: CARD_WIDTH, height, inputY, lines, hiddenLines, writes, ports };
}

/** START, END, a named exit, or a node that an edge names but that doesn't exist. */
export function pillShape(id: string, wiredPorts: readonly string[]): CardShape {
  const names = new Set(id === START ? [DEFAULT_PORT, ...wiredPorts] : wiredPorts);
  const isFixed = id === START || id === END;
  const width = Math.min(CARD_WIDTH, isFixed ? 72 : snap(textWidth(id.replace(/^END:/, "")) + 52));
  const ports = [...names].map((name): CardPort => ({ name, y: 16, place: "header" }));
  return { width, height: 32, inputY: 16, lines: [], hiddenLines: 0, writes: [], ports };
}

export function portY(shape: CardShape, port: string): number {
  return shape.ports.find(({ name }) => name === port)?.y ?? shape.inputY;
}
