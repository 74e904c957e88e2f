import { isEnd, START, type Graph } from "@/model/document";

export interface SketchNode {
  id: string;
  type: string;
  column: number;
  row: number;
}

export interface Sketch {
  nodes: SketchNode[];
  edges: { from: SketchNode; to: SketchNode }[];
  columns: number;
  rows: number;
}

/** More than this would be specks in a thumbnail. */
const MAX_NODES = 40;

/** Puts each node one column past the furthest node that leads to it, loops aside. */
export function sketchGraph(graph: Graph): Sketch {
  const types = new Map([
    [START, "terminal"],
    ...graph.nodes.slice(0, MAX_NODES).map(({ id, type }) => [id, type] as const),
  ]);
  for (const { target } of graph.edges) if (isEnd(target)) types.set(target, "terminal");
  const links = graph.edges.filter(({ source, target }) => types.has(source) && types.has(target));

  const seen = new Set<string>();
  const order: string[] = [];
  const visit = (id: string) => {
    if (seen.has(id)) return;
    seen.add(id);
    for (const { source, target } of links.toReversed()) if (source === id) visit(target);
    order.unshift(id);
  };
  for (const id of types.keys()) visit(id);

  const placed = new Map<string, SketchNode>();
  const heights: number[] = [];
  for (const id of order) {
    const before = links.flatMap(
      ({ source, target }) => (target === id && placed.get(source)) || [],
    );
    const column = Math.max(id === START ? 0 : 1, ...before.map((node) => node.column + 1));
    const row = heights[column] ?? 0;
    heights[column] = row + 1;
    placed.set(id, { id, type: types.get(id) ?? "", column, row });
  }
  for (const node of placed.values()) node.row -= ((heights[node.column] ?? 1) - 1) / 2;

  return {
    nodes: [...placed.values()],
    edges: links.map(({ source, target }) => ({
      from: placed.get(source)!,
      to: placed.get(target)!,
    })),
    columns: heights.length,
    rows: Math.max(...Object.values(heights)),
  };
}
