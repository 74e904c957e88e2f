import type { BranchMode, WorkflowDocument, WorkflowEdge } from "@/api/document";

export type * from "@/api/document";
export { isRecord } from "@/json";

export const START = "START";
export const END = "END";
export const DEFAULT_PORT = "out";
export const ERROR_PORT = "error";

export function emptyDocument(name: string): WorkflowDocument {
  return { format: 1, name, branches: "independent", state: {}, nodes: [], edges: [] };
}

export function branchModeOf(document: WorkflowDocument): BranchMode {
  return document.branches ?? "lockstep";
}

/** `END`, or a named exit such as `END:rejected`. */
export function isEnd(id: string): boolean {
  return id === END || id.startsWith(`${END}:`);
}

export function isTerminal(id: string): boolean {
  return id === START || isEnd(id);
}

export function portOf(edge: WorkflowEdge): string {
  return edge.port ?? DEFAULT_PORT;
}

export function makeEdge(source: string, port: string, target: string): WorkflowEdge {
  return port === DEFAULT_PORT ? { source, target } : { source, port, target };
}

/** Edges have no id in the file: they are told apart by their ends. */
export function edgeKey(edge: WorkflowEdge): string {
  return `${edge.source}.${portOf(edge)}>${edge.target}`;
}
