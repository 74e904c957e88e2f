import type { MessageDescriptor } from "@lingui/core";
import { msg, t } from "@lingui/core/macro";
import type { NodeEvent, RunEvent, WholeRunEvent } from "@/api/types";
import { ERROR_PORT, type WorkflowDocument } from "@/model/document";
import { nodeTitle } from "@/model/runDocument";

const RUN_EVENTS: Record<WholeRunEvent["type"], MessageDescriptor> = {
  "run.queued": msg`The run is in line on its thread`,
  "run.started": msg`The run started`,
  "run.resumed": msg`The run resumed`,
  "run.moved": msg`The run moved to another version`,
  "run.waiting": msg`The run is waiting`,
  "run.paused": msg`The run paused`,
  "run.released": msg`The run was released by an admin`,
  "run.signalled": msg`The run got an event`,
  "run.succeeded": msg`The run succeeded`,
  "run.failed": msg`The run failed`,
  "run.cancelled": msg`The run was cancelled`,
  "state.edited": msg`The state was edited`,
};

const NODE_EVENTS: Record<NodeEvent["type"], (node: string) => string> = {
  "node.started": (node) => t`${node} started`,
  "node.paused": (node) => t`${node} is at a breakpoint`,
  "node.retrying": (node) => t`${node} is retrying`,
  "node.waiting": (node) => t`${node} is waiting`,
  "node.finished": (node) => t`${node} finished`,
  "node.kept": (node) => t`${node} kept its earlier result`,
  "node.matched": (node) => t`${node} found its earlier work`,
  "node.failed": (node) => t`${node} failed`,
  "node.cancelled": (node) => t`${node} was cancelled`,
  "node.detail": (node) => t`${node} recorded a detail`,
  "node.usage": (node) => t`${node} used tokens`,
  token: (node) => t`${node} wrote text`,
  reasoning: (node) => t`${node} reasoned`,
  "approval.requested": (node) => t`${node} asked for an answer`,
  "approval.voted": (node) => t`${node} got a vote`,
  "approval.handed_over": (node) => t`${node} was handed over`,
  "approval.answered": (node) => t`${node} was answered`,
  "approval.closed": (node) => t`${node} was closed without an answer`,
};

/** One sentence about an event. For an event type from a newer server, the name of the type. */
export function describeEvent(event: RunEvent, document: WorkflowDocument | null): string {
  if (!("node" in event)) return event.type in RUN_EVENTS ? t(RUN_EVENTS[event.type]) : event.type;
  const node = nodeTitle(document, event.node);
  const { type, data } = event;
  if (type === "node.detail" && data.kind === "tool_call")
    return t`${node} called ${{ tool: data.name }}`;
  if (type === "node.detail" && data.kind === "tool_result")
    return t`${node} got the result of ${{ tool: data.name }}`;
  if (type === "node.detail" && data.kind === "inner_step_started")
    return NODE_EVENTS["node.started"]([node, ...data.path].join(" › "));
  if (type === "node.detail" && data.kind === "inner_step")
    return NODE_EVENTS[`node.${data.status}`]([node, ...data.path].join(" › "));
  if (type === "node.detail" && data.kind === "custom") return t`${node} sent a custom event`;
  if (type === "node.finished" && data.ports.includes(ERROR_PORT))
    return t`${node} left by its error port`;
  return type in NODE_EVENTS ? NODE_EVENTS[type](node) : type;
}
