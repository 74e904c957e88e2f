import { msg, t } from "@lingui/core/macro";
import type { Approval } from "@/api/types";
import { nodeIdOf, scopeOf, splitScope } from "@/model/runPaths";
import { own } from "@/model/values";
import { sentenceCase } from "@/ui/format";

type Titled = Pick<Approval, "title" | "node" | "tool">;

export function approvalTitle({ title, node, tool }: Titled): string {
  const { owner, item } = splitScope(scopeOf(node));
  const name = title ?? sentenceCase(nodeIdOf(node));
  // A tool's workflow is numbered too, but by its call.
  const isItem = item !== null && !nodeIdOf(owner).includes(".");
  return [name, tool?.name, isItem && t`item ${{ number: item + 1 }}`].filter(Boolean).join(" · ");
}

const STATUS_LABELS = {
  pending: msg`Pending`,
  answered: msg`Answered`,
  expired: msg`Expired`,
  closed: msg`Closed`,
};

export const approvalStatusLabel = (status: Approval["status"]): string => t(STATUS_LABELS[status]);

/** A choice that was made, such as "Approved". */
export function outcomeLabel(choice: string): string {
  return own({ approved: t`Approved`, rejected: t`Rejected` }, choice) ?? sentenceCase(choice);
}

/** A choice on its button, such as "Approve". */
export function choiceLabel(choice: string): string {
  return (
    own({ approved: t`Approve`, rejected: t`Reject`, answered: t`Send answer` }, choice) ??
    sentenceCase(choice)
  );
}
