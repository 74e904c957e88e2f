import type { NodeEvent, RunError, RunEvent, WholeRunEvent } from "@/api/types";
import type { JsonObject } from "./document";
import { holderOf, scopeOf, splitScope } from "./runPaths";
import { advanceVisit, isOpen, newVisit, type Visit, type VisitStatus } from "./runVisit";

export type ItemStatus = VisitStatus | "idle";

/** What a node has done so far. All but `visits` and `ports` describe the visit `latest`. */
export interface NodeActivity {
  status: VisitStatus;
  visits: number;
  attempt: number;
  cached: boolean;
  text: string;
  error?: RunError;
  /** How often each port was taken. */
  ports: Readonly<Record<string, number>>;
  /** For a map, the status of each item. */
  items?: readonly ItemStatus[];
  /** Its last visit or, while several are open, the one that most needs to be seen. */
  latest: Visit;
}

export interface StateEdit {
  seq: number;
  scope: string;
  values: JsonObject;
}

/** The result of a run's events. Objects that a batch of events doesn't change are reused. */
export interface RunLog {
  seq: number;
  /** By id, in the order that they began. */
  visits: ReadonlyMap<string, Visit>;
  /** Visit ids by run path, and by the scope that they ran in. */
  byNode: ReadonlyMap<string, readonly string[]>;
  byScope: ReadonlyMap<string, readonly string[]>;
  nodes: ReadonlyMap<string, NodeActivity>;
  edits: readonly StateEdit[];
  error?: RunError;
  /** What the run as a whole last did. */
  pace: "running" | "waiting" | "paused";
}

export const EMPTY_LOG: RunLog = {
  seq: 0,
  visits: new Map(),
  byNode: new Map(),
  byScope: new Map(),
  nodes: new Map(),
  edits: [],
  pace: "running",
};

interface Draft extends RunLog {
  visits: Map<string, Visit>;
  byNode: Map<string, readonly string[]>;
  byScope: Map<string, readonly string[]>;
  nodes: Map<string, NodeActivity>;
}

export function foldEvents(log: RunLog, events: readonly RunEvent[]): RunLog {
  if (events.length === 0) return log;
  const draft: Draft = {
    ...log,
    visits: new Map(log.visits),
    byNode: new Map(log.byNode),
    byScope: new Map(log.byScope),
    nodes: new Map(log.nodes),
  };
  const changed = new Set<string>();
  const put = (visit: Visit) => {
    const { owner, item } = splitScope(scopeOf(visit.node));
    const moved = draft.visits.get(visit.id)?.status !== visit.status;
    if (item !== null && moved) changed.add(owner);
    changed.add(visit.node);
    draft.visits.set(visit.id, visit);
  };
  for (const event of events) {
    draft.seq = event.seq;
    ("node" in event ? applyToNode(draft, event) : applyToRun(draft, event)).forEach(put);
  }
  followInsides(draft).forEach(put);
  for (const path of changed) summarize(draft, path);
  return draft;
}

/** A subgraph, a map or an agent waits when all that is inside it waits, but has no event for that. */
function followInsides(log: RunLog): Visit[] {
  const inside = new Map<string, Set<VisitStatus>>();
  const moved: Visit[] = [];
  for (const visit of [...log.visits.values()].filter(isOpen).reverse()) {
    const statuses = inside.get(visit.id) ?? new Set();
    const calls = visit.calls.filter(({ end }) => !end);
    if (calls.length > 0 && calls.every(({ approval, answer }) => approval && !answer))
      statuses.add("waiting");
    const hasInside =
      statuses.size > 0 || visit.calls.length > 0 || log.byScope.has(visit.node) || visit.itemCount;
    const follows = hasInside && visit.started && !visit.waited && visit.status !== "retrying";
    const status = follows
      ? (UNDER_WAY.find((each) => statuses.has(each)) ?? log.pace)
      : visit.status;
    if (status !== visit.status) moved.push({ ...visit, status });
    const holder = holderOf(visit.scopeKey);
    inside.set(
      holder,
      (inside.get(holder) ?? new Set()).add(status === "retrying" ? "running" : status),
    );
  }
  return moved;
}

const UNDER_WAY: VisitStatus[] = ["running", "paused", "waiting"];

export function visitsOf(log: RunLog, index: "byNode" | "byScope", path: string): Visit[] {
  return (log[index].get(path) ?? []).flatMap((id) => log.visits.get(id) ?? []);
}

function applyToNode(draft: Draft, event: NodeEvent): Visit[] {
  const known = draft.visits.get(event.data.visit);
  if (!known) {
    const add = (index: Draft["byNode"], key: string) =>
      index.set(key, [...(index.get(key) ?? []), event.data.visit]);
    add(draft.byNode, event.node);
    add(draft.byScope, scopeOf(event.node));
  }
  const visit = advanceVisit(known ?? newVisit(event), event);
  if (event.type === "node.matched") return [visit, ...markReplaced(draft, event)];
  return visit === known ? [] : [visit];
}

function markReplaced(log: RunLog, event: Extract<NodeEvent, { type: "node.matched" }>): Visit[] {
  const outer = event.data.visit;
  const scopes = new Set(event.data.replaced);
  return [...log.visits.values()].flatMap((visit) => {
    if (!visit.id.startsWith(`${outer}~`)) return [];
    const replaced = scopes.has(visit.id.slice(0, visit.id.indexOf("/", outer.length)));
    if (replaced === Boolean(visit.replaced)) return [];
    const ending = isOpen(visit) && {
      status: "cancelled" as const,
      endSeq: event.seq,
      endedAt: Date.parse(event.time),
    };
    return { ...visit, ...ending, replaced };
  });
}

function applyToRun(draft: Draft, event: WholeRunEvent): Visit[] {
  const open = [...draft.visits.values()].filter(isOpen);
  const end = (status: VisitStatus) =>
    open.map((visit) => ({ ...visit, status, endSeq: event.seq, endedAt: Date.parse(event.time) }));
  const hold = (status: RunLog["pace"]) => {
    draft.pace = status;
    return open
      .filter((visit) => visit.started && !visit.waited)
      .map((visit) => ({ ...visit, status }));
  };
  switch (event.type) {
    case "run.waiting":
      return hold("waiting");
    case "run.paused":
      return hold("paused");
    case "run.resumed":
      draft.error = undefined;
      return hold("running");
    case "run.failed":
      draft.error = event.data.error;
      return end("cancelled");
    case "run.cancelled":
    case "run.succeeded": // A visit is still open if another has taken its place.
      return end("cancelled");
    case "state.edited": {
      const inside = [...draft.visits.values()].find(
        ({ scopeKey }) => scopeKey === event.data.scope,
      );
      const edit = {
        seq: event.seq,
        scope: scopeOf(inside?.node ?? ""),
        values: event.data.values,
      };
      draft.edits = [...draft.edits, edit];
      return [];
    }
    case "run.queued":
    case "run.started":
    case "run.released":
    case "run.signalled":
    case "run.moved":
      return [];
    default:
      // A new event type is a compile error here. An open tab ignores one from a newer server.
      event satisfies never;
      return [];
  }
}

function summarize(draft: Draft, path: string): void {
  const visits = visitsOf(draft, "byNode", path);
  const last = visits.at(-1);
  if (!last) return;
  // A branch beside a loop may have one visit for each pass at once.
  const current = visits.filter(
    (visit) => isOpen(visit) || (visit.status === "failed" && visit.endSeq! > last.seq),
  );
  const urgent = mostUrgent(current);
  const latest = current.findLast(({ status }) => status === urgent) ?? last;
  const ports = new Map<string, number>();
  for (const port of visits.flatMap((visit) => visit.ports))
    ports.set(port, (ports.get(port) ?? 0) + 1);
  const { status, attempt, cached, text, error } = latest;
  draft.nodes.set(path, {
    status,
    attempt,
    cached,
    text,
    error,
    latest,
    visits: visits.filter((visit) => visit.started || visit.kept).length,
    ports: Object.fromEntries(ports),
    items: latest.itemCount === undefined ? undefined : itemStatuses(draft, latest),
  });
}

/** The visits directly inside one visit of a subgraph, or inside one item of a map. */
export function innerVisits(log: RunLog, outer: Visit, item?: number): Visit[] {
  return visitsWithin(log, outer, item === undefined ? outer.node : `${outer.node}[${item}]`);
}

/** The visits in `scope` that belong to the visit `outer`. */
export function visitsWithin(log: RunLog, outer: Visit, scope: string): Visit[] {
  const prefix = `${outer.id}~`;
  return visitsOf(log, "byScope", scope).filter(({ scopeKey }) => scopeKey.startsWith(prefix));
}

const STATUS_PRIORITY: VisitStatus[] = [
  "failed",
  "retrying",
  "running",
  "paused",
  "waiting",
  "cancelled",
  "handled",
  "done",
];

function mostUrgent(visits: readonly Visit[]): VisitStatus | undefined {
  return STATUS_PRIORITY.find((status) => visits.some((visit) => visit.status === status));
}

export function itemStatuses(log: RunLog, map: Visit): ItemStatus[] {
  const kept = new Set(map.keptItems);
  return Array.from({ length: map.itemCount ?? 0 }, (_, item) => {
    if (kept.has(item)) return "done";
    const visits = innerVisits(log, map, item).filter((visit) => !visit.replaced);
    return mostUrgent(visits) ?? "idle";
  });
}
