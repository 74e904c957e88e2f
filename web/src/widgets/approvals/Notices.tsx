/** What has happened around a pending approval, and what to do about it. */
import { plural, t } from "@lingui/core/macro";
import type { Approval, Wording } from "@/api/types";
import { useSession } from "@/stores/session";
import { Button, LinkButton, Notice } from "@/ui";
import { Markdown } from "@/ui/Markdown";
import type { Vote } from "./answerDraft";
import { useIsVoided } from "./rules";

const listed = (names: string[]) => [...new Set(names)].join(", ");
const asCode = (names: string[]) => listed(names.map((name) => `\`${name}\``));

export function AskedAgain({ approval }: { approval: Approval }) {
  if (!approval.asked_again) return null;
  const { by: name, values } = approval.asked_again;
  const fields = asCode(Object.keys(values));
  return (
    <Notice tone="warning" title={t`Asked again`}>
      {fields
        ? t`${name} changed ${fields}. Earlier answers don’t count.`
        : t`${name} changed what this is about. Earlier answers don’t count.`}
    </Notice>
  );
}

export function Refusals({ wording }: { wording: Wording }) {
  return Object.entries(wording.refusals ?? {}).map(([field, refusal]) => (
    <Notice key={field} tone="warning" title={t`This plan will be refused, even if you approve it`}>
      <Markdown text={refusal} />
    </Notice>
  ));
}

interface EditedProps {
  approval: Approval;
  unseen: Vote[];
  onRead: () => void;
}

export function EditedByOthers({ approval, unseen, onRead }: EditedProps) {
  const isVoided = useIsVoided(approval);
  if (unseen.length === 0 && !isVoided) return null;
  const names = listed(unseen.map(({ by }) => by));
  const fields = asCode(unseen.flatMap(({ values }) => Object.keys(values)));
  return (
    <Notice
      tone="warning"
      title={isVoided && t`Your answer no longer counts`}
      action={
        unseen.length > 0 && <Button size="sm" onClick={onRead}>{t`I have read them`}</Button>
      }
    >
      {unseen.length > 0
        ? t`${names} edited ${fields} since you opened this. The new values are above.`
        : t`The values were edited after you answered. Answer again.`}
    </Notice>
  );
}

export function TooFewPeople({ approval }: { approval: Approval }) {
  const isAdmin = useSession((state) => state.role === "admin");
  const { missing = 0, without_account = [] } = approval;
  if (missing === 0) return null;
  const names = listed(without_account);
  const sentences = [
    plural(missing, {
      one: "It needs # more person.",
      other: "It needs # more people.",
    }),
    names && t`There is no account here for: ${names}.`,
    isAdmin
      ? t`Add who is missing, hand it over, or cancel the run.`
      : t`Ask an admin to add who is missing.`,
  ];
  return (
    <Notice
      tone="warning"
      title={t`Too few people can answer this`}
      action={isAdmin && <LinkButton size="sm" href="/people">{t`Open People`}</LinkButton>}
    >
      {sentences.filter(Boolean).join(" ")}
    </Notice>
  );
}
