/** The workflow file, format 1. Optional keys are left out, never set to undefined or null. */

import type { JsonNumber } from "@/json";

export type Json = null | boolean | JsonNumber | string | Json[] | { [key: string]: Json };
export type JsonObject = Record<string, Json>;
export type Position = [number, number];

export type FieldType =
  | "string"
  | "integer"
  | "number"
  | "boolean"
  | "list"
  | "object"
  | "messages"
  | "file"
  | "files"
  | "any";

export type ReducerName = "replace" | "add" | "multiply" | "max" | "min" | "merge" | "messages";

export interface FieldDefinition {
  type: FieldType;
  reducer?: ReducerName | { expression: string } | { program: string };
  /** The key of a LangGraph program's state that it holds. Its values are then of any type. */
  program_key?: string;
  keep_last?: number;
  default?: Json;
  /** As an input, it may be left out, and then stays empty. */
  optional?: boolean;
  reset?: boolean;
  schema?: JsonObject;
  nullable?: boolean;
  description?: string;
}

export type Fields = Record<string, FieldDefinition>;

export interface RetryPolicy {
  max_attempts?: number;
  initial_interval?: number;
  backoff_factor?: number;
  max_interval?: number;
  jitter?: boolean;
  when?: string;
}

export interface WorkflowNode {
  id: string;
  type: string;
  title?: string;
  position?: Position;
  /** Saved as it is, so it may hold anything, whatever the type's schema says. */
  config?: Record<string, unknown>;
  retry?: RetryPolicy;
  timeout?: number;
  cache?: { ttl?: number };
  /** Further writes when the node succeeds: a field, and its expression. */
  then?: Record<string, string>;
  error_to?: string;
}

export interface WorkflowEdge {
  source: string;
  port?: string;
  target: string;
}

export interface Note {
  id: string;
  text: string;
  position: Position;
  size?: [number, number];
  color?: string;
}

/** The top of a workflow, or the inside of a subgraph or map. */
export interface Graph {
  nodes: WorkflowNode[];
  edges: WorkflowEdge[];
  state?: Fields;
  max_steps?: number;
  notes?: Note[];
  terminals?: Record<string, Position>;
}

export type BranchMode = "independent" | "lockstep";

export interface WorkflowDocument extends Graph {
  format: number;
  name: string;
  description?: string;
  input?: string[];
  output?: string[];
  /** A file without it runs in lockstep. */
  branches?: BranchMode;
  budget?: { tokens?: number; cost?: number };
  /** The server adds to this list, so that threads, tests and triggers can follow a rename. */
  renames?: JsonObject[];
  /** Only in a file: the server keeps them apart. */
  tests?: JsonObject[];
  workflows?: Record<string, WorkflowDocument>;
}
