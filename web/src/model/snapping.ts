import { crosses, distance, inflate, segmentsOf, snap, type Point, type Rect } from "./geometry";
import type { SceneCard } from "./scene";

const PULL = 10;
const REACH = 900;

/** Lines a dragged card up with the left side or the input of a card nearby, else with the grid. */
export function snapCard(
  card: SceneCard,
  to: Point,
  cards: Iterable<SceneCard>,
): { point: Point; guides: Partial<Point> } {
  const near = [...cards].filter(
    (other) => other.key !== card.key && distance(other.rect, to) < REACH,
  );
  const nearest = (value: number, lines: number[]) =>
    lines
      .filter((line) => Math.abs(line - value) <= PULL)
      .sort((a, b) => Math.abs(a - value) - Math.abs(b - value))[0];
  const x = nearest(
    to.x,
    near.map(({ rect }) => rect.x),
  );
  const y = nearest(
    to.y + card.shape.inputY,
    near.map(({ rect, shape }) => rect.y + shape.inputY),
  );
  return {
    point: { x: x ?? snap(to.x), y: y === undefined ? snap(to.y) : y - card.shape.inputY },
    guides: { x, y },
  };
}

/** The wire that passes nearest to the middle of `rect`, if any passes through it. */
export function wireUnder(
  rect: Rect,
  routes: ReadonlyMap<string, readonly Point[]>,
): string | null {
  const middle = { x: rect.x + rect.width / 2, y: rect.y + rect.height / 2 };
  const clamp = (value: number, a: number, b: number) =>
    Math.min(Math.max(value, Math.min(a, b)), Math.max(a, b));
  const gap = (points: readonly Point[]) =>
    Math.min(
      ...segmentsOf(points).map(([a, b]) =>
        distance(middle, { x: clamp(middle.x, a.x, b.x), y: clamp(middle.y, a.y, b.y) }),
      ),
    );
  const under = [...routes].filter(([, points]) => crosses(points, inflate(rect, -4)));
  return under.sort(([, a], [, b]) => gap(a) - gap(b))[0]?.[0] ?? null;
}
