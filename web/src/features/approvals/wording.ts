import type { Approval } from "@/api/types";
import { nodeIdOf, scopeOf, splitScope } from "@/model/runPaths";
import { own } from "@/model/values";
import { sentenceCase } from "@/ui/format";

export function approvalTitle({ title, node }: Approval): string {
  const { item } = splitScope(scopeOf(node));
  const name = title ?? sentenceCase(nodeIdOf(node));
  return item === null ? name : `${name} · item ${item + 1}`;
}

/** Choices name outcomes, while a button names the act. */
export function choiceLabel(choice: string): string {
  return own({ approved: "Approve", rejected: "Reject" }, choice) ?? sentenceCase(choice);
}
