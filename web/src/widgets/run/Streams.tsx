import { ph, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { useShallow } from "zustand/react/shallow";
import { visitTitle } from "@/model/runDocument";
import { isOpen, type Visit } from "@/model/runVisit";
import { useRun } from "@/stores/run";
import { StatusIcon } from "@/ui";
import { Markdown } from "@/ui/Markdown";
import { useFollowEnd } from "@/ui/useFollowEnd";
import { Reasoning } from "@/widgets/steps/Reasoning";
import styles from "@/widgets/steps/run.module.css";

/** A wide map streams from many items at once; the rest can be read under their steps. */
const MOST_STREAMS = 3;

/** The text that models are writing now. */
export function Streams() {
  const writing = useRun(
    useShallow((state) =>
      [...state.live.visits.values()]
        .filter((visit) => isOpen(visit) && visit.status !== "waiting")
        .filter((visit) => visit.text || visit.thinking)
        .slice(0, MOST_STREAMS),
    ),
  );
  return writing.map((visit) => <Stream key={visit.id} visit={visit} />);
}

function Stream({ visit }: { visit: Visit }) {
  const title = useRun((state) => visitTitle(state, visit));
  const followEnd = useFollowEnd();
  return (
    <div className={styles.stream}>
      <div>
        <StatusIcon status={visit.status} />
        {visit.thinking ? (
          <Trans>{ph({ title: <strong>{title}</strong> })} is thinking</Trans>
        ) : (
          <Trans>{ph({ title: <strong>{title}</strong> })} is writing</Trans>
        )}
      </div>
      <Reasoning visit={visit} />
      {!visit.thinking && (
        <div
          ref={followEnd}
          role="log"
          aria-live="off"
          aria-label={t`Text from ${title}`}
          tabIndex={0}
        >
          <Markdown text={visit.text} />
        </div>
      )}
    </div>
  );
}
