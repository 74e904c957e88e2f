import { plural, t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { accountQuery, builds } from "@/api/people";
import type { Approval } from "@/api/types";
import { useSession } from "@/stores/session";
import { APPROVERS, assigneeLabel } from "@/widgets/accounts/roles";
import { choiceLabel } from "./wording";

/** The reason why this account can't answer a pending approval, or null. The server checks it too. */
export function useCannotAnswer(approval: Approval): string | null {
  const { assignees, delegates = [], excused = [], barred, votes } = approval;
  const name = useSession((state) => state.name);
  const role = useSession((state) => state.role);
  const groups = assignees.filter((each) => each.startsWith("@") && each !== APPROVERS);
  const { data: account } = useQuery({ ...accountQuery, enabled: groups.length > 0 });
  if (name === null) return null;
  if (excused.includes(name)) return t`Your vote on this approval was handed over.`;
  // Only builders see the approvals of other people.
  const isNamed =
    !builds(role) ||
    [...assignees, ...delegates].includes(name) ||
    groups.some((group) => account?.groups.includes(group.slice(1)));
  if (assignees.length > 0 && !isNamed) return t`This approval is assigned to other people.`;
  if (barred.includes(name))
    return t`You started, forked or resumed this run, so someone else must answer.`;
  if (votes.some((vote) => vote.by === name && vote.counts))
    return t`You have answered. The approval is waiting for someone else.`;
  return null;
}

/** The people whom it names, and who haven't answered. */
export function awaitedNames({
  assignees,
  delegates = [],
  excused = [],
  votes,
}: Approval): string[] {
  const done = [...excused, ...votes.filter((vote) => vote.counts).map((vote) => vote.by)];
  return [...assignees, ...delegates].filter(
    (name) => !name.startsWith("@") && !done.includes(name),
  );
}

/** Whether an edit has voided this account's last answer. */
export function useIsVoided({ votes, status }: Approval): boolean {
  const name = useSession((state) => state.name);
  return status === "pending" && votes.findLast(({ by }) => by === name)?.voided_by === "edit";
}

/** Says who may answer and how the votes are counted. Empty if any one builder can decide. */
export function describeRules(approval: Approval): string {
  const { delegates = [], excused = [], required, choices, edit } = approval;
  const assignees = [...new Set([...approval.assignees, ...delegates])].filter(
    (name) => !excused.includes(name),
  );
  const [first = "", ...others] = choices;
  const choice = choiceLabel(first);
  return [
    approval.assignees.length > 0 &&
      t`Assigned to: ${{ names: assignees.map(assigneeLabel).join(", ") }}.`,
    required > 1 &&
      plural(required, {
        one: `# person must choose “${choice}”.`,
        other: `# people must choose “${choice}”.`,
      }),
    required > 1 && others.length > 0 && t`Any other choice decides at once.`,
    required > 1 && edit.length > 0 && t`After an edit, earlier answers don’t count.`,
  ]
    .filter(Boolean)
    .join(" ");
}
