import { client, unwrap } from "./client";
import type { components, paths } from "./schema";
import type { Page } from "./types";

export type AuditEntry = components["schemas"]["AuditEntry"];
export type ApprovalRecord = components["schemas"]["ApprovalRecord"];
type EntryQuery = NonNullable<paths["/api/audit"]["get"]["parameters"]["query"]>;
type RecordQuery = NonNullable<paths["/api/audit/approvals"]["get"]["parameters"]["query"]>;

export const audit = {
  // `unwrap` takes any key named `details` for that of a step.
  entries: (query: EntryQuery) =>
    unwrap(client.GET("/api/audit", { params: { query } })) as Promise<unknown> as Promise<
      Page<AuditEntry>
    >,
  approvals: (query: RecordQuery) =>
    unwrap(client.GET("/api/audit/approvals", { params: { query } })),

  exportUrl(list: "log" | "approvals", query: Record<string, string | undefined>): string {
    const given = Object.entries(query).flatMap(([key, value]) => (value ? [[key, value]] : []));
    return `/api/audit${list === "log" ? "" : "/approvals"}/export?${new URLSearchParams(given)}`;
  },
};
