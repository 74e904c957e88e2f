import { t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { UserCheck } from "lucide-react";
import type { Approval, LaterEdit } from "@/api/types";
import { filesIn } from "@/model/files";
import { Notice, Time } from "@/ui";
import { FieldsView } from "@/ui/values";
import styles from "./ApprovalCard.module.css";
import { Aside } from "./Aside";
import { BesideFiles } from "./BesideFiles";
import { Handovers } from "./HandOver";
import { interruptValues, isInterrupt } from "./interrupts";
import { Question } from "./Question";
import { Votes } from "./Votes";
import { approvalStatusLabel, approvalTitle } from "./wording";

/** An approval that takes no more answers: what was asked, and how it ended. */
export function ApprovalRecord({ approval }: { approval: Approval }) {
  const { values, fields, votes, status, later_edits = [] } = approval;
  const whyExpired =
    votes.length > 0
      ? t`Too few people answered before the deadline.`
      : t`Nobody answered before the deadline.`;
  const whyClosed =
    later_edits.length > 0
      ? t`This was closed because of that change. The run asks again in a new approval.`
      : t`The run stopped, or no longer asks this.`;
  const card = (
    <article className={styles.card}>
      <div className={styles.head} data-tone="neutral">
        <UserCheck size={15} aria-hidden />
        <strong>{approvalTitle(approval)}</strong>
        <span>{approvalStatusLabel(status)}</span>
      </div>
      <div className={styles.body}>
        <Question wording={approval} />
        {isInterrupt(approval) ? (
          <FieldsView values={interruptValues(approval)} prose />
        ) : (
          <FieldsView values={values} fields={fields} prose />
        )}
        <Handovers approval={approval} />
        <Votes approval={approval} />
        {later_edits.map((edit, index) => (
          <Changed key={index} edit={edit} fields={fields} />
        ))}
      </div>
      {status !== "answered" && (
        <div className={styles.foot}>
          {status === "expired" && whyExpired}
          {status === "closed" && whyClosed}
        </div>
      )}
    </article>
  );
  return (
    <BesideFiles title={approvalTitle(approval)} files={filesIn(values)} isWide>
      {() => card}
    </BesideFiles>
  );
}

function Changed({ edit, fields }: { edit: LaterEdit; fields: Approval["fields"] }) {
  const name = <span>{edit.by}</span>;
  const time = <Time at={edit.at} />;
  return (
    <Notice tone="warning" title={t`Changed afterwards`}>
      <Trans>
        {name} changed what this is about, {time}.
      </Trans>
      {Object.keys(edit.values).length > 0 && (
        <Aside title={t`Changed to`}>
          <FieldsView values={edit.values} fields={fields} prose />
        </Aside>
      )}
    </Notice>
  );
}
