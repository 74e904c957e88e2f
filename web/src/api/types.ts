import type { Fields, Json, JsonObject, WorkflowDocument } from "@/model/document";

export interface Page<Item> {
  items: Item[];
  next?: string | null;
}
export interface NodeTypeInfo {
  type: string;
  title: string;
  description: string;
  help: string;
  category: string;
  icon: string;
  schema: JsonObject;
  starter: JsonObject;
  ports: string[];
  policies: string[];
  retries_by_default: boolean;
}
export interface SummaryLine {
  text: string;
  kind: "text" | "code" | "template";
  label?: string | null;
  port?: string | null;
}
export interface NodeOutline {
  ports: string[];
  reads: string[];
  writes: string[];
  summary: SummaryLine[];
}
export interface Fix {
  title: string;
  patch: JsonObject[];
}
export interface Diagnostic {
  code: string;
  severity: "error" | "warning";
  message: string;
  node?: string | null;
  field?: string | null;
  graph: string;
  setting?: (string | number)[] | null;
  edge?: { source: string; port: string; target: string } | null;
  fixes: Fix[];
}
export interface CheckResult {
  diagnostics: Diagnostic[];
  nodes: Record<string, NodeOutline>;
}
export interface Preview {
  value: Json;
  error: string | null;
  run: string | null;
}
export interface Workflow {
  id: string;
  revision: number;
  document: WorkflowDocument;
  created_at: string;
  updated_at: string;
}
export interface Example {
  id: string;
  document: WorkflowDocument;
  needs_model: boolean;
}
export interface Thread {
  thread: string;
  run: string;
  status: RunStatus;
  updated_at: string;
}
export interface Connection {
  name: string;
  kind: "openai" | "http";
  base_url: string;
  model: string | null;
  has_key: boolean;
  header_names: string[];
  source: "saved" | "environment";
}
export type ConnectionBody =
  | { kind: "openai"; base_url: string; api_key?: string; model: string }
  | { kind: "http"; base_url: string; headers?: Record<string, string> };
export interface ConnectionTest {
  ok: boolean;
  message: string;
  models: string[];
}
export interface Preset {
  id: string;
  title: string;
  base_url: string;
  needs_key: boolean;
}
export type RunStatus =
  "queued" | "running" | "waiting" | "paused" | "succeeded" | "failed" | "cancelled";
export interface RunError {
  code: string;
  type: string;
  message: string;
  node: string | null;
  status: number | null;
  field?: string | null;
  loop?: string[] | null;
}
export interface Answer {
  choice: string;
  comment: string | null;
  values: JsonObject | null;
  by: string;
  at: string;
}
export interface Approval {
  id: string;
  run: string;
  node: string;
  message: string;
  values: JsonObject;
  fields: Fields;
  edit: string[];
  choices: string[];
  expires_at: string | null;
  status: "pending" | "answered" | "expired" | "closed";
  workflow: string;
  workflow_name: string;
  title: string | null;
  created_at: string;
  answer: Answer | null;
}
export interface Wait {
  node: string;
  event: string | null;
  until: string | null;
}
export interface Run {
  id: string;
  workflow: string;
  thread: string;
  status: RunStatus;
  input: JsonObject | null;
  output: JsonObject | null;
  error: RunError | null;
  approvals: Approval[];
  workflow_name: string;
  created_at: string;
  finished_at: string | null;
  forked_from: string | null;
  pause_before: string[];
  waits: Wait[];
}
export interface StepReport {
  node: string;
  before: JsonObject;
  after: JsonObject | null;
  fields: Fields;
  details: Detail[];
}
export interface Trial {
  writes: JsonObject | null;
  ports: string[];
  details: Detail[];
  error: RunError | null;
  duration_ms: number;
  usage: Usage | null;
}

export interface Usage {
  input_tokens: number;
  output_tokens: number;
}

/** What a node recorded about one attempt. */
export type Detail = { attempt?: number } & (
  | { kind: "model"; model: string; messages: { role: string; content: Json }[] }
  | {
      kind: "http";
      method: string;
      url: string;
      headers: Record<string, string>;
      body: Json;
      status: number | null;
    }
  | { kind: "print"; text: string }
  | { kind: "route"; cases: { port: string; when: string; result: boolean | null }[] }
  | { kind: "items"; count: number }
);
