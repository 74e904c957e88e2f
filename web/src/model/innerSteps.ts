/** What a LangGraph program does inside one visit: its own nodes' steps, and its custom events. */
import type { NodeEvent } from "@/api/types";
import type { Json, JsonObject } from "./document";
import { groupBy } from "./loops";

interface Entry {
  id: string;
  /** The step that it happened in. */
  parent: string | null;
  seq: number;
}

export interface InnerStep extends Entry {
  kind: "step";
  name: string;
  status: "running" | "waiting" | "done" | "failed";
  writes: JsonObject;
  waited?: boolean;
  endSeq?: number;
  /** Its working time, over all the times that it ran. It runs again after each answer. */
  ms?: number;
}

export interface CustomEvent extends Entry {
  kind: "custom";
  value: Json;
}

export type InnerEntry = InnerStep | CustomEvent;

/** The same list, if the event is about something else. */
export function advanceInner(
  entries: readonly InnerEntry[],
  { seq, data }: Extract<NodeEvent, { type: "node.detail" }>,
): readonly InnerEntry[] {
  const changed = (id: string, change: (step: InnerStep) => Partial<InnerStep>) =>
    entries.map((each) =>
      each.kind === "step" && each.id === id ? { ...each, ...change(each) } : each,
    );
  switch (data.kind) {
    case "inner_step_started": {
      const { id, path } = data;
      const known = (wanted: string | null) => entries.some((each) => each.id === wanted);
      if (known(id)) return changed(id, () => ({ status: "running", endSeq: undefined }));
      const parent = known(data.parent) ? data.parent : null;
      const name = path.at(-1) ?? "";
      return [...entries, { kind: "step", id, parent, seq, name, status: "running", writes: {} }];
    }
    case "inner_step":
      return changed(data.id, ({ ms = 0, waited }) => ({
        status: data.status === "finished" ? "done" : data.status,
        writes: data.writes,
        ...(data.status === "waiting" ? { waited: true } : { waited, endSeq: seq }),
        ms: ms + Number(data.duration_ms),
      }));
    case "custom": {
      const entry = { id: String(seq), parent: onlyStepAtWork(entries), seq };
      return [...entries, { kind: "custom", ...entry, value: data.value }];
    }
    default:
      return entries;
  }
}

/** A custom event doesn't say which step sent it. That is plain only when steps don't run side by side. */
function onlyStepAtWork(entries: readonly InnerEntry[]): string | null {
  const running = entries.filter((each) => each.kind === "step" && each.status === "running");
  const parents = new Set(running.map(({ parent }) => parent));
  const [only, other] = running.filter(({ id }) => !parents.has(id));
  return only && !other ? only.id : null;
}

/** Each entry, followed by what happened inside it. */
export function nestedEntries(entries: readonly InnerEntry[]) {
  const inside = groupBy(entries, ({ parent }) => parent);
  const from = (parent: string | null, depth: number): { entry: InnerEntry; depth: number }[] =>
    (inside.get(parent) ?? []).flatMap((entry) => [{ entry, depth }, ...from(entry.id, depth + 1)]);
  return from(null, 0);
}

/** A step that its visit outlived was cut off. */
export function innerStatus(step: InnerStep, visit: { endSeq?: number }) {
  const isUnfinished = step.status === "running" || step.status === "waiting";
  return isUnfinished && visit.endSeq !== undefined ? "cancelled" : step.status;
}
