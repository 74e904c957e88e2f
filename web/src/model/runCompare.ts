/** Lines up two runs: their steps, at any depth, and their values. */
import { isFile } from "./files";
import { diffArrays } from "diff";
import { objectFrom, stringifyJson } from "@/json";
import type { Json, WorkflowDocument } from "./document";
import { groupBy } from "./loops";
import { branchesOf } from "./runBranches";
import { graphOfScope } from "./runDocument";
import { firstStep, visitsRunAgain } from "./runInheritance";
import { holderOf, nodeIdOf, scopeOf, splitScope } from "./runPaths";
import type { Visit } from "./runVisit";
import { isObject, kindOf, own, sameValue } from "./values";

export type Pair<Item> = [Item | undefined, Item | undefined];

/** One run of an inner graph: a subgraph's, a map's item, or a workflow that an agent called. */
export interface InnerRun {
  item: number | null;
  /** The tool's name, for a called workflow. */
  called?: string;
  /** Equal for inner runs that were given the same inputs. */
  inputs: string;
  visits: Visit[];
}

export type ComparedRow = {
  key: string;
  /** Whether it, or anything inside it, differs. */
  differs: boolean;
  inside: ComparedRow[];
} & (
  { kind: "step"; pair: Pair<Visit>; isUnknown?: boolean } | { kind: "inner"; pair: Pair<InnerRun> }
);

type Documents = readonly [WorkflowDocument | null, WorkflowDocument | null];

/** Lines up two runs' steps by node. They are taken branch by branch, so their timing is ignored. */
export function alignVisits(
  a: readonly Visit[],
  b: readonly Visit[],
  documents: Documents = [null, null],
): Pair<Visit>[] {
  const inOrder = (visits: readonly Visit[], document: WorkflowDocument | null) =>
    branchesOf(visits, graphOfScope(document, scopeOf(visits[0]?.node ?? ""))).flatMap(
      (branch) => branch.visits,
    );
  const [left, right] = [inOrder(a, documents[0]), inOrder(b, documents[1])];
  const ids = (visits: Visit[]) => visits.map(({ node }) => nodeIdOf(node));
  return diffArrays(ids(left), ids(right)).flatMap(({ value, added, removed }) =>
    value.map((): Pair<Visit> => [
      added ? undefined : left.shift(),
      removed ? undefined : right.shift(),
    ]),
  );
}

/** Pairs inner runs that had the same inputs, wherever they stand, and then the rest by position. */
function alignInnerRuns(a: readonly InnerRun[], b: readonly InnerRun[]): Pair<InnerRun>[] {
  const partners = new Map<InnerRun, InnerRun>();
  const unpaired = new Set(b);
  const likenesses: ("inputs" | "item")[][] = [["inputs", "item"], ["inputs"], ["item"]];
  for (const parts of likenesses) {
    const key = (run: InnerRun) => [run.called, ...parts.map((part) => run[part])].join("~");
    const waiting = groupBy([...unpaired], key);
    for (const run of a) {
      const partner = partners.has(run) ? undefined : waiting.get(key(run))?.shift();
      if (!partner) continue;
      partners.set(run, partner);
      unpaired.delete(partner);
    }
  }
  const position = ([x, y]: Pair<InnerRun>) => (x ?? y)?.item ?? 0;
  return [
    ...a.map((run): Pair<InnerRun> => [run, partners.get(run)]),
    ...[...unpaired].map((run): Pair<InnerRun> => [undefined, run]),
  ].sort((x, y) => position(x) - position(y));
}

/** A run's top-level visits, and a lookup of what ran inside a visit. */
function asTree(visits: readonly Visit[]) {
  const scopes = groupBy(visits, ({ scopeKey }) => scopeKey);
  const byHolder = groupBy([...scopes], ([key]) => holderOf(key));
  const innerRuns = (visit: Visit | undefined) =>
    (visit ? (byHolder.get(visit.id) ?? []) : []).map(([key, visits]): InnerRun => {
      const [, , inputs = "", called] = key.slice(holderOf(key).length).split("~");
      return { item: splitScope(scopeOf(visits[0]?.node ?? "")).item, called, inputs, visits };
    });
  return { top: scopes.get("") ?? [], innerRuns };
}

const outcome = (visit: Visit | undefined) =>
  visit && [visit.status, visit.ports, visit.error?.message ?? null];

/** Each list has a run's own visits and those that it inherited. */
export function compareRuns(
  a: readonly Visit[],
  b: readonly Visit[],
  documents: Documents = [null, null],
): ComparedRow[] {
  const [left, right] = [asTree(a), asTree(b)];
  const differs = (row: ComparedRow) => row.differs;

  function stepRow([x, y]: Pair<Visit>): ComparedRow {
    const inner = alignInnerRuns(left.innerRuns(x), right.innerRuns(y)).map(innerRow);
    const [only] = inner;
    // A subgraph runs once, so its steps need no heading.
    const isSubgraph = inner.length === 1 && only?.pair.every((run) => !run || run.item === null);
    const inside = only && isSubgraph ? only.inside : inner;
    return {
      kind: "step",
      key: `${x?.id} ${y?.id}`,
      pair: [x, y],
      inside,
      differs:
        !sameValue(outcome(x), outcome(y)) ||
        !sameResult(x?.writes, y?.writes) ||
        inside.some(differs),
    };
  }

  function innerRow([x, y]: Pair<InnerRun>): ComparedRow & { kind: "inner" } {
    const inside = alignVisits(x?.visits ?? [], y?.visits ?? [], documents).map(stepRow);
    return {
      kind: "inner",
      key: `${x?.visits[0]?.scopeKey} ${y?.visits[0]?.scopeKey}`,
      pair: [x, y],
      inside,
      differs: x?.inputs !== y?.inputs || inside.some(differs),
    };
  }

  const unknown = new Set([
    ...beforeFork(left.top, right.top, documents[0]),
    ...beforeFork(right.top, left.top, documents[1]),
  ]);
  const isEarly = (visit: Visit) => unknown.has(visit);
  const rows = (keep: (visit: Visit) => boolean) =>
    alignVisits(left.top.filter(keep), right.top.filter(keep), documents).map(stepRow);
  return [
    ...rows(isEarly).map((row) => ({ ...row, inside: [], isUnknown: true, differs: false })),
    ...rows((visit) => !isEarly(visit)),
  ];
}

/** Of a fork whose source was deleted, the first steps are unknown. Gives the other run's in their place. */
function beforeFork(other: Visit[], fork: Visit[], document: WorkflowDocument | null): Visit[] {
  const first = firstStep(fork);
  if (fork.length === 0 || first <= firstStep(other)) return [];
  const ids = new Set(fork.map(({ id }) => id));
  const again = visitsRunAgain(other, ({ id }) => ids.has(id), document);
  return other.filter((visit) => (again?.size ? !again.has(visit) : visit.step < first));
}

const MESSAGE_ROLES: unknown[] = ["user", "assistant", "system", "tool"];

/** Messages and their tool calls get new ids in each run. */
function withoutMessageIds(value: Json, isCall = false): Json {
  if (Array.isArray(value)) return value.map((item) => withoutMessageIds(item, isCall));
  if (!isObject(value)) return value;
  const isMessage = MESSAGE_ROLES.includes(value.role) && Object.hasOwn(value, "content");
  return objectFrom(
    Object.entries(value)
      .filter(([key]) => !((isMessage || isCall) && (key === "id" || key === "tool_call_id")))
      .map(([key, item]) => [key, withoutMessageIds(item, isMessage && key === "tool_calls")]),
  );
}

export function sameResult(a: Json | undefined, b: Json | undefined): boolean {
  if (a === undefined || b === undefined) return a === b;
  return sameValue(withoutMessageIds(a), withoutMessageIds(b));
}

/** For display: where one value has text and the other hasn't, as in 5 and "5", the text is quoted. */
export function toldApart(value: Json, other: Json | undefined): Json {
  if (other === undefined || isFile(value)) return value;
  if (kindOf(value) !== kindOf(other)) {
    const text = stringifyJson(value);
    return typeof value === "string" || text === "[]" || text === "{}" ? text : value;
  }
  if (Array.isArray(value) && Array.isArray(other))
    return value.map((item, index) => toldApart(item, other[index]));
  if (!isObject(value) || !isObject(other)) return value;
  return objectFrom(
    Object.entries(value).map(([key, item]) => [key, toldApart(item, own(other, key))]),
  );
}
