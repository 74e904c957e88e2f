import type { Answer, NodeEvent, RunError, RunStatus, Usage } from "@/api/types";
import { ERROR_PORT, type Json, type JsonObject, type WorkflowDocument } from "./document";
import { advanceInner, type InnerEntry } from "./innerSteps";

export interface ToolCall {
  number: number;
  name: string;
  arguments: JsonObject;
  /** What the model wrote before it made the call. */
  said: string;
  seq: number;
  /** The id of its latest approval, which is open until there is an `answer`. */
  approval?: string;
  answer?: Answer;
  end?: {
    seq: number;
    status: "done" | "failed" | "rejected";
    result: string;
    files?: Json[];
    ms?: number;
  };
}

/** A `handled` visit failed, and left by its error port. */
export type VisitStatus =
  "running" | "retrying" | "waiting" | "paused" | "done" | "handled" | "failed" | "cancelled";

/** One time that a node ran. Times are in milliseconds since the epoch. */
export interface Visit {
  id: string;
  node: string;
  /** The server's opaque key for the one run of a graph that this visit belongs to. */
  scopeKey: string;
  step: number;
  /** The seq of its `node.started`, or until then of its `node.paused`. */
  seq: number;
  started: boolean;
  status: VisitStatus;
  startedAt: number;
  /** The seq of the event that ended it. */
  endSeq?: number;
  endedAt?: number;
  attempt: number;
  retries: { attempt: number; error: RunError; delay: number; seq: number }[];
  text: string;
  /** The model's reasoning for each reply that had some. */
  reasoning: readonly string[];
  /** Whether the model has reasoned since it last wrote text or called a tool. */
  thinking: boolean;
  /** What to know about its result, such as `cut`. */
  marks: readonly string[];
  /** What was left out, assumed or changed when a file was read, or shown to a model. */
  warnings: readonly string[];
  writes: JsonObject;
  /** The fields among `writes` that skipped their reducer. */
  overwrites: string[];
  ports: string[];
  cached: boolean;
  usage?: Usage;
  calls: readonly ToolCall[];
  /** What a LangGraph program did inside it. */
  inner: readonly InnerEntry[];
  error?: RunError;
  answer?: Answer;
  /** Whether it waited for a person, a timer or an event. */
  waited: boolean;
  itemCount?: number;
  /** The graph that it made at run time, and the key of that graph's scope. */
  planned?: { document: WorkflowDocument; scopeKey: string };
  /** For a map that was resumed: the items that had finished before. */
  keptItems?: readonly number[];
  /** Whether it has an earlier visit's result, and didn't run. */
  kept?: boolean;
  /** Whether it is in an item or a subgraph's run that a resume has moved, replaced or dropped. */
  replaced?: boolean;
}

export function isOpen(visit: Visit): boolean {
  return visit.endSeq === undefined;
}

export function newVisit(event: NodeEvent): Visit {
  return {
    id: event.data.visit,
    node: event.node,
    scopeKey: event.data.scope,
    step: "step" in event.data ? event.data.step : 0,
    seq: event.seq,
    started: event.type !== "node.paused" && event.type !== "node.kept",
    status: "running",
    startedAt: Date.parse(event.time),
    attempt: 1,
    retries: [],
    text: "",
    reasoning: [],
    thinking: false,
    marks: [],
    warnings: [],
    writes: {},
    overwrites: [],
    ports: [],
    cached: false,
    calls: [],
    inner: [],
    waited: false,
  };
}

export function advanceVisit(visit: Visit, event: NodeEvent): Visit {
  const withCalls = advanceCalls(visit, event);
  if (withCalls) return withCalls;
  const at = Date.parse(event.time);
  const ended = { endSeq: event.seq, endedAt: at };
  // After a shutdown, a visit continues without a new `node.started` event.
  const reopened = { endSeq: undefined, endedAt: undefined };
  switch (event.type) {
    case "node.started": {
      // A resumed visit doesn't repeat its finished work, or the events of that work.
      const { itemCount, keptItems, calls, inner, usage, reasoning } = visit;
      return { ...newVisit(event), itemCount, keptItems, calls, inner, usage, reasoning };
    }
    case "node.usage":
      return { ...visit, usage: event.data.usage };
    case "node.paused":
      return { ...newVisit(event), status: "paused" };
    case "token":
      return {
        ...visit,
        ...reopened,
        status: "running",
        text: (event.data.first ? "" : visit.text) + event.data.text,
        thinking: false,
      };
    case "reasoning": {
      const parts = event.data.first ? [...visit.reasoning, ""] : visit.reasoning;
      const reasoning = [...parts.slice(0, -1), (parts.at(-1) ?? "") + event.data.text];
      return { ...visit, ...reopened, status: "running", reasoning, thinking: true };
    }
    case "node.detail": {
      if (event.data.kind === "items") return { ...visit, itemCount: event.data.count };
      if (event.data.kind === "warnings") return { ...visit, warnings: event.data.warnings };
      if (event.data.kind === "attachment") {
        const warning = `\`${event.data.name}\`: ${event.data.note}`;
        return { ...visit, warnings: [...new Set([...visit.warnings, warning])] };
      }
      if (event.data.kind === "graph") {
        const document = event.data.document as unknown as WorkflowDocument;
        return { ...visit, planned: { document, scopeKey: event.data.inner } };
      }
      const inner = advanceInner(visit.inner, event);
      return inner === visit.inner ? visit : { ...visit, ...reopened, status: "running", inner };
    }
    case "node.retrying": {
      const { attempt, error, delay } = event.data;
      return {
        ...visit,
        ...reopened,
        status: "retrying",
        text: "",
        thinking: false,
        attempt: attempt + 1,
        retries: [...visit.retries, { attempt, error, delay, seq: event.seq }],
      };
    }
    case "node.failed":
      return event.data.handled
        ? { ...visit, error: event.data.error }
        : { ...visit, ...ended, status: "failed", error: event.data.error };
    case "node.cancelled":
      return { ...visit, ...ended, status: "cancelled" };
    case "node.finished": {
      const { cached, attempts, usage, marks } = event.data;
      const work = { cached, marks: marks ?? [], attempt: attempts, usage: usage ?? undefined };
      return { ...visit, ...ended, ...resultOf(event.data), ...work };
    }
    case "node.kept":
      return { ...visit, ...ended, ...resultOf(event.data), kept: true };
    case "node.matched":
      return { ...visit, keptItems: event.data.kept };
    case "node.waiting":
    case "approval.requested":
      return { ...visit, ...reopened, status: "waiting", waited: true, answer: undefined };
    case "approval.answered":
      return { ...visit, answer: event.data };
    case "approval.voted":
    case "approval.handed_over":
    case "approval.closed":
      return visit;
    default:
      event satisfies never;
      return visit;
  }
}

function resultOf({
  writes,
  each_write,
  ports,
}: Extract<NodeEvent, { type: "node.finished" | "node.kept" }>["data"]) {
  const overwrites = (each_write ?? []).flatMap(([field, , overwrite]) => (overwrite ? field : []));
  const status: VisitStatus = ports.includes(ERROR_PORT) ? "handled" : "done";
  return { status, writes, overwrites, ports };
}

/** How long a visit took, or null until it ends. */
export function durationOf({ startedAt, endedAt, started }: Visit): number | null {
  return endedAt === undefined || !started ? null : endedAt - startedAt;
}

/** Whether a run is unfinished. An unfinished run blocks its thread. */
export function isUnderWay(status: RunStatus): boolean {
  return status !== "succeeded" && status !== "failed" && status !== "cancelled";
}

/** The visit after an event about one of its calls, or undefined for any other event. */
function advanceCalls(visit: Visit, event: NodeEvent): Visit | undefined {
  const changed = (number: number, change: Partial<ToolCall>) => ({
    ...visit,
    calls: visit.calls.map((call) => (call.number === number ? { ...call, ...change } : call)),
  });
  const { seq, type, data } = event;
  if (type === "approval.requested" && data.tool)
    return changed(data.tool.call, { approval: data.id, answer: undefined });
  if (type === "approval.answered") {
    const asked = visit.calls.find(({ approval }) => approval === data.id);
    return asked && changed(asked.number, { answer: data });
  }
  if (type !== "node.detail") return undefined;
  if (data.kind === "tool_result") {
    const { call, status, result, files, duration_ms } = data;
    return changed(call, { end: { seq, status, result, files, ms: duration_ms } });
  }
  if (data.kind !== "tool_call") return undefined;
  const { call: number, name, said } = data;
  // An agent that starts over counts from 0 again.
  const calls = [
    ...visit.calls.slice(0, number),
    { number, name, said, seq, arguments: data.arguments },
  ];
  return { ...visit, status: "running", text: "", thinking: false, calls };
}
