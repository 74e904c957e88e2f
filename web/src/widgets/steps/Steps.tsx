import { plural, t } from "@lingui/core/macro";
import { ChevronRight, ScanSearch } from "lucide-react";
import { memo, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { AnswerLine } from "@/widgets/approvals/AnswerLine";
import { fieldsOfScope, visitTitle } from "@/model/runDocument";
import { innerVisits, itemStatuses, visitsOf, type ItemStatus } from "@/model/runLog";
import { documentPath, scopeOf } from "@/model/runPaths";
import { durationOf, isOpen, type Visit } from "@/model/runVisit";
import { revealNode, watchItem } from "@/stores/editor";
import { useRun } from "@/stores/run";
import { inspectVisit } from "@/stores/runDock";
import { Button, Notice, Section, StatusIcon } from "@/ui";
import { formatDuration, formatNumber } from "@/ui/format";
import { Markdown } from "@/ui/Markdown";
import { statusLabel, statusTone } from "@/ui/Status";
import { usePaged } from "@/ui/usePaged";
import { FieldsView } from "@/ui/values";
import { InnerEntries } from "./InnerEntries";
import { warningsOf } from "./marks";
import { Reasoning } from "./Reasoning";
import { RunUsage, UsageLine } from "./RunUsage";
import styles from "./Steps.module.css";
import { ToolCalls } from "./ToolCalls";
import { valueSummary } from "./valueSummary";
import { VisitTags } from "./VisitTags";

export function Steps() {
  const visits = useRun(useShallow((state) => visitsOf(state.live, "byScope", "")));
  return (
    visits.length > 0 && (
      <Section title={t`Steps`} aside={<RunUsage />}>
        <StepList visits={visits} />
      </Section>
    )
  );
}

function StepList({ visits }: { visits: Visit[] }) {
  const { shown, more } = usePaged(visits);
  return (
    <>
      <ol className={styles.steps}>
        {shown.map((visit) => (
          <Step key={visit.id} visit={visit} />
        ))}
      </ol>
      {more}
    </>
  );
}

function summaryOf({ error, retries, writes, itemCount, status, calls }: Visit): string {
  const fault = error ?? (status === "retrying" ? retries.at(-1)?.error : undefined);
  if (fault) return fault.message.replaceAll("`", "");
  if (itemCount !== undefined)
    return plural({ count: itemCount }, { one: "# item", other: "# items" });
  if (calls.length > 0) return [...new Set(calls.map(({ name }) => name))].join(" · ");
  return valueSummary(writes);
}

const Step = memo(function Step({ visit }: { visit: Visit }) {
  const title = useRun((state) => visitTitle(state, visit));
  const hasInside = useRun(
    (state) => Boolean(visit.itemCount) || state.live.byScope.has(visit.node),
  );
  const hasCalls = visit.calls.length > 0;
  const hasEntries = visit.inner.length > 0;
  const [chosen, setChosen] = useState<boolean | null>(null);
  const open = chosen ?? ((hasInside || hasCalls || hasEntries) && visit.status !== "done");
  const duration = durationOf(visit);
  const summary = summaryOf(visit);
  return (
    <li className={styles.step}>
      <button
        className={styles.head}
        aria-expanded={open}
        onClick={() => {
          setChosen(!open);
          if (!open) revealNode(visit.node);
        }}
      >
        <StatusIcon status={visit.status} />
        <strong>{title}</strong>
        <VisitTags visit={visit} />
        <span className={styles.duration}>{duration !== null && formatDuration(duration)}</span>
        <ChevronRight size={13} className={styles.chevron} aria-hidden />
        {!open && summary && <span className={styles.summary}>{summary}</span>}
      </button>
      {open && (
        <div className={styles.inside}>
          {hasInside && (visit.itemCount ? <Items map={visit} /> : <InnerSteps outer={visit} />)}
          {hasCalls && <ToolCalls visit={visit} steps={(inner) => <StepList visits={inner} />} />}
          {hasEntries && <InnerEntries visit={visit} />}
          <Outcome visit={visit} />
          {visit.usage && <UsageLine usage={visit.usage} />}
          <Button size="sm" icon={ScanSearch} onClick={() => inspectVisit(visit.id)}>
            {t`Inspect`}
          </Button>
        </div>
      )}
    </li>
  );
});

function Outcome({ visit }: { visit: Visit }) {
  const document = useRun((state) => state.document);
  const wrote = Object.keys(visit.writes).length > 0;
  return (
    <>
      <Faults visit={visit} />
      <Reasoning visit={visit} />
      {visit.answer && <AnswerLine answer={visit.answer} />}
      {isOpen(visit) && visit.text && <Markdown text={visit.text} />}
      {wrote && (
        <FieldsView
          values={visit.writes}
          fields={document ? fieldsOfScope(document, scopeOf(visit.node)) : undefined}
          prose
        />
      )}
      {!wrote && visit.status === "done" && <p className={styles.quiet}>{t`It wrote nothing.`}</p>}
    </>
  );
}

export function Faults({ visit }: { visit: Visit }) {
  return (
    <>
      {visit.retries.map(({ attempt, error, delay }, index) => (
        <Notice
          key={index}
          tone="warning"
          title={t`Attempt ${attempt} failed · retry after ${{ duration: formatDuration(delay * 1000) }}`}
        >
          {error.message}
        </Notice>
      ))}
      {warningsOf(visit).map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      {visit.error && (
        <Notice tone="danger" title={visit.error.code}>
          {visit.error.message}
        </Notice>
      )}
    </>
  );
}

function InnerSteps({ outer, item }: { outer: Visit; item?: number }) {
  const visits = useRun(
    useShallow((state) => innerVisits(state.live, outer, item).filter((visit) => !visit.replaced)),
  );
  return visits.length > 0 ? (
    <StepList visits={visits} />
  ) : (
    <p className={styles.quiet}>
      {outer.keptItems?.includes(item ?? 0) || outer.kept
        ? t`It had finished before, and didn’t run again.`
        : t`Not started.`}
    </p>
  );
}

function countByStatus(statuses: readonly ItemStatus[]): string {
  return [...new Set(statuses)]
    .sort()
    .map(
      (status) =>
        `${statusLabel(status)}: ${formatNumber(statuses.filter((other) => other === status).length)}`,
    )
    .join(" · ");
}

function Items({ map }: { map: Visit }) {
  const statuses = useRun(
    useShallow(({ live }) => {
      const activity = live.nodes.get(map.node);
      return (activity?.latest.id === map.id && activity.items) || itemStatuses(live, map);
    }),
  );
  const [chosen, setChosen] = useState<number | null>(null);
  const item = chosen ?? Math.max(0, statuses.indexOf("failed"));
  const { shown, more } = usePaged(statuses);
  return (
    <>
      <p className={styles.quiet}>{countByStatus(statuses)}</p>
      <div className={styles.items} role="group" aria-label={t`Items`}>
        {shown.map((status, index) => (
          <button
            key={index}
            data-tone={statusTone(status)}
            aria-pressed={index === item}
            aria-label={t`Item ${{ number: index + 1 }}: ${{ status: statusLabel(status) }}`}
            onClick={() => {
              setChosen(index);
              watchItem(documentPath(map.node), index);
            }}
          >
            {index + 1}
          </button>
        ))}
      </div>
      {more}
      <InnerSteps key={item} outer={map} item={item} />
    </>
  );
}
