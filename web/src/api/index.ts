import type { JsonObject, WorkflowDocument } from "@/model/document";
import { request } from "./client";
import type * as T from "./types";

export { ApiError, isRefusal } from "./errors";

type Query = Record<string, string | number | boolean | undefined>;
const e = encodeURIComponent;

export const api = {
  session: () => request<{ name: string }>("GET", "/session"),
  signIn: (token: string) => request<{ name: string }>("POST", "/session", { token }),
  signOut: () => request<unknown>("DELETE", "/session"),
  nodeTypes: () => request<T.Page<T.NodeTypeInfo>>("GET", "/node-types"),
  check: (body: { document: WorkflowDocument; workflow?: string }) =>
    request<T.CheckResult>("POST", "/check", body),
  rename: (body: {
    document: WorkflowDocument;
    graph: string;
    kind: "field" | "node";
    old: string;
    new: string;
  }) => request<{ document: WorkflowDocument }>("POST", "/rename", body),
  preview: (body: {
    document: WorkflowDocument;
    workflow: string;
    node: string;
    kind: "expression" | "template";
    source: string;
    scope?: "inner";
  }) => request<T.Preview>("POST", "/preview", body),
  workflows: (query: Query = {}) =>
    request<T.Page<T.Workflow>>("GET", "/workflows", undefined, query),
  workflow: (id: string) => request<T.Workflow>("GET", `/workflows/${e(id)}`),
  createWorkflow: (document: WorkflowDocument) =>
    request<T.Workflow>("POST", "/workflows", { document }),
  saveWorkflow: (id: string, document: WorkflowDocument, revision: number) =>
    request<T.Workflow>("PUT", `/workflows/${e(id)}`, { document, revision }),
  deleteWorkflow: (id: string) => request<unknown>("DELETE", `/workflows/${e(id)}`),
  importWorkflow: (file: Blob) => request<T.Workflow>("POST", "/workflows/import", file),
  exportUrl: (id: string) => `/api/workflows/${e(id)}/export?as=json`,
  threads: (id: string) => request<T.Page<T.Thread>>("GET", `/workflows/${e(id)}/threads`),
  examples: () => request<T.Page<T.Example>>("GET", "/examples"),
  connections: () => request<T.Page<T.Connection>>("GET", "/connections"),
  saveConnection: (name: string, body: T.ConnectionBody) =>
    request<T.Connection>("PUT", `/connections/${e(name)}`, body),
  deleteConnection: (name: string) => request<unknown>("DELETE", `/connections/${e(name)}`),
  testConnection: (name: string, body: T.ConnectionBody) =>
    request<T.ConnectionTest>("POST", `/connections/${e(name)}/test`, body),
  models: (name: string) => request<T.Page<string>>("GET", `/connections/${e(name)}/models`),
  presets: () => request<T.Page<T.Preset>>("GET", "/connection-presets"),
  startRun: (id: string, body: { input?: JsonObject; thread?: string; pause_before?: string[] }) =>
    request<T.Run>("POST", `/workflows/${e(id)}/runs`, body),
  runs: (query: Query) => request<T.Page<T.Run>>("GET", "/runs", undefined, query),
  run: (id: string) => request<T.Run>("GET", `/runs/${e(id)}`),
  runDocument: (id: string) =>
    request<{ document: WorkflowDocument }>("GET", `/runs/${e(id)}/document`),
  runEvents: (id: string, after: number) =>
    request<T.Page<import("./events").RunEvent>>("GET", `/runs/${e(id)}/events`, undefined, {
      after,
    }),
  runState: (id: string, before?: number) =>
    request<JsonObject>("GET", `/runs/${e(id)}/state`, undefined, { before }),
  step: (id: string, seq: number) => request<T.StepReport>("GET", `/runs/${e(id)}/steps/${seq}`),
  tryNode: (
    id: string,
    body: { before: number; document?: WorkflowDocument; values?: JsonObject },
  ) => request<T.Trial>("POST", `/runs/${e(id)}/try`, body),
  cancelRun: (id: string) => request<T.Run>("POST", `/runs/${e(id)}/cancel`, {}),
  resumeRun: (
    id: string,
    body: {
      values?: JsonObject;
      scope?: string;
      latest?: boolean;
      step?: boolean;
      pause_before?: string[];
    },
  ) => request<T.Run>("POST", `/runs/${e(id)}/resume`, body),
  forkRun: (
    id: string,
    body: { before: number; values?: JsonObject; latest?: boolean; pause_before?: string[] },
  ) => request<T.Run>("POST", `/runs/${e(id)}/fork`, body),
  postEvent: (id: string, body: { name: string; data?: import("@/model/document").Json }) =>
    request<T.Run>("POST", `/runs/${e(id)}/events`, body),
  approvals: (query: Query) =>
    request<T.Page<T.Approval> & { total: number }>("GET", "/approvals", undefined, query),
  approval: (id: string) => request<T.Approval>("GET", `/approvals/${e(id)}`),
  answer: (id: string, body: { choice: string; values?: JsonObject; comment?: string }) =>
    request<T.Run>("POST", `/approvals/${e(id)}`, body),
};
