import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { GitFork } from "lucide-react";
import { Link } from "wouter";
import { latestRuns } from "@/api/queries";
import type { Run } from "@/api/types";
import { isUnderWay } from "@/model/runVisit";
import { Section, StatusIcon, Time } from "@/ui";
import { shortId } from "@/ui/format";
import { statusLabel, statusOfRun } from "@/ui/Status";
import { showRun } from "@/commands/showRun";
import styles from "./run.module.css";

export function useRecentRuns(workflowId: string) {
  return useQuery({
    queryKey: ["runs", "recent", workflowId],
    queryFn: () => latestRuns(workflowId, 12),
    refetchInterval: ({ state }) =>
      state.data?.some(({ status }) => isUnderWay(status)) ? 3000 : false,
  });
}

export function PastRuns({ workflowId }: { workflowId: string }) {
  const runs = useRecentRuns(workflowId).data ?? [];
  if (runs.length === 0) return null;
  return (
    <Section
      title={t`Past runs`}
      aside={
        <Link href={`/runs?workflow=${workflowId}`} className={styles.link}>
          {t`See all`}
        </Link>
      }
    >
      <RunChoices runs={runs} onPick={showRun} />
    </Section>
  );
}

export function RunChoices({ runs, onPick }: { runs: Run[]; onPick: (runId: string) => void }) {
  return (
    <ul className={styles.past}>
      {runs.map((run) => (
        <li key={run.id}>
          <button type="button" onClick={() => onPick(run.id)}>
            <StatusIcon status={statusOfRun(run)} />
            <span aria-hidden>{statusLabel(statusOfRun(run))}</span>
            <code>{shortId(run.id)}</code>
            {run.forked_from && <GitFork size={12} role="img" aria-label={t`A fork`} />}
            <Time at={run.created_at} />
          </button>
        </li>
      ))}
    </ul>
  );
}
