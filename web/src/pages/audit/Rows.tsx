import { t } from "@lingui/core/macro";
import type { ApprovalRecord, AuditEntry } from "@/api/audit";
import { useWorkspaces } from "@/stores/useWorkspaces";
import { Badge } from "@/ui";
import { formatDate, formatList, shortId } from "@/ui/format";
import rows from "@/ui/rows.module.css";
import { approvalStatusLabel, approvalTitle, outcomeLabel } from "@/widgets/approvals/wording";
import styles from "./audit.module.css";
import { actionLabel, detailsOf } from "./wording";

const EXACT = { dateStyle: "medium", timeStyle: "medium" } as const;

function When({ at }: { at: string }) {
  return (
    <time className={styles.when} dateTime={at}>
      {formatDate(at, EXACT)}
    </time>
  );
}

/** The name of the workspace, if there are several. */
function InWorkspace({ id }: { id: string | null }) {
  const { all, hasSeveral } = useWorkspaces();
  const name = all.find((each) => each.id === id)?.name;
  return hasSeveral && name && <Badge>{name}</Badge>;
}

export function EntryRow({ entry }: { entry: AuditEntry }) {
  return (
    <li className={styles.row}>
      <div className={rows.about}>
        <strong>{actionLabel(entry.action)}</strong>
        <InWorkspace id={entry.workspace} />
        <p>{[entry.subject, ...detailsOf(entry)].join(" · ")}</p>
      </div>
      <span className={styles.who}>{entry.by ?? t`The server`}</span>
      <When at={entry.at} />
    </li>
  );
}

export function RecordRow({ record }: { record: ApprovalRecord }) {
  const { asked, choice, status, votes } = record;
  const facts = [
    record.workflow_name,
    t`Run ${{ id: shortId(record.run) }}`,
    asked.length > 0 ? t`Asked ${{ names: formatList(asked) }}` : t`Asked any builder`,
  ];
  return (
    <li className={styles.row}>
      <div className={rows.about}>
        <strong>{approvalTitle(record)}</strong>
        <Badge
          tone={choice === "approved" ? "success" : status === "pending" ? "warning" : "neutral"}
        >
          {choice === null ? approvalStatusLabel(status) : outcomeLabel(choice)}
        </Badge>
        {record.erased_at && <Badge title={formatDate(record.erased_at)}>{t`Run erased`}</Badge>}
        <InWorkspace id={record.workspace} />
        <p>{facts.join(" · ")}</p>
        {votes.map(({ by, choice, at, edited }, index) => (
          <p key={index}>
            {[
              t`${by}: ${{ choice: outcomeLabel(choice) }}`,
              formatDate(at, EXACT),
              ...(edited.length > 0 ? [t`Edited ${{ names: formatList(edited) }}`] : []),
            ].join(" · ")}
          </p>
        ))}
      </div>
      <When at={record.asked_at} />
    </li>
  );
}
