import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import type { JsonObject, WorkflowDocument } from "./document";
import { client, unwrap } from "./client";
import { paged, queryClient } from "./queries";
import type { components } from "./schema";
import type { Narrow } from "./types";

export type Version = components["schemas"]["Version"];
export type Credential = components["schemas"]["Credential"];
export type Schedule = Narrow<components["schemas"]["Schedule"]>;
export type Move = components["schemas"]["Move"];
export type Health = components["schemas"]["Health"];
export type Effect = components["schemas"]["Effect"];
export type CredentialKind = "keys" | "webhooks";

export type PlannedChange =
  | { action: "save" | "make-live"; document: WorkflowDocument | undefined }
  | { action: "make-live"; version: number }
  | { action: "take-offline" | "delete" };

export interface ScheduleForm {
  cron: string;
  timezone: string;
  input: JsonObject;
  enabled: boolean;
}

const { GET, POST, PUT, DELETE } = client;
const VERSION = "/api/workflows/{id}/versions/{number}";
const SCHEDULE = "/api/workflows/{id}/schedules/{trigger}";
const of = (id: string) => ({ params: { path: { id } } });
const one = (id: string, trigger: string) => ({ params: { path: { id, trigger } } });
const refetch = () => queryClient.invalidateQueries({ queryKey: ["publishing"] });

/** Resolves after the changed data has been fetched again. */
const withRefetch = <Data>(request: Promise<Data>) => request.finally(refetch);

export const publishing = {
  publish: (id: string, body: components["schemas"]["NewVersion"]) =>
    withRefetch(unwrap(POST("/api/workflows/{id}/versions", { ...of(id), body }))),
  /** `replaces` is the version that the person saw as live. */
  setLive: (id: string, version: number | null, replaces: number | null) =>
    withRefetch(
      unwrap(PUT("/api/workflows/{id}/live", { ...of(id), body: { version, replaces } })),
    ),
  moveRuns: (id: string, number: number, runs: string[]) =>
    unwrap(POST(`${VERSION}/moves`, { params: { path: { id, number } }, body: { runs } })),
  draft: (id: string) => unwrap(GET("/api/workflows/{id}/draft", of(id))),
  asDraft: (id: string, number: number) =>
    unwrap(GET(VERSION, { params: { path: { id, number }, query: { as: "draft" } } })),

  addKey: (id: string, name: string) =>
    withRefetch(unwrap(POST("/api/workflows/{id}/keys", { ...of(id), body: { name } }))),
  addWebhook: (id: string, name: string, field: string | null) =>
    withRefetch(unwrap(POST("/api/workflows/{id}/webhooks", { ...of(id), body: { name, field } }))),
  rotate: (id: string, kind: CredentialKind, trigger: string) =>
    withRefetch(unwrap(POST(`/api/workflows/{id}/${kind}/{trigger}/rotate`, one(id, trigger)))),
  setRateLimit: (id: string, kind: CredentialKind, trigger: string, rate_limit: number | null) =>
    withRefetch(
      unwrap(
        PUT(`/api/workflows/{id}/${kind}/{trigger}`, { ...one(id, trigger), body: { rate_limit } }),
      ),
    ),
  revoke: (id: string, kind: CredentialKind, trigger: string) =>
    withRefetch(unwrap(DELETE(`/api/workflows/{id}/${kind}/{trigger}`, one(id, trigger)))),

  times: (cron: string, timezone: string) =>
    unwrap(POST("/api/schedule-times", { body: { cron, timezone } })),
  /** `seen` is the schedule that this changes, as the person saw it. */
  saveSchedule: (id: string, seen: Schedule | undefined, body: ScheduleForm) =>
    withRefetch(
      seen
        ? unwrap(
            PUT(SCHEDULE, {
              ...one(id, seen.id),
              body: { ...body, fingerprint: seen.fingerprint },
            }),
          )
        : unwrap(POST("/api/workflows/{id}/schedules", { ...of(id), body })),
    ),
  deleteSchedule: (id: string, schedule: string) =>
    withRefetch(unwrap(DELETE(SCHEDULE, one(id, schedule)))),
};

/** `live` is the version that the answer is about, so that it is fetched again when that changes. */
export const effectsQuery = (id: string, body: PlannedChange, live?: number) =>
  queryOptions({
    queryKey: ["effects", id, body, live],
    queryFn: async () =>
      (await unwrap(POST("/api/workflows/{id}/effects", { ...of(id), body }))).items,
    gcTime: 0,
    refetchOnWindowFocus: false,
  });

export const liveQuery = (id: string) =>
  queryOptions({
    queryKey: ["publishing", id, "live"],
    queryFn: async () => (await unwrap(GET("/api/workflows/{id}", of(id)))).live,
  });

export const versionsQuery = (id: string) =>
  infiniteQueryOptions({
    queryKey: ["publishing", id, "versions"],
    ...paged((cursor) =>
      unwrap(GET("/api/workflows/{id}/versions", { params: { path: { id }, query: { cursor } } })),
    ),
  });

export const versionQuery = (id: string, number: number) =>
  queryOptions({
    queryKey: ["version", id, number],
    queryFn: async () =>
      (await unwrap(GET(VERSION, { params: { path: { id, number } } }))).document,
    staleTime: Infinity,
  });

export const movesQuery = (id: string, number: number) =>
  infiniteQueryOptions({
    queryKey: ["moves", id, number],
    ...paged((after) => {
      const query = { cursor: Number(after ?? 0) };
      return unwrap(GET(`${VERSION}/moves`, { params: { path: { id, number }, query } }));
    }),
    gcTime: 0,
    refetchOnWindowFocus: false,
  });

export const credentialsQuery = (id: string, kind: CredentialKind) =>
  queryOptions({
    queryKey: ["publishing", id, kind],
    queryFn: () => unwrap(GET(`/api/workflows/{id}/${kind}`, of(id))),
    refetchInterval: 10_000,
  });

export const schedulesQuery = (id: string) =>
  queryOptions({
    queryKey: ["publishing", id, "schedules"],
    queryFn: async () => (await unwrap(GET("/api/workflows/{id}/schedules", of(id)))).items,
    refetchInterval: 10_000,
  });
