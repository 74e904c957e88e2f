/** A coarse layout on a grid, for pictures that are too small for the canvas's cards. */
import { isEnd, START, type Graph, type WorkflowEdge } from "./document";

export interface SketchNode {
  id: string;
  type: string;
  column: number;
  row: number;
}

export interface Sketch {
  nodes: SketchNode[];
  /** An edge that skips columns has one part in each. */
  edges: { from: SketchNode; to: SketchNode; edge: WorkflowEdge }[];
  columns: number;
  rows: number;
}

/** The type of a place kept free for an edge that skips a column. */
export const LANE = "lane";

/** Puts each node one column past the furthest node that leads to it, and ignores loops. */
export function sketchGraph(graph: Graph): Sketch {
  const types = new Map([
    [START, "terminal"],
    ...graph.nodes.map(({ id, type }) => [id, type] as const),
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
  for (const id of order) {
    const before = links.flatMap(
      ({ source, target }) => (target === id && placed.get(source)) || [],
    );
    const column = Math.max(id === START ? 0 : 1, ...before.map((node) => node.column + 1));
    placed.set(id, { id, type: types.get(id) ?? "", column, row: 0 });
  }

  const nodes = [...placed.values()];
  const edges: Sketch["edges"] = [];
  for (const [index, edge] of links.entries()) {
    let from = placed.get(edge.source)!;
    const to = placed.get(edge.target)!;
    while (to.column - from.column > 1) {
      const lane = { id: `${index}:${from.column}`, type: LANE, column: from.column + 1, row: 0 };
      nodes.push(lane);
      edges.push({ from, to: lane, edge });
      from = lane;
    }
    edges.push({ from, to, edge });
  }
  return { nodes, edges, ...assignRows(nodes, edges) };
}

/** Centres each column, with its nodes in the order of those that lead to them. */
function assignRows(nodes: SketchNode[], edges: Sketch["edges"]) {
  const columns = Math.max(...nodes.map(({ column }) => column)) + 1;
  const pull = (node: SketchNode) => edges.find(({ to }) => to === node)?.from.row ?? 0;
  let rows = 1;
  for (let column = 0; column < columns; column++) {
    const stack = nodes.filter((node) => node.column === column).sort((a, b) => pull(a) - pull(b));
    stack.forEach((node, index) => (node.row = index - (stack.length - 1) / 2));
    rows = Math.max(rows, stack.length);
  }
  return { columns, rows };
}
