/** What the chat shows of the other runs on the open run's thread. */
import { useQueries, useQuery } from "@tanstack/react-query";
import { api } from "@/api";
import { collect } from "@/api/queries";
import type { Run } from "@/api/types";
import { loggedMessages, unsavedResults, type UnsavedResult } from "@/model/runTranscript";
import { chatField } from "@/model/runChat";
import { isUnderWay } from "@/model/runVisit";
import { loadLog } from "@/widgets/debugger/loadLog";
import { loadMessages } from "./useTranscript";

const FAILED_TURNS = 50;

/** The thread's latest turn and its messages. `data` is null if that turn is `run`. */
export function useLaterTurn(run: Run | null, field: string) {
  return useQuery({
    queryKey: ["threads", run?.workflow, "after", run?.id, field],
    queryFn: async () => {
      const { id, workflow, thread, thread_owner } = run!;
      const [latest] = (await api.threads(workflow, { thread, thread_owner })).items;
      if (!latest || latest.run === id) return null;
      return { runId: latest.run, messages: (await loadTurn(latest.run, field)).messages };
    },
    enabled: run !== null && !isUnderWay(run.status),
    gcTime: 0,
  });
}

/** The results of the tools that the thread's other runs called, and didn't save. */
export function useUnsavedResults(run: Run | null, field: string): UnsavedResult[] {
  const { workflow, thread, thread_owner } = run ?? {};
  const query = { workflow, thread, thread_owner, with_failures: true, brief: true };
  const failed = useQuery({
    queryKey: ["runs", "failures", query],
    queryFn: () => collect((cursor) => api.runs({ ...query, cursor }), FAILED_TURNS),
    enabled: run !== null,
  });
  const others = (failed.data ?? []).filter(({ id, finished_at }) => finished_at && id !== run?.id);
  return useQueries({
    queries: others.toReversed().map(({ id, finished_at }) => ({
      queryKey: ["chat", id, field, "unsaved", finished_at],
      queryFn: () => loadUnsavedResults(id, field),
      staleTime: Infinity,
    })),
  }).flatMap(({ data }) => data ?? []);
}

/** The field may have been renamed since the run. */
async function loadTurn(runId: string, draftField: string) {
  const { document } = await api.runDocument(runId);
  const field = chatField(document) ?? draftField;
  return { document, field, messages: await loadMessages(runId, field) };
}

async function loadUnsavedResults(runId: string, draftField: string): Promise<UnsavedResult[]> {
  const log = await loadLog(runId);
  const visits = [...log.visits.values()];
  if (!visits.some(({ calls }) => calls.length > 0)) return [];
  const { document, field, messages } = await loadTurn(runId, draftField);
  const start = await loadMessages(runId, field, visits[0]?.seq);
  return unsavedResults(loggedMessages(log, document, field, start), messages);
}
