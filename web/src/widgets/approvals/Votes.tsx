import { msg, plural, t } from "@lingui/core/macro";
import type { Approval } from "@/api/types";
import { Badge, Section } from "@/ui";
import { Markdown } from "@/ui/Markdown";
import { FieldsView, ValueView } from "@/ui/values";
import styles from "./ApprovalCard.module.css";
import { hasEdits } from "./answerDraft";
import { AnswerLine } from "./AnswerLine";
import { Aside, FoldedAside } from "./Aside";
import { isInterrupt, typeOfAnswer } from "./interrupts";

const WHY_NOT_COUNTED = {
  edit: msg`Not counted: edited later`,
  resume: msg`Not counted: resumed the run`,
  handover: msg`Not counted: the handover was voided`,
  "new-account": msg`Not counted: a new account has this name`,
};

/** An approval's votes in order, each with its comment and its edits. */
export function Votes({ approval }: { approval: Approval }) {
  const { votes, fields, status, required, original } = approval;
  if (votes.length === 0) return null;
  const agreed = votes.filter((vote) => vote.counts).length;
  const asksForValue = isInterrupt(approval);
  const tally = t`${agreed} of ${required}`;
  return (
    <Section
      title={
        status === "pending"
          ? t`Answers so far`
          : plural({ count: votes.length }, { one: "Answer", other: "Answers" })
      }
      aside={status === "pending" && tally}
    >
      <ol className={styles.votes}>
        {votes.map((vote, index) => (
          <li key={index}>
            <div className={styles.vote}>
              <AnswerLine answer={vote} />
              {vote.voided_by && <Badge>{t(WHY_NOT_COUNTED[vote.voided_by])}</Badge>}
            </div>
            {asksForValue && (index === 0 || hasEdits(vote)) && (
              <Aside title={typeOfAnswer(vote.values.answer ?? null)}>
                <ValueView field={fields.answer} value={vote.values.answer} />
              </Aside>
            )}
            {hasEdits(vote) && !asksForValue && (
              <Aside title={t`Edited to`}>
                <FieldsView values={vote.values} fields={fields} prose />
              </Aside>
            )}
          </li>
        ))}
      </ol>
      {original && !asksForValue && (
        <FoldedAside title={t`As first asked`}>
          <Markdown text={original.message} />
          <FieldsView values={original.values} fields={fields} prose />
        </FoldedAside>
      )}
    </Section>
  );
}
