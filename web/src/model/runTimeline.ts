import type { RunEvent } from "@/api/types";
import type { WorkflowDocument } from "./document";
import { nestedEntries, type InnerEntry } from "./innerSteps";
import { groupBy } from "./loops";
import { branchesOf } from "./runBranches";
import { callScope } from "./runCalls";
import { graphOfScope } from "./runDocument";
import { innerVisits, visitsOf, visitsWithin, type RunLog } from "./runLog";
import { scopeOf } from "./runPaths";
import type { ToolCall, Visit } from "./runVisit";

/** The events worth stopping at when scrubbing. */
export function momentsOf(events: readonly RunEvent[]): RunEvent[] {
  return events.filter(({ type, data }) =>
    type === "node.detail"
      ? /^(tool_|inner_step|custom$)/.test(data.kind)
      : type !== "token" && type !== "reasoning" && type !== "node.usage",
  );
}

export interface TimeScale {
  /** Where each moment lies, by seq, from 0 to 1. */
  at: ReadonlyMap<number, number>;
  /** Periods when the run did no work. They are all drawn with the same short width. */
  gaps: { from: number; to: number; ms: number }[];
  workingMs: number;
}

type EventTypes = ReadonlySet<RunEvent["type"]>;

/** After these the run does no work. It is in line, waiting, paused, or stopped until a resume. */
const STOPS: EventTypes = new Set([
  "run.queued",
  "run.waiting",
  "run.paused",
  "run.failed",
  "run.cancelled",
]);
/** These can happen to a stopped run, and don't start it. */
const WHILE_STOPPED: EventTypes = new Set([
  "run.released",
  "run.signalled",
  "approval.voted",
  "approval.handed_over",
]);
/** After these the run waits for a worker. That time is not drawn. */
const STARTS: EventTypes = new Set(["run.started", "run.resumed"]);
const ENDS: EventTypes = new Set(["run.succeeded", "run.failed", "run.cancelled"]);
const GAP_SHARE = 0.08;

export function timeScale(moments: readonly RunEvent[], now: number): TimeScale {
  const spans: { seq: number; ms: number; isGap: boolean }[] = [];
  let gap: (typeof spans)[number] | undefined;
  for (const [index, { seq, type, time }] of moments.entries()) {
    const next = moments[index + 1];
    const isOver = !next && ENDS.has(type);
    const ms = isOver ? 0 : Math.max(0, (next ? Date.parse(next.time) : now) - Date.parse(time));
    if (gap && WHILE_STOPPED.has(type)) {
      gap.ms += ms;
      spans.push({ seq, ms: 0, isGap: false });
      continue;
    }
    // A hold has no event at its start, only `run.released` at its end.
    const isGap = !isOver && (STOPS.has(type) || next?.type === "run.released");
    spans.push({ seq, ms: STARTS.has(type) && !isGap ? 0 : ms, isGap });
    gap = isGap ? spans.at(-1) : undefined;
  }
  const workingMs = spans.reduce((sum, span) => sum + (span.isGap ? 0 : span.ms), 0);
  const gapCount = spans.filter((span) => span.isGap).length;
  const gapWidth = Math.min(GAP_SHARE, 0.5 / gapCount);
  const perMs = (1 - gapWidth * gapCount) / Math.max(1, workingMs);

  const at = new Map<number, number>();
  const gaps: TimeScale["gaps"] = [];
  let position = 0;
  for (const { seq, ms, isGap } of spans) {
    at.set(seq, position);
    if (isGap) gaps.push({ from: position, to: position + gapWidth, ms });
    position += isGap ? gapWidth : ms * perMs;
  }
  return { at, gaps, workingMs };
}

/** The rows of a branch that has others beside it. */
export interface Lane {
  visits: readonly Visit[];
  depth: number;
  /** Its place among the timeline's lanes. */
  number: number;
  firstRow: number;
  lastRow: number;
}

export interface TimelineRow {
  visit: Visit;
  /** The lanes that it is in, the outermost first. */
  lanes: readonly Lane[];
  /** Set in the row of one of the visit's calls. */
  call?: ToolCall;
  /** Set in the row of a step or an event inside the visit's LangGraph program. */
  entry?: InnerEntry;
  depth: number;
  /** The index of its item, directly inside a map. */
  item?: number;
  /** Undefined for a node with nothing inside it. */
  expanded?: boolean;
}

/** A map with more items than this starts folded. */
const FEW_ITEMS = 12;

/**
 * Every visit, branch by branch, each followed by what ran inside it. `toggled` ids are folded or
 * opened by hand.
 */
export function timelineRows(
  log: RunLog,
  toggled: ReadonlySet<string>,
  document: WorkflowDocument | null = null,
): TimelineRow[] {
  const rows: TimelineRow[] = [];
  let laneCount = 0;

  function addAll(all: Visit[], outer: readonly Lane[], depth: number, item?: number) {
    // After a resume, an inner graph may have run more than once.
    for (const scope of groupBy(all, ({ scopeKey }) => scopeKey).values()) {
      const graph = graphOfScope(document, scopeOf(scope[0]!.node));
      for (const { visits, isParallel } of branchesOf(scope, graph)) {
        const lane = isParallel && {
          visits,
          depth,
          number: laneCount++,
          firstRow: rows.length,
          lastRow: 0,
        };
        for (const visit of visits) add(visit, lane ? [...outer, lane] : outer, depth, item);
        if (lane) lane.lastRow = rows.length - 1;
      }
    }
  }

  function add(visit: Visit, lanes: readonly Lane[], depth: number, item?: number) {
    let items = visit.itemCount ?? 0;
    // A resume may have shortened the list. What the dropped items did is still shown.
    while (visit.keptItems && innerVisits(log, visit, items).length > 0) items += 1;
    const hasInside =
      items + visit.calls.length + visit.inner.length > 0 || log.byScope.has(visit.node);
    const expanded = hasInside ? items <= FEW_ITEMS !== toggled.has(visit.id) : undefined;
    rows.push({ visit, lanes, depth, item, expanded });
    if (!expanded) return;
    for (const inside of nestedEntries(visit.inner))
      rows.push({ visit, lanes, entry: inside.entry, depth: depth + 1 + inside.depth });
    for (const call of visit.calls) {
      rows.push({ visit, lanes, call, depth: depth + 1 });
      addAll(visitsWithin(log, visit, callScope(visit, call)), lanes, depth + 2);
    }
    for (const index of items > 0 ? Array(items).keys() : [undefined])
      addAll(innerVisits(log, visit, index), lanes, depth + 1, index);
  }

  addAll(visitsOf(log, "byScope", ""), [], 0);
  return rows;
}
