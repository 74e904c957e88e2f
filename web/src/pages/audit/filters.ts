import { midnight } from "@/model/days";

export const STATUSES = ["pending", "answered", "expired", "closed"] as const;
const FILTERS = ["action", "status", "person", "workspace", "workflow", "from", "to"] as const;

export type Filters = Record<(typeof FILTERS)[number], string>;

export function readFilters(params: URLSearchParams): Filters {
  return Object.fromEntries(FILTERS.map((name) => [name, params.get(name) ?? ""])) as Filters;
}

export const isFiltered = (filters: Filters): boolean => Object.values(filters).some(Boolean);

/** The API's query for the filters. Both dates are included. */
export function auditQuery({ action, status, person, workspace, workflow, from, to }: Filters) {
  return {
    action: action || undefined,
    status: STATUSES.find((known) => known === status),
    person: person.trim() || undefined,
    workspace: workspace || undefined,
    workflow: workflow || undefined,
    since: midnight(from, 0),
    until: midnight(to, 1),
  };
}
