import type { ExactNumber } from "@/json";
import type { Fields, Json, JsonObject, WorkflowDocument } from "./document";
import type { components, paths } from "./schema";

/** The OpenAPI description gives these keys as free-form objects. The editor knows their types. */
interface KnownKeys {
  document: WorkflowDocument;
  fields: Fields;
  details: Detail[];
}

/** A generated type, with the known keys filled in, and `Json` in place of `unknown`. */
export type Narrow<T> = unknown extends T
  ? Json
  : T extends Pick<components["schemas"]["RunEvent"], "run" | "seq" | "type">
    ? RunEvent
    : NarrowKeys<T>;

type NarrowKeys<T> = T extends ExactNumber
  ? T
  : T extends object
    ? {
        [Key in keyof T]: Key extends keyof KnownKeys
          ? T[Key] extends string
            ? T[Key]
            : KnownKeys[Key] | Extract<T[Key], null>
          : Narrow<T[Key]>;
      }
    : T;

/** The routes, with narrowed request bodies. `unwrap` narrows the responses. */
export type Paths = {
  [Path in keyof paths]: { [Method in keyof paths[Path]]: NarrowBody<paths[Path][Method]> };
};
type NarrowBody<Operation> = {
  [Key in keyof Operation]: Key extends "requestBody" ? Narrow<Operation[Key]> : Operation[Key];
};

type Schema<Name extends keyof components["schemas"]> = Narrow<components["schemas"][Name]>;

export type Approval = Schema<"Approval">;
export type Change = Schema<"Change">;
export type Wording = Schema<"Wording">;
export type LaterEdit = Schema<"LaterEdit">;
export type CheckResult = Schema<"CheckResult">;
export type Connection = Schema<"Connection">;
export type ConnectionForm = Schema<"ConnectionForm">;
export type ConnectionKind = Schema<"ConnectionKind">;
export type Diagnostic = Schema<"Diagnostic">;
export type Edit = Schema<"EditRequest">["edit"];
export type Example = Schema<"Example">;
export type Fix = Schema<"Fix">;
export type NodeTypeInfo = Schema<"NodeTypeInfo">;
export type Outlook = Schema<"Outlook">;
export type Repeats = Schema<"Repeats">;
export type Preview = Schema<"Preview">;
export type Run = Schema<"Run">;
export type RunError = Schema<"RunError">;
export type StepReport = Schema<"StepReport">;
export type Trial = Schema<"Trial">;
export type Usage = Schema<"Usage">;
export type Workflow = Schema<"Workflow">;
export type Answer = Schema<"GivenAnswer">;
export type Wait = Schema<"Waiting">;
export type RunStatus = Run["status"];

type WithDetail<Event> = Event extends { type: "node.detail"; data: infer Data }
  ? Omit<Event, "data"> & { data: Pick<Data, keyof Data & ("visit" | "scope")> & Detail }
  : NarrowKeys<Event>;

export type RunEvent = WithDetail<components["schemas"]["RunEvent"]>;
export type NodeEvent = Extract<RunEvent, { node: string }>;
export type WholeRunEvent = Exclude<RunEvent, NodeEvent>;

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

/** What a node recorded about one attempt. A node type may record any kind; the editor shows these. */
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
  | { kind: "search"; knowledge: string; query: string; passages?: Schema<"Passage">[] }
  | { kind: "tool_call"; call: number; name: string; arguments: JsonObject; said: string }
  | {
      kind: "tool_result";
      call: number;
      name: string;
      status: "done" | "failed" | "rejected";
      result: string;
      files?: Json[];
      duration_ms?: number;
    }
  | { kind: "inner_step_started"; id: string; parent: string | null; path: string[] }
  | {
      kind: "inner_step";
      id: string;
      path: string[];
      status: "finished" | "waiting" | "failed";
      writes: JsonObject;
      duration_ms: number;
    }
  | { kind: "custom"; value: Json }
  | { kind: "warnings"; warnings: string[] }
  | { kind: "fallback"; connection: string; model: string; reason: string }
  | { kind: "attachment"; name: string; note: string }
  | { kind: "kept_call"; request: JsonObject }
  | { kind: "function"; function: string; arguments: JsonObject }
  | { kind: "print" | "traceback"; text: string }
  | { kind: "route"; cases: { port: string; when: string; result: boolean | null }[] }
  | { kind: "items"; count: number }
  | { kind: "graph"; document: JsonObject; inner: string }
);
