import { plural, t } from "@lingui/core/macro";
import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronRight } from "lucide-react";
import { useEffect, useMemo, useRef, useState, type PointerEvent } from "react";
import type { RunEvent } from "@/api/types";
import { VisitTags } from "@/widgets/steps/VisitTags";
import { visitTitle } from "@/model/runDocument";
import { timelineRows, timeScale, type TimelineRow, type TimeScale } from "@/model/runTimeline";
import { totalUsage } from "@/model/runUsage";
import { durationOf, isUnderWay } from "@/model/runVisit";
import { useRun } from "@/stores/run";
import { StatusIcon } from "@/ui";
import { formatDuration, formatUsage } from "@/ui/format";
import { statusTone } from "@/ui/Status";
import { useNow } from "@/ui/Time";
import { CallRow } from "./CallRow";
import { InnerRow } from "./InnerRow";
import { Lanes } from "./Lanes";
import { pickVisit } from "./pickVisit";
import { goToMoment } from "./Scrubber";
import styles from "./Waterfall.module.css";

const ROW_HEIGHT = 28;

const percent = (share: number) => `${share * 100}%`;

export function Waterfall({ moments }: { moments: readonly RunEvent[] }) {
  const log = useRun((state) => state.live);
  const status = useRun((state) => state.run?.status ?? "queued");
  const document = useRun((state) => state.document);
  const selected = useRun((state) => state.selectedVisit);
  const [toggled, setToggled] = useState<ReadonlySet<string>>(new Set());
  const now = useNow(status === "running" ? 200 : isUnderWay(status) ? 1000 : null);
  const scale = useMemo(() => timeScale(moments, now), [moments, now]);
  const rows = useMemo(() => timelineRows(log, toggled, document), [log, toggled, document]);
  const usage = totalUsage(log.visits.values());

  const scroller = useRef<HTMLDivElement>(null);
  // eslint-disable-next-line react-hooks/incompatible-library -- the React Compiler is not in use
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 12,
  });
  const selectedIndex = rows.findIndex(({ visit }) => visit.id === selected);
  useEffect(() => {
    if (selectedIndex >= 0) list.scrollToIndex(selectedIndex);
  }, [list, selectedIndex]);

  function toggle(id: string) {
    const next = new Set(toggled);
    if (!next.delete(id)) next.add(id);
    setToggled(next);
  }

  return (
    <div className={styles.frame}>
      <div className={styles.waterfall}>
        <div className={styles.top}>
          <span>
            {plural({ count: log.visits.size }, { one: "# step", other: "# steps" })}
            {usage && ` · ${formatUsage(usage)}`}
          </span>
          <Ruler moments={moments} scale={scale} />
          <span className={styles.notes} />
          <span className={styles.figure} title={t`Working time, without the time spent waiting`}>
            {formatDuration(scale.workingMs)}
          </span>
        </div>
        <div ref={scroller} className={styles.scroller}>
          <div className={styles.rows} style={{ height: list.getTotalSize() }}>
            <Backdrop scale={scale} />
            {list.getVirtualItems().map(({ index, start }) => {
              const row = rows[index]!;
              return (
                <Row
                  key={`${row.visit.id} ${row.call?.number ?? row.entry?.id}`}
                  row={row}
                  index={index}
                  top={start}
                  scale={scale}
                  selected={index === selectedIndex}
                  onToggle={() => toggle(row.visit.id)}
                />
              );
            })}
          </div>
        </div>
      </div>
    </div>
  );
}

/** Dragging here scrubs by time. The slider above does the same for the keyboard. */
function Ruler({ moments, scale }: { moments: readonly RunEvent[]; scale: TimeScale }) {
  function scrub({ currentTarget, pointerId, clientX }: PointerEvent<HTMLElement>) {
    if (!currentTarget.hasPointerCapture(pointerId)) return;
    const { left, width } = currentTarget.getBoundingClientRect();
    const share = Math.max(0, (clientX - left) / width);
    goToMoment(moments.findLast(({ seq }) => (scale.at.get(seq) ?? 0) <= share));
  }
  return (
    <div
      className={styles.ruler}
      onPointerMove={scrub}
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        scrub(event);
      }}
    >
      {scale.gaps.map(({ from, to, ms }) => (
        <span
          key={from}
          title={t`Waited for ${{ duration: formatDuration(ms) }}`}
          style={{ left: percent(from), width: percent(to - from) }}
          className={styles.gap}
        />
      ))}
    </div>
  );
}

function Backdrop({ scale }: { scale: TimeScale }) {
  const cursor = useRun((state) => state.cursor);
  return (
    <div className={styles.backdrop}>
      <div>
        {scale.gaps.map(({ from, to }) => (
          <span
            key={from}
            className={styles.gap}
            style={{ left: percent(from), width: percent(to - from) }}
          />
        ))}
        {cursor !== null && (
          <span className={styles.cursor} style={{ left: percent(scale.at.get(cursor) ?? 0) }} />
        )}
      </div>
    </div>
  );
}

interface RowProps {
  row: TimelineRow;
  index: number;
  top: number;
  scale: TimeScale;
  selected: boolean;
  onToggle: () => void;
}

function Row({
  row: { visit, lanes, call, entry, depth, item, expanded },
  index,
  top,
  scale,
  selected,
  onToggle,
}: RowProps) {
  const title = useRun((state) => visitTitle(state, visit));
  const first = lanes.at(-1)?.visits[0];
  const branch = useRun((state) => first && visitTitle(state, first));
  const ahead = useRun((state) => state.cursor !== null && visit.seq > state.cursor);
  const from = scale.at.get(visit.seq) ?? 0;
  const to = scale.at.get(visit.endSeq ?? -1) ?? 1;
  const duration = durationOf(visit);
  const indent = 22 + depth * 14;
  if (call ?? entry) {
    return (
      <div className={styles.line} style={{ top, height: ROW_HEIGHT }}>
        <Lanes lanes={lanes} row={index} scale={scale} />
        {call && <CallRow visit={visit} call={call} indent={indent} scale={scale} />}
        {entry && <InnerRow visit={visit} entry={entry} indent={indent} scale={scale} />}
      </div>
    );
  }
  return (
    <div className={styles.line} style={{ top, height: ROW_HEIGHT }}>
      <Lanes lanes={lanes} row={index} scale={scale} />
      <button
        className={styles.row}
        aria-current={selected || undefined}
        data-ahead={ahead}
        title={branch && t`On the branch that begins with ${branch}`}
        onClick={() => pickVisit(visit)}
      >
        <span className={styles.name} style={{ paddingLeft: indent }}>
          <StatusIcon status={visit.status} size={13} />
          {item !== undefined && <small>#{item + 1}</small>}
          <span>{title}</span>
        </span>
        <span className={styles.track}>
          <span
            className={styles.bar}
            data-tone={visit.waited && !visit.error ? "warning" : statusTone(visit.status)}
            data-hollow={expanded !== undefined || visit.waited}
            style={{ left: percent(from), width: percent(to - from) }}
          />
          {visit.retries.map(({ seq }) => (
            <span
              key={seq}
              className={styles.retry}
              style={{ left: percent(scale.at.get(seq) ?? from) }}
            />
          ))}
        </span>
        <span className={styles.notes}>
          <VisitTags visit={visit} ports={false} />
          {visit.usage && formatUsage(visit.usage)}
        </span>
        <span className={styles.figure}>{duration !== null && formatDuration(duration)}</span>
      </button>
      {expanded !== undefined && (
        <button
          className={styles.fold}
          style={{ left: indent - 20 }}
          aria-expanded={expanded}
          aria-label={t`Steps inside ${title}`}
          onClick={onToggle}
        >
          <ChevronRight size={13} aria-hidden />
        </button>
      )}
    </div>
  );
}
