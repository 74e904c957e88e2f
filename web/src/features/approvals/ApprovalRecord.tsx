import { UserCheck } from "lucide-react";
import type { Answer, Approval } from "@/api/types";
import { Section, Time } from "@/ui";
import { sentenceCase } from "@/ui/format";
import { Markdown } from "@/ui/Markdown";
import { FieldsView } from "@/ui/values";
import styles from "./ApprovalCard.module.css";
import { approvalTitle } from "./wording";

export function AnswerLine({ answer }: { answer: Answer }) {
  return (
    <div className={styles.answer}>
      <p>
        <strong>{sentenceCase(answer.choice)}</strong> by {answer.by}, <Time at={answer.at} />
      </p>
      {answer.comment && <blockquote>{answer.comment}</blockquote>}
    </div>
  );
}

/** An approval that takes no more answers: what was asked, and how it ended. */
export function ApprovalRecord({ approval }: { approval: Approval }) {
  const { message, values, fields, answer, status } = approval;
  const edits = answer?.values ?? {};
  return (
    <article className={styles.card}>
      <div className={styles.head} data-tone="neutral">
        <UserCheck size={15} aria-hidden />
        <strong>{approvalTitle(approval)}</strong>
        <span>{sentenceCase(status)}</span>
      </div>
      <div className={styles.body}>
        {message && <Markdown text={message} />}
        <FieldsView values={values} fields={fields} prose />
        {Object.keys(edits).length > 0 && (
          <Section title="Edited to">
            <FieldsView values={edits} fields={fields} prose />
          </Section>
        )}
      </div>
      <div className={styles.foot}>
        {answer && <AnswerLine answer={answer} />}
        {status === "expired" && "Nobody answered before the deadline."}
        {status === "closed" && "The run stopped before anyone answered."}
      </div>
    </article>
  );
}
