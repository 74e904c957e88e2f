/** Nodes that run a LangGraph program from the project. */
import type { WorkflowNode } from "./document";

/** Runs a whole program. */
export const PROGRAM = "langgraph";
/** Runs one node of a program that was drawn. */
export const PROGRAM_NODE = "langgraph_node";

export const runsProgram = (node: WorkflowNode | undefined): boolean =>
  node?.type === PROGRAM || node?.type === PROGRAM_NODE;
