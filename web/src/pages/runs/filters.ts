import type { Run, RunStatus } from "@/api/types";
import { midnight } from "@/model/days";

export const STATUSES: RunStatus[] = [
  "queued",
  "running",
  "waiting",
  "paused",
  "succeeded",
  "failed",
  "cancelled",
];

const FILTERS = ["workflow", "status", "thread", "owner", "from", "to"] as const;

export type Filters = Record<(typeof FILTERS)[number], string>;

export function readFilters(params: URLSearchParams): Filters {
  return Object.fromEntries(FILTERS.map((name) => [name, params.get(name) ?? ""])) as Filters;
}

/** The team's own threads have no owner, and an empty filter would mean every owner. */
const TEAM = "team";

export function threadFilters({ workflow, thread, thread_owner }: Run): Partial<Filters> {
  return { workflow, thread, owner: thread_owner || TEAM };
}

/** The API's query for the filters. Both dates are included. */
export function runsQuery({ workflow, status, thread, owner, from, to }: Filters) {
  return {
    workflow: workflow || undefined,
    status: STATUSES.find((known) => known === status),
    on_hold: status === "on_hold" || undefined,
    // A thread's link sets the owner too, and means exactly that thread.
    thread: (owner && thread) || undefined,
    thread_search: (!owner && thread.trim()) || undefined,
    thread_owner: owner === TEAM ? "" : owner || undefined,
    since: midnight(from, 0),
    until: midnight(to, 1),
  };
}
