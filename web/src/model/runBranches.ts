/** Which visits of one run of a graph led to which, and the branches that they form. */
import { portOf, START, type Graph } from "./document";
import { groupBy } from "./loops";
import { nodeIdOf } from "./runPaths";
import type { Visit } from "./runVisit";

/** For each visit, by step, those whose edges led to it. */
export type Sources = ReadonlyMap<Visit, readonly Visit[]>;

export const byStep = (visits: readonly Visit[]): Visit[] =>
  visits.toSorted((x, y) => x.step - y.step || x.node.localeCompare(y.node));

/** Events don't say where a visit came from, so this follows the ports that were taken. */
export function sourcesOf(visits: readonly Visit[], graph: Graph): Sources {
  const leaving = groupBy(graph.edges, ({ source }) => source);
  const firsts = new Set(leaving.get(START)?.map(({ target }) => target));
  const joins = new Set(graph.nodes.filter(({ type }) => type === "join").map(({ id }) => id));
  const atStep = groupBy(visits, ({ step }) => step);
  const arrivals = new Map<string, Visit[]>();
  const sources = new Map<Visit, Visit[]>();
  for (const visit of byStep(visits)) {
    const id = nodeIdOf(visit.node);
    const arrived = (arrivals.get(id) ?? [])
      .filter(({ step }) => step < visit.step)
      .sort((x, y) => (x.endSeq ?? 0) - (y.endSeq ?? 0));
    // Several passes of a loop may be on their way here. Only a join takes them all at once.
    const taken = arrived.filter(
      (one) => joins.has(id) || one === arrived.find(({ node }) => node === one.node),
    );
    arrivals.set(id, arrivals.get(id)?.filter((one) => !taken.includes(one)) ?? []);
    // The run may have come here by an edge that its present document lacks.
    const before = atStep.get(visit.step - 1) ?? [];
    const guess = before.filter(({ endSeq = Infinity }) => endSeq < visit.seq).slice(-1);
    sources.set(visit, taken.length > 0 || firsts.has(id) ? taken : guess);
    const edges = (leaving.get(id) ?? []).filter((edge) => visit.ports.includes(portOf(edge)));
    for (const target of new Set(edges.map((edge) => edge.target)))
      arrivals.set(target, [...(arrivals.get(target) ?? []), visit]);
  }
  return sources;
}

/** The visits that `isFirst` picks, and all that they led to. */
export function following(sources: Sources, isFirst: (visit: Visit) => boolean): Set<Visit> {
  const found = new Set<Visit>();
  for (const [visit, before] of sources)
    if (isFirst(visit) || before.some((source) => found.has(source))) found.add(visit);
  return found;
}

/** Visits in a row, between a split and the place where it meets another or ends. */
export interface Branch {
  visits: Visit[];
  /** False if every other visit came before it or follows from it. */
  isParallel: boolean;
}

/** In an order that timing doesn't change, in which each comes after those that led to it. */
export function branchesOf(visits: readonly Visit[], graph: Graph | undefined): Branch[] {
  if (!graph) return [{ visits: byStep(visits), isParallel: false }];
  const sources = sourcesOf(visits, graph);
  const onward = new Map<Visit, number>();
  for (const source of [...sources.values()].flat())
    onward.set(source, (onward.get(source) ?? 0) + 1);

  const branchOf = new Map<Visit, Branch>();
  const earlier = new Map<Branch, Branch[]>();
  const later = new Map<Branch, Branch[]>();
  for (const [visit, before] of sources) {
    const from = before.map((source) => branchOf.get(source)!);
    const goesOn = before.length === 1 && onward.get(before[0]!) === 1;
    const branch = goesOn ? from[0]! : { visits: [], isParallel: false };
    branch.visits.push(visit);
    branchOf.set(visit, branch);
    if (goesOn) continue;
    earlier.set(branch, from);
    later.set(branch, []);
    for (const other of from) later.get(other)?.push(branch);
  }
  markParallel([...earlier]);
  markParallel([...later].reverse());
  return [...earlier.keys()];
}

/** A branch is parallel to any loose end before it that it doesn't take up. */
function markParallel(linked: [Branch, Branch[]][]): void {
  const loose = new Set<Branch>();
  for (const [branch, takenUp] of linked) {
    for (const other of takenUp) loose.delete(other);
    if (loose.size > 0) branch.isParallel = true;
    loose.add(branch);
  }
}
