import type { WorkflowDocument } from "./document";
import { sessionClient, client, unwrap } from "./client";
import type { ConnectionForm, Paths } from "./types";

export { ApiError, isRefusal } from "./errors";

type Body<Path extends keyof Paths> = Paths[Path] extends {
  post: { requestBody: { content: { "application/json": infer Json } } };
}
  ? Json
  : never;
type Query<Path extends keyof Paths> = Paths[Path] extends {
  get: { parameters: { query?: infer Given } };
}
  ? Given
  : never;

const { GET, POST, PUT, DELETE } = client;
const byId = (id: string) => ({ params: { path: { id } } });
const byName = (name: string) => ({ params: { path: { name } } });

export const api = {
  account: () => unwrap(sessionClient.GET("/api/account")),
  signIn: (body: Body<"/api/session">) => unwrap(sessionClient.POST("/api/session", { body })),
  signOut: () => unwrap(DELETE("/api/session")),

  nodeTypes: () => unwrap(GET("/api/node-types")),
  examples: () => unwrap(GET("/api/examples")),
  check: (body: Body<"/api/check">) => unwrap(POST("/api/check", { body })),
  edit: (body: Body<"/api/edit">) => unwrap(POST("/api/edit", { body })),
  preview: (body: Body<"/api/preview">) => unwrap(POST("/api/preview", { body })),

  workflows: (query?: Query<"/api/workflows">) =>
    unwrap(GET("/api/workflows", { params: { query } })),
  workflowNames: (query: Query<"/api/workflow-names">) =>
    unwrap(GET("/api/workflow-names", { params: { query } })),
  workflow: (id: string) => unwrap(GET("/api/workflows/{id}", byId(id))),
  createWorkflow: (document: WorkflowDocument) =>
    unwrap(POST("/api/workflows", { body: { document } })),
  // The editor shows the copies of saved workflows that a draft holds, so the server must keep them.
  saveWorkflow: (id: string, document: WorkflowDocument, revision: number) =>
    unwrap(
      PUT("/api/workflows/{id}", { ...byId(id), body: { document, revision, keep_copies: true } }),
    ),
  deleteWorkflow: (id: string) => unwrap(DELETE("/api/workflows/{id}", byId(id))),
  // The file is sent as bytes, so that the server detects its encoding.
  importWorkflow: (file: Blob) =>
    unwrap(POST("/api/workflows/import", { body: {}, bodySerializer: () => file })),
  exportUrl: (id: string, form: "json" | "yaml", tests: boolean) =>
    `/api/workflows/${encodeURIComponent(id)}/export?as=${form}&tests=${tests}`,
  threads: (id: string, query: Query<"/api/workflows/{id}/threads">) =>
    unwrap(GET("/api/workflows/{id}/threads", { params: { path: { id }, query } })),

  presets: () => unwrap(GET("/api/connection-presets")),
  connectionKinds: () => unwrap(GET("/api/connection-kinds")),
  connections: () => unwrap(GET("/api/connections")),
  saveConnection: (name: string, body: ConnectionForm) =>
    unwrap(PUT("/api/connections/{name}", { ...byName(name), body })),
  deleteConnection: (name: string) => unwrap(DELETE("/api/connections/{name}", byName(name))),
  testConnection: (name: string, body: ConnectionForm) =>
    unwrap(POST("/api/connections/{name}/test", { ...byName(name), body })),
  models: (name: string) => unwrap(GET("/api/connections/{name}/models", byName(name))),
  mcpTools: (name: string) => unwrap(POST("/api/connections/{name}/tools", byName(name))),

  startRun: (id: string, body: Body<"/api/workflows/{id}/runs">) =>
    unwrap(POST("/api/workflows/{id}/runs", { ...byId(id), body })),
  runs: (query: Query<"/api/runs">) => unwrap(GET("/api/runs", { params: { query } })),
  run: (id: string) => unwrap(GET("/api/runs/{id}", byId(id))),
  runDocument: (id: string) => unwrap(GET("/api/runs/{id}/document", byId(id))),
  runEvents: (id: string, after: number, limit?: number) =>
    unwrap(GET("/api/runs/{id}/events", { params: { path: { id }, query: { after, limit } } })),
  runState: (id: string, before?: number) =>
    unwrap(GET("/api/runs/{id}/state", { params: { path: { id }, query: { before } } })),
  step: (id: string, seq: number) =>
    unwrap(GET("/api/runs/{id}/steps/{seq}", { params: { path: { id, seq } } })),
  cancelRun: (id: string) => unwrap(POST("/api/runs/{id}/cancel", byId(id))),
  tryNode: (id: string, body: Body<"/api/runs/{id}/try">) =>
    unwrap(POST("/api/runs/{id}/try", { ...byId(id), body })),
  resumeRun: (id: string, body: Body<"/api/runs/{id}/resume">) =>
    unwrap(POST("/api/runs/{id}/resume", { ...byId(id), body })),
  forkRun: (id: string, body: Body<"/api/runs/{id}/fork">) =>
    unwrap(POST("/api/runs/{id}/fork", { ...byId(id), body })),
  previewResume: (id: string, body: Body<"/api/runs/{id}/resume">, show?: string) =>
    unwrap(
      POST("/api/runs/{id}/resume/preview", { params: { path: { id }, query: { show } }, body }),
    ),
  previewFork: (id: string, body: Body<"/api/runs/{id}/fork">, show?: string) =>
    unwrap(
      POST("/api/runs/{id}/fork/preview", { params: { path: { id }, query: { show } }, body }),
    ),
  previewTrial: (id: string, before: number) =>
    unwrap(POST("/api/runs/{id}/try/preview", { ...byId(id), body: { before } })),
  postEvent: (id: string, body: Body<"/api/runs/{id}/events">) =>
    unwrap(POST("/api/runs/{id}/events", { ...byId(id), body })),

  hold: () => unwrap(GET("/api/hold")),
  release: () => unwrap(POST("/api/release")),

  approvals: (query: Query<"/api/approvals">) =>
    unwrap(GET("/api/approvals", { params: { query } })),
  approval: (id: string) => unwrap(GET("/api/approvals/{id}", byId(id))),
  handOver: (id: string, body: Body<"/api/approvals/{id}/handovers">) =>
    unwrap(POST("/api/approvals/{id}/handovers", { ...byId(id), body })),
  answer: (id: string, body: Body<"/api/approvals/{id}">) =>
    unwrap(POST("/api/approvals/{id}", { ...byId(id), body })),
  previewApproval: (id: string, body: Body<"/api/approvals/{id}/preview">) =>
    unwrap(POST("/api/approvals/{id}/preview", { ...byId(id), body })),
};
