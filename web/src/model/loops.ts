import { edgeKey, START, type WorkflowEdge } from "./document";

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

export interface Flow {
  /** Keys of the edges that close a loop: they lead back to a node on the way from START. */
  backEdges: Set<string>;
  /** Every node, each after all that lead to it by the other edges. */
  order: string[];
}

export function traceFlow(ids: Iterable<string>, edges: readonly WorkflowEdge[]): Flow {
  const leaving = groupBy(edges, (edge) => edge.source);
  const entered = new Set(edges.map((edge) => edge.target));
  const all = [...ids];
  const backEdges = new Set<string>();
  const finished = new Set<string>();
  const open = new Set<string>();

  const visit = (id: string) => {
    if (finished.has(id)) return;
    open.add(id);
    for (const edge of leaving.get(id) ?? []) {
      if (open.has(edge.target)) backEdges.add(edgeKey(edge));
      else visit(edge.target);
    }
    open.delete(id);
    finished.add(id);
  };
  [START, ...all.filter((id) => !entered.has(id)), ...all].forEach(visit);
  return { backEdges, order: [...finished].reverse() };
}
