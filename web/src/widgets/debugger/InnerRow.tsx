import { innerStatus, type InnerEntry } from "@/model/innerSteps";
import type { TimeScale } from "@/model/runTimeline";
import type { Visit } from "@/model/runVisit";
import { useRun } from "@/stores/run";
import { formatDuration } from "@/ui/format";
import { statusTone } from "@/ui/Status";
import { EntryIcon } from "@/widgets/steps/InnerEntries";
import { valueSummary } from "@/widgets/steps/valueSummary";
import { pickVisit } from "./pickVisit";
import styles from "./Waterfall.module.css";

interface InnerRowProps {
  visit: Visit;
  entry: InnerEntry;
  indent: number;
  scale: TimeScale;
}

/** A program's own step or custom event on the timeline. It opens the step that ran the program. */
export function InnerRow({ visit, entry, indent, scale }: InnerRowProps) {
  const ahead = useRun(({ cursor }) => cursor !== null && entry.seq > cursor);
  const step = entry.kind === "step" ? entry : undefined;
  const name = entry.kind === "step" ? entry.name : valueSummary(entry.value);
  const from = scale.at.get(entry.seq) ?? 0;
  const to = step ? (scale.at.get(step.endSeq ?? visit.endSeq ?? -1) ?? 1) : from;
  return (
    <button className={styles.row} data-ahead={ahead} onClick={() => pickVisit(visit)}>
      <span className={styles.name} style={{ paddingLeft: indent }} title={name}>
        <EntryIcon visit={visit} entry={entry} size={13} />
        <span>{name}</span>
      </span>
      <span className={styles.track}>
        <span
          className={styles.bar}
          data-tone={step ? statusTone(innerStatus(step, visit)) : "neutral"}
          data-hollow={step?.waited}
          style={{ left: `${from * 100}%`, width: `${(to - from) * 100}%` }}
        />
      </span>
      <span className={styles.notes} />
      <span className={styles.figure}>{step?.ms !== undefined && formatDuration(step.ms)}</span>
    </button>
  );
}
