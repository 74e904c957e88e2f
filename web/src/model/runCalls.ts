/** An agent's calls of its tools, within one visit. */
import type { JsonObject } from "./document";
import { filesOf } from "./files";
import type { ChatMessage } from "./runChat";
import type { ToolCall, Visit, VisitStatus } from "./runVisit";
import { isObject } from "./values";

export function callStatus(visit: Visit, call: ToolCall): VisitStatus | "rejected" {
  if (call.end) return call.end.status;
  if (visit.endSeq !== undefined) return "cancelled";
  return call.approval && !call.answer ? "waiting" : visit.status;
}

/** A rejected call was never made with anybody's edits. */
export function editedArguments({ answer }: ToolCall): JsonObject | undefined {
  const edited = answer?.choice === "approved" ? answer.values.arguments : undefined;
  return isObject(edited) ? edited : undefined;
}

/** Where a call's saved workflow runs. */
export function callScope(visit: Visit, call: ToolCall): string {
  return `${visit.node}.${call.name}[${call.number}]`;
}

/** The messages that an unfinished visit has produced so far. */
export function messagesSoFar({ calls, text }: Visit): ChatMessage[] {
  const reply = (said: string) => (said ? [{ role: "assistant", text: said }] : []);
  const turns = calls.flatMap(({ said, name, end }) => [
    ...reply(said),
    ...(end
      ? [{ role: "tool", name, text: end.result, attachments: end.files && filesOf(end.files) }]
      : []),
  ]);
  return [...turns, ...reply(text)];
}
