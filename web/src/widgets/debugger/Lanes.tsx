import type { CSSProperties } from "react";
import type { Lane, TimeScale } from "@/model/runTimeline";
import { isOpen } from "@/model/runVisit";
import styles from "./Lanes.module.css";

const HUES = [195, 330, 275, 55, 240];

interface LanesProps {
  lanes: readonly Lane[];
  /** The row's index. */
  row: number;
  scale: TimeScale;
}

/** One row's slice of each lane that it is in: a rail beside the names, and a band behind the bars. */
export function Lanes({ lanes, row, scale }: LanesProps) {
  return lanes.map(({ visits, depth, number, firstRow, lastRow }) => {
    const last = visits.at(-1)!;
    const from = scale.at.get(visits[0]!.seq) ?? 0;
    const to = isOpen(last) ? 1 : (scale.at.get(last.endSeq ?? -1) ?? 1);
    return (
      <div
        key={depth}
        className={styles.lane}
        data-first={row === firstRow}
        data-last={row === lastRow}
        style={{ "--hue": HUES[number % HUES.length], "--depth": depth } as CSSProperties}
        aria-hidden
      >
        <span className={styles.rail} />
        <span className={styles.track}>
          <span
            className={styles.band}
            style={{ left: `${from * 100}%`, right: `${(1 - to) * 100}%` }}
          />
        </span>
      </div>
    );
  });
}
