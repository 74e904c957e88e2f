/** An agent's calls of its tools, within one visit. */
import type { NodeEvent } from "@/api/events";
import type { Answer } from "@/api/types";
import type { JsonObject } from "./document";
import type { ChatMessage } from "./runChat";
import type { Visit, VisitStatus } from "./runVisit";
import { isObject } from "./values";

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
  end?: { seq: number; status: "done" | "failed" | "rejected"; result: string; ms?: number };
}

/** The visit after an event about one of its calls, or undefined for any other event. */
export function advanceCalls(visit: Visit, event: NodeEvent): Visit | undefined {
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
    const { call, status, result, duration_ms } = data;
    return changed(call, { end: { seq, status, result, ms: duration_ms } });
  }
  if (data.kind !== "tool_call") return undefined;
  const { call: number, name, said } = data;
  // An agent that starts over counts from 0 again.
  const calls = [
    ...visit.calls.slice(0, number),
    { number, name, said, seq, arguments: data.arguments },
  ];
  return { ...visit, status: "running", text: "", calls };
}

export function callStatus(visit: Visit, call: ToolCall): VisitStatus | "rejected" {
  if (call.end) return call.end.status;
  if (visit.endSeq !== undefined) return "cancelled";
  return call.approval && !call.answer ? "waiting" : visit.status;
}

export function editedArguments({ answer }: ToolCall): JsonObject | undefined {
  const edited = answer?.values.arguments;
  return isObject(edited) ? edited : undefined;
}

/** Where a call's saved workflow runs. */
export function callScope(visit: Visit, call: ToolCall): string {
  return `${visit.node}.${call.name}[${call.number}]`;
}

/** What a visit that is under way will add to its conversation, as far as it has come. */
export function messagesSoFar({ calls, text }: Visit): ChatMessage[] {
  const reply = (said: string) => (said ? [{ role: "assistant", text: said }] : []);
  const turns = calls.flatMap(({ said, name, end }) => [
    ...reply(said),
    ...(end ? [{ role: "tool", name, text: end.result }] : []),
  ]);
  return [...turns, ...reply(text)];
}
