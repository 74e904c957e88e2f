/** Right-angled wires that keep clear of cards. */

import {
  boundsOf,
  crosses,
  distance,
  inflate,
  overlaps,
  sameRect,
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
const CLEARANCES = [32, 24, 10, 2];
/** The same as the usual clearance, so that wires in one gap meet on one line and get lanes. */
const ELBOW_REACH = 32;
/** A wire with more cards than this in its way passes behind the rest, so that no search drags on. */
const MAX_WALLS = 300;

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
  const reach = Math.min(ELBOW_REACH, Math.round((to.x - from.x) / 2));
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

/** Searches among the cards that earlier tries ran into, which keeps the search's grid small. */
function detour({ from, to }: Wire, cards: readonly Rect[], clearance: number, touched: Rect[]) {
  const [start, end] = [
    { x: from.x + clearance, y: from.y },
    { x: to.x - clearance, y: to.y },
  ];
  const walls: Rect[] = [];
  for (;;) {
    const path = findPath(start, end, walls);
    if (!path && walls.length) return undefined;
    const stretches = segmentsOf(path ?? [start, end]).map(([a, b]) =>
      inflate(spanning(a, b), clearance),
    );
    const reach = boundsOf(stretches);
    touched.push(reach);
    const hit = cards.filter(
      (card) => overlaps(card, reach) && stretches.some((stretch) => overlaps(card, stretch)),
    );
    if (!hit.length || walls.length + hit.length > MAX_WALLS) return path;
    walls.push(...hit.map((card) => inflate(card, clearance)));
  }
}

function routeWire(wire: Wire, cards: readonly Rect[]): Route {
  const { from, to } = wire;
  const nearby = inflate(spanning(from, to), 16);
  const touched = [nearby];
  let points = directRoute(
    wire,
    cards.filter((card) => overlaps(card, nearby)),
  );
  for (const clearance of CLEARANCES) {
    const path = points ? undefined : detour(wire, cards, clearance, touched);
    if (path) points = [from, ...path, to];
  }
  // Where cards lie on top of each other, no line is clear.
  points ??= elbow(wire, (from.x + to.x) / 2);
  return { wire, points: withoutStraightPoints(points), area: boundsOf(touched) };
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
      [...these].filter(([key, card]) => !sameRect(card, those.get(key))).map(([, card]) => card);
    const changes = [...differing(cards, lastCards), ...differing(lastCards, cards)];
    const isAsBefore = ({ key, from, to }: Wire) => {
      const old = routes.get(key)?.wire;
      return old && distance(old.from, from) + distance(old.to, to) === 0;
    };
    if (!changes.length && wires.length === routes.size && wires.every(isAsBefore)) return drawn;
    const rects = [...cards.values()];
    routes = new Map(
      wires.map((wire) => {
        const old = routes.get(wire.key);
        const holds = old && isAsBefore(wire) && !changes.some((c) => overlaps(c, old.area));
        return [wire.key, holds ? old : routeWire(wire, rects)];
      }),
    );
    const fresh = separateLanes(new Map([...routes].map(([key, { points }]) => [key, points])));
    for (const [key, points] of fresh) {
      const old = drawn.get(key);
      if (
        old?.length === points.length &&
        old.every((at, index) => !distance(at, points[index] ?? at))
      )
        fresh.set(key, old);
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
