import { t } from "@lingui/core/macro";
import { ChevronRight, Radio } from "lucide-react";
import { useState } from "react";
import { innerStatus, nestedEntries, type InnerEntry } from "@/model/innerSteps";
import type { Visit } from "@/model/runVisit";
import { isObject } from "@/model/values";
import { StatusIcon } from "@/ui";
import { formatDuration } from "@/ui/format";
import { usePaged } from "@/ui/usePaged";
import { FieldsView, ValueView } from "@/ui/values";
import styles from "./Steps.module.css";
import { valueSummary } from "./valueSummary";

const INDENT = 20;

/** The steps and custom events of the LangGraph program that a visit ran. */
export function InnerEntries({ visit }: { visit: Visit }) {
  const { shown, more } = usePaged(nestedEntries(visit.inner));
  return (
    <>
      <ol className={styles.steps} aria-label={t`Inside the program`}>
        {shown.map(({ entry, depth }) => (
          <li key={entry.id} style={{ marginLeft: depth * INDENT }}>
            <Entry visit={visit} entry={entry} />
          </li>
        ))}
      </ol>
      {more}
    </>
  );
}

export function EntryIcon({ visit, entry, size }: EntryProps & { size?: number }) {
  if (entry.kind === "step") return <StatusIcon status={innerStatus(entry, visit)} size={size} />;
  return (
    <Radio size={size ?? 14} className={styles.event} role="img" aria-label={t`Custom event`} />
  );
}

interface EntryProps {
  visit: Visit;
  entry: InnerEntry;
}

function Entry({ visit, entry }: EntryProps) {
  const [open, setOpen] = useState(false);
  const isStep = entry.kind === "step";
  const value = isStep ? entry.writes : entry.value;
  const summary = valueSummary(value);
  return (
    <>
      <button className={styles.head} aria-expanded={open} onClick={() => setOpen(!open)}>
        <EntryIcon visit={visit} entry={entry} />
        {isStep ? <strong>{entry.name}</strong> : <span className={styles.said}>{summary}</span>}
        <span className={styles.duration}>
          {isStep && entry.ms !== undefined && formatDuration(entry.ms)}
        </span>
        <ChevronRight size={13} className={styles.chevron} aria-hidden />
        {isStep && !open && summary && <span className={styles.summary}>{summary}</span>}
      </button>
      {open && (
        <div className={styles.inside}>
          {isStep && !summary ? (
            <p className={styles.quiet}>{t`It has written nothing.`}</p>
          ) : isObject(value) ? (
            <FieldsView values={value} />
          ) : (
            <ValueView value={value} />
          )}
        </div>
      )}
    </>
  );
}
