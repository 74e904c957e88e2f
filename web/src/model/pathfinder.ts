/** A* for a right-angled line around rectangles, on the grid that their borders make. */
import TinyQueue from "tinyqueue";
import { distance, type Point, type Rect } from "./geometry";

const BEND_COST = 48;
const FEW_WALLS = 12;
/** Right, down, left, up. */
const MOVES = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
] as const;

interface Step {
  column: number;
  row: number;
  heading: number;
  cost: number;
  estimate: number;
  previous?: Step;
}

const sortedSet = (values: number[]) => [...new Set(values)].sort((a, b) => a - b);

/** The line leaves `from` and reaches `to` heading right, as wires do. */
export function findPath(from: Point, to: Point, walls: readonly Rect[]): Point[] | undefined {
  const xs = sortedSet([from.x, to.x, ...walls.flatMap(({ x, width }) => [x, x + width])]);
  const ys = sortedSet([from.y, to.y, ...walls.flatMap(({ y, height }) => [y, y + height])]);
  // At twice the grid's resolution, so that the stretch between two grid points has a cell too.
  const stride = 2 * xs.length;
  const blocked = new Uint8Array(stride * 2 * ys.length);
  for (const { x, y, width, height } of walls) {
    const [left, right] = [2 * xs.indexOf(x), 2 * xs.indexOf(x + width)];
    const bottom = 2 * ys.indexOf(y + height);
    for (let row = 2 * ys.indexOf(y) + 1; row < bottom; row++) {
      blocked.fill(1, row * stride + left + 1, row * stride + right);
    }
  }

  const pointOf = (step: Step) => ({ x: xs[step.column] ?? 0, y: ys[step.row] ?? 0 });
  const start = { column: xs.indexOf(from.x), row: ys.indexOf(from.y), heading: 0 };
  const queue = new TinyQueue<Step>(
    [{ ...start, cost: 0, estimate: 0 }],
    (a, b) => a.estimate - b.estimate || b.cost - a.cost,
  );
  // Among many walls, a good line found at once beats the best one found slowly.
  const haste = walls.length > FEW_WALLS ? 2 : 1;
  const seen = new Uint8Array(4 * xs.length * ys.length);
  for (let step = queue.pop(); step; step = queue.pop()) {
    const state = 4 * (step.row * xs.length + step.column) + step.heading;
    if (seen[state]) continue;
    seen[state] = 1;
    const here = pointOf(step);
    if (distance(here, to) === 0 && step.heading !== 2) {
      const points = [];
      for (let at: Step | undefined = step; at; at = at.previous) points.push(pointOf(at));
      return points.reverse();
    }
    for (const [heading, [dx, dy]] of MOVES.entries()) {
      const [column, row] = [step.column + dx, step.row + dy];
      const [x, y] = [xs[column], ys[row]];
      if (x === undefined || y === undefined || heading === (step.heading + 2) % 4) continue;
      if (blocked[(step.row + row) * stride + step.column + column]) continue;
      const rest = distance({ x, y }, to);
      const bends = Number(heading !== step.heading) + Number(rest === 0 && heading !== 0);
      const cost = step.cost + distance(here, { x, y }) + bends * BEND_COST;
      queue.push({ column, row, heading, cost, estimate: cost + rest * haste, previous: step });
    }
  }
  return undefined;
}
