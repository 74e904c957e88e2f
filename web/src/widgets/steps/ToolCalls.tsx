import { t } from "@lingui/core/macro";
import { ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useShallow } from "zustand/react/shallow";
import { AnswerLine } from "@/widgets/approvals/AnswerLine";
import { withFileNames } from "@/model/files";
import { callScope, callStatus, editedArguments } from "@/model/runCalls";
import { visitsWithin } from "@/model/runLog";
import type { ToolCall, Visit } from "@/model/runVisit";
import { plainText } from "@/model/values";
import { useRun } from "@/stores/run";
import { Badge, StatusIcon } from "@/ui";
import { formatDuration } from "@/ui/format";
import { usePaged } from "@/ui/usePaged";
import { FieldsView } from "@/ui/values";
import styles from "./Steps.module.css";

interface ToolCallsProps {
  visit: Visit;
  /** Draws the steps of a saved workflow that a call ran. */
  steps: (visits: Visit[]) => ReactNode;
}

export function ToolCalls(props: ToolCallsProps) {
  const { shown, more } = usePaged(props.visit.calls);
  return (
    <>
      <ol className={styles.steps} aria-label={t`Tool calls`}>
        {shown.map((call) => (
          <Call key={call.number} call={call} {...props} />
        ))}
      </ol>
      {more}
    </>
  );
}

export function CallTags({ call }: { call: ToolCall }) {
  if (call.end?.status === "rejected") return <Badge>{t`rejected`}</Badge>;
  return editedArguments(call) && <Badge tone="accent">{t`edited`}</Badge>;
}

function Call({ visit, call, steps }: ToolCallsProps & { call: ToolCall }) {
  const inner = useRun(useShallow(({ live }) => visitsWithin(live, visit, callScope(visit, call))));
  const [chosen, setChosen] = useState<boolean | null>(null);
  const { name, end, said, answer } = call;
  const open = chosen ?? (inner.length > 0 && !end);
  const used = editedArguments(call) ?? call.arguments;
  const given = Object.entries(used).map(
    ([key, value]) => `${key}: ${plainText(withFileNames(value))}`,
  );
  const summary = end?.status === "failed" ? end.result : given.join(" · ");
  return (
    <li className={styles.step}>
      <button className={styles.head} aria-expanded={open} onClick={() => setChosen(!open)}>
        <StatusIcon status={callStatus(visit, call)} />
        <strong>
          <code>{name}</code>
        </strong>
        <CallTags call={call} />
        <span className={styles.duration}>{end?.ms !== undefined && formatDuration(end.ms)}</span>
        <ChevronRight size={13} className={styles.chevron} aria-hidden />
        {!open && summary && <span className={styles.summary}>{summary.slice(0, 200)}</span>}
      </button>
      {open && (
        <div className={styles.inside}>
          {said && <p className={styles.quiet}>{said}</p>}
          <FieldsView values={used} />
          {answer && <AnswerLine answer={answer} />}
          {inner.length > 0 && steps(inner)}
          {end && (
            <FieldsView
              values={{ [t`Result`]: end.result, ...(end.files && { [t`Files`]: end.files }) }}
            />
          )}
        </div>
      )}
    </li>
  );
}
