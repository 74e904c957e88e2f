import { t } from "@lingui/core/macro";
import { useInfiniteQuery, useQueries } from "@tanstack/react-query";
import { SquarePen } from "lucide-react";
import { useRef } from "react";
import { api } from "@/api";
import { credentialsQuery } from "@/api/publishing";
import { paged } from "@/api/queries";
import { showRun } from "@/commands/showRun";
import { isCallers } from "@/model/runChat";
import { useRun } from "@/stores/run";
import { IconButton, Select } from "@/ui";
import { formatDate, threadLabel } from "@/ui/format";
import { EraseButton } from "@/widgets/run/EraseButton";
import styles from "./chat.module.css";

const WHEN = { dateStyle: "medium", timeStyle: "short" } as const;
const OLDER = "older";

/** Picks a conversation. Thread names aren't unique, so the last run's id identifies a thread. */
export function Threads({ workflowId }: { workflowId: string }) {
  const run = useRun((state) => state.run);
  const isNew = useRun((state) => state.runId === null);
  const pages = useInfiniteQuery({
    queryKey: ["threads", workflowId],
    ...paged((cursor) => api.threads(workflowId, { cursor })),
  });
  const threads = pages.data ?? [];
  const callers = useQueries({
    queries: (["keys", "webhooks"] as const).map((kind) => ({
      ...credentialsQuery(workflowId, kind),
      enabled: threads.some(isCallers),
    })),
  }).flatMap(({ data }) => data?.items ?? []);
  const title = (item: { thread: string; thread_owner: string }) => {
    const caller = callers.find(({ id }) => id === item.thread_owner);
    const thread = threadLabel(item.thread);
    if (!isCallers(item)) return t`Thread ${thread}`;
    return caller
      ? t`Thread ${thread} of “${{ caller: caller.name }}”`
      : t`Thread ${thread} of a caller`;
  };
  const current = threads.find(
    ({ thread, thread_owner }) => thread === run?.thread && thread_owner === run.thread_owner,
  );
  const select = useRef<HTMLSelectElement>(null);
  async function showOlder() {
    await pages.fetchNextPage();
    await new Promise(requestAnimationFrame);
    try {
      select.current?.showPicker();
    } catch {
      // Some browsers don't let a page open the list. The user opens it again.
    }
  }
  return (
    <div className={styles.threads}>
      <Select
        ref={select}
        aria-label={t`Thread`}
        value={current?.run ?? ""}
        placeholder={isNew ? t`New conversation` : run ? title(run) : "…"}
        options={[
          ...threads.map((item) => ({
            value: item.run,
            label: `${title(item)} · ${formatDate(item.updated_at, WHEN)}`,
          })),
          ...(pages.hasNextPage ? [{ value: OLDER, label: t`Show older conversations…` }] : []),
        ]}
        onChange={(value) => (value === OLDER ? void showOlder() : showRun(value))}
      />
      {run && <EraseButton run={run} extent="thread" />}
      <IconButton
        icon={SquarePen}
        label={t`New conversation`}
        disabled={isNew}
        onClick={() => showRun(null)}
      />
    </div>
  );
}
