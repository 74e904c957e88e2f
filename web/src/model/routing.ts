/** Right-angled wires that keep clear of cards. */
import { sameValue } from "./values";
import {
  boundsOf,
  crosses,
  inflate,
  overlaps,
  segmentsOf,
  spanning,
  type Point,
  type Rect,
} from "./geometry";
import { separateLanes } from "./lanes";
import { findPath } from "./pathfinder";

export interface Wire {
  key: string;
  from: Point;
  to: Point;
}

/** Room left around cards: the first that lets the wire through is used. */
const CLEARANCES = [24, 10, 2];
const SEARCH_MARGINS = [120, 600];

function withoutStraightPoints(points: Point[]): Point[] {
  const kept: Point[] = [];
  for (const point of points) {
    const [a, b] = [kept.at(-2), kept.at(-1)];
    const isInLine =
      a && b && (["x", "y"] as const).some((k) => a[k] === b[k] && b[k] === point[k]);
    if (isInLine) kept.pop();
    kept.push(point);
  }
  return kept;
}

function elbow({ from, to }: Wire, x: number): Point[] {
  return [from, { x, y: from.y }, { x, y: to.y }, to];
}

function directRoute(wire: Wire, cards: readonly Rect[]): Point[] | undefined {
  const { from, to } = wire;
  if (to.x - from.x < 12) return undefined;
  const reach = Math.min(40, Math.round((to.x - from.x) / 2));
  const isAtEnd = (card: Rect) =>
    [from, to].some((end) => overlaps(inflate(card, 1), spanning(end, end)));
  const walls = cards.map((card) => (isAtEnd(card) ? card : inflate(card, 12)));
  return [to.x - reach, from.x + reach]
    .map((x) => elbow(wire, x))
    .find((points) => !walls.some((wall) => crosses(points, wall)));
}

interface Route {
  wire: Wire;
  points: Point[];
  /** Only a card that moves into or out of this area can change the route. */
  area: Rect;
}

function routeWire(wire: Wire, cards: readonly Rect[]): Route {
  const { from, to } = wire;
  const within = (area: Rect) => cards.filter((card) => overlaps(card, area));
  let area = inflate(spanning(from, to), 16);
  const direct = directRoute(wire, within(area));
  if (direct) return { wire, points: withoutStraightPoints(direct), area };

  for (const clearance of CLEARANCES) {
    const [start, end] = [
      { x: from.x + clearance, y: from.y },
      { x: to.x - clearance, y: to.y },
    ];
    for (const margin of SEARCH_MARGINS) {
      area = inflate(spanning(from, to), margin);
      const walls = within(area).map((card) => inflate(card, clearance));
      const path = findPath(start, end, walls);
      if (!path) break;
      area = boundsOf([area, ...walls]);
      if (within(area).some((card) => crosses(path, inflate(card, clearance - 1)))) continue;
      return { wire, points: withoutStraightPoints([from, ...path, to]), area };
    }
  }
  // Cards lie on top of each other, so no line is clear.
  return { wire, points: withoutStraightPoints(elbow(wire, (from.x + to.x) / 2)), area };
}

export type Router = (
  cards: ReadonlyMap<string, Rect>,
  wires: readonly Wire[],
) => Map<string, Point[]>;

/** A router that remembers: it redoes only wires near a change, and returns the rest unchanged. */
export function createRouter(): Router {
  let lastCards: ReadonlyMap<string, Rect> = new Map();
  let routes = new Map<string, Route>();
  let drawn = new Map<string, Point[]>();

  return (cards, wires) => {
    const differing = (these: typeof cards, those: typeof cards) =>
      [...these].filter(([key, card]) => !sameValue(card, those.get(key))).map(([, card]) => card);
    const changes = [...differing(cards, lastCards), ...differing(lastCards, cards)];
    const rects = [...cards.values()];
    routes = new Map(
      wires.map((wire) => {
        const old = routes.get(wire.key);
        const holds =
          old && sameValue(old.wire, wire) && !changes.some((c) => overlaps(c, old.area));
        return [wire.key, holds ? old : routeWire(wire, rects)];
      }),
    );
    const fresh = separateLanes(new Map([...routes].map(([key, { points }]) => [key, points])));
    for (const [key, points] of fresh) {
      const old = drawn.get(key);
      if (old && sameValue(old, points)) fresh.set(key, old);
    }
    lastCards = cards;
    drawn = fresh;
    return fresh;
  };
}

const CORNER_RADIUS = 10;

/** An SVG path through the points, with rounded corners. */
export function roundedPath(points: readonly Point[]): string {
  const segments = segmentsOf(points);
  const towards = (a: Point, b: Point, by: number) =>
    `${a.x + Math.sign(b.x - a.x) * by} ${a.y + Math.sign(b.y - a.y) * by}`;
  const half = (a: Point, b: Point) => Math.hypot(b.x - a.x, b.y - a.y) / 2;
  return segments
    .map(([a, b], index) => {
      const move = index === 0 ? `M${a.x} ${a.y}` : "";
      const next = segments[index + 1]?.[1];
      if (!next) return `${move}L${b.x} ${b.y}`;
      const radius = Math.min(CORNER_RADIUS, half(a, b), half(b, next));
      return `${move}L${towards(b, a, radius)}Q${b.x} ${b.y} ${towards(b, next, radius)}`;
    })
    .join("");
}
