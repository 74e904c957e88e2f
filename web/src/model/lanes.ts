/** Moves apart wires that would be drawn on top of each other, so that each can be followed. */
import type { Point } from "./geometry";

const LANE_GAP = 10;
/** Less than the room that the router leaves on both sides of a wire. */
const MAX_SPREAD = 20;

interface Stretch {
  ends: [Point, Point];
  low: number;
  high: number;
  /** Stretches with a lower rank take the lanes to the left or above. */
  rank: number;
  source: string;
  target: string;
}

function stretchesOf(points: Point[], across: "x" | "y"): Stretch[] {
  const along = across === "x" ? "y" : "x";
  const label = (point?: Point) => `${point?.x},${point?.y}`;
  const stretches: Stretch[] = [];
  // The first and last stretches touch their ports, and stay.
  for (let index = 1; index < points.length - 2; index++) {
    const [before, a, b, after] = points.slice(index - 1, index + 3);
    if (!before || !a || !b || !after || a[across] !== b[across]) continue;
    const [low, high] = [Math.min(a[along], b[along]), Math.max(a[along], b[along])];
    const side = Math.sign(before[across] - a[across]) + Math.sign(after[across] - a[across]);
    // U-turns nest, the shortest innermost. Steps are staggered, so that they don't cross.
    const slope = Math.sign(b[along] - a[along]) * Math.sign(after[across] - before[across]);
    const rank = side ? side * (1e7 - (high - low)) : -slope * (low + high);
    const [source, target] = [label(points[0]), label(points.at(-1))];
    stretches.push({ ends: [a, b], low, high, rank, source, target });
  }
  return stretches;
}

/** Splits stretches into the groups whose spans overlap, directly or through others. */
function overlapping(
  stretches: Stretch[],
  spanOf: (stretch: Stretch) => [number, number],
): Stretch[][] {
  const groups: Stretch[][] = [];
  let reach = -Infinity;
  for (const stretch of stretches.sort((a, b) => spanOf(a)[0] - spanOf(b)[0])) {
    const [low, high] = spanOf(stretch);
    if (low > reach) groups.push([]);
    groups.at(-1)?.push(stretch);
    reach = Math.max(reach, high);
  }
  return groups;
}

function spread(run: Stretch[], across: "x" | "y"): void {
  // Wires from one port, or into one node, share a lane: they read as one that forks.
  const lanes: Stretch[][] = [];
  for (const stretch of run.sort((a, b) => a.rank - b.rank)) {
    const shared = lanes.find((lane) =>
      (["source", "target"] as const).some((end) => lane.every((s) => s[end] === stretch[end])),
    );
    if (shared) shared.push(stretch);
    else lanes.push([stretch]);
  }
  if (run.length < 2) return;
  const places = run.map(({ ends }) => ends[0][across]);
  const [first, last] = [Math.min(...places), Math.max(...places)];
  // Stretches that are already far apart were only linked through others, and stay.
  if (last - first > MAX_SPREAD) return;
  const gap = Math.min(LANE_GAP, MAX_SPREAD / (lanes.length - 1));
  lanes.forEach((lane, index) => {
    const place = Math.round((first + last) / 2 + (index - (lanes.length - 1) / 2) * gap);
    for (const point of lane.flatMap((stretch) => stretch.ends)) point[across] = place;
  });
}

export function separateLanes(routes: ReadonlyMap<string, Point[]>): Map<string, Point[]> {
  const moved = new Map(
    [...routes].map(([key, points]) => [key, points.map((point) => ({ ...point }))]),
  );
  for (const across of ["x", "y"] as const) {
    const stretches = [...moved.values()].flatMap((points) => stretchesOf(points, across));
    const widthOf = ({ ends: [end] }: Stretch): [number, number] => [
      end[across],
      end[across] + LANE_GAP - 1,
    ];
    for (const line of overlapping(stretches, widthOf)) {
      for (const run of overlapping(line, ({ low, high }) => [low, high])) spread(run, across);
    }
  }
  return moved;
}
