import { create } from "zustand";
import { api, isRefusal } from "@/api";
import { queryClient, refresh } from "@/api/queries";
import { onLink, watchRun } from "@/api/socket";
import type { Run, RunEvent } from "@/api/types";
import type { WorkflowDocument } from "@/model/document";
import { EMPTY_LOG, foldEvents, type NodeActivity, type RunLog } from "@/model/runLog";
import { documentPath } from "@/model/runPaths";
import { sameValue } from "@/model/values";

export interface RunState {
  runId: string | null;
  run: Run | null;
  /** The document that the run uses, which may be older than the draft. */
  document: WorkflowDocument | null;
  loadError: Error | null;
  events: readonly RunEvent[];
  live: RunLog;
  /** The seq that the timeline is scrubbed to, or null to follow the run. */
  cursor: number | null;
  /** The log as of the cursor: what the canvas draws. */
  shown: RunLog;
  /** The id of the visit that is open in the debugger. */
  selectedVisit: string | null;
}

const CLOSED: RunState = {
  runId: null,
  run: null,
  document: null,
  loadError: null,
  events: [],
  live: EMPTY_LOG,
  cursor: null,
  shown: EMPTY_LOG,
  selectedVisit: null,
};

/** Events are drawn in batches. A long log makes each batch slower, so it is drawn less often. */
const batchMs = (log: RunLog) => Math.min(500, 30 + log.visits.size / 10);

export const useRun = create<RunState>(() => CLOSED);

let stopWatching = () => {};

/** Follows a run, live or past, in place of the one before. */
export function openRun(runId: string | null): void {
  if (runId === useRun.getState().runId) return;
  stopWatching();
  useRun.setState({ ...CLOSED, runId });
  if (runId === null) return;

  let batch: RunEvent[] = [];
  let timer: number | undefined;
  const collect = (event: RunEvent) => {
    if (batch.push(event) > 1) return;
    timer = window.setTimeout(() => {
      receive(batch);
      batch = [];
    }, batchMs(useRun.getState().live));
  };
  const unwatch = watchRun(runId, collect, () => void reloadRun());
  stopWatching = () => {
    unwatch();
    clearTimeout(timer);
    stopWatching = () => {};
  };
  void reloadRun();
}

function receive(batch: RunEvent[]): void {
  useRun.setState((state) => {
    const live = foldEvents(state.live, batch);
    return {
      events: state.events.concat(batch),
      live,
      shown: state.cursor === null ? live : state.shown,
    };
  });
  // No event says that a run has left the queue, so any event reloads a run that wasn't running.
  const wasStopped = useRun.getState().run?.status !== "running";
  if (wasStopped || batch.some(changesRun)) {
    void reloadRun();
    refresh("runs");
    refresh("threads");
  }
}

/** A wait may end while the run goes on, and then only its node's event tells of that. */
function changesRun(event: RunEvent): boolean {
  if (/^(run|approval)\.|^node\.waiting/.test(event.type)) return true;
  const visit = "node" in event ? useRun.getState().live.visits.get(event.data.visit) : undefined;
  return Boolean(visit?.waited && visit.endSeq === event.seq);
}

let loading = Promise.resolve();
let nextLoad: Promise<void> | null = null;

/** Fetches the open run again. All calls during one fetch share the next fetch. */
export function reloadRun(): Promise<void> {
  nextLoad ??= loading.then(() => {
    nextLoad = null;
    return (loading = load());
  });
  return nextLoad;
}

/** The document is fetched each time too, since resuming can replace it. */
async function load(): Promise<void> {
  const { runId, document: known } = useRun.getState();
  if (runId === null) return;
  const loaded = await Promise.all([api.run(runId), api.runDocument(runId)]).then(
    ([run, { document }]) => ({
      run,
      document: known && sameValue(document, known) ? known : document,
      loadError: null,
    }),
    (loadError: Error) => ({ loadError }),
  );
  if (runId !== useRun.getState().runId) return;
  if (isRefusal(loaded.loadError, "not-found")) forget(runId, loaded.loadError);
  else useRun.setState(loaded);
}

/** The run was erased or deleted, so this tab must keep nothing of it. */
function forget(runId: string, loadError: Error): void {
  stopWatching();
  useRun.setState({ ...CLOSED, runId, loadError });
  queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey.flat().includes(runId) });
  refresh("runs");
  refresh("threads");
}

// A run that couldn't be loaded is fetched again when the socket reconnects.
onLink((link) => link === "up" && void reloadRun());

/** Shows the run as it stood just after the event `cursor`; null goes back to following it. */
export function scrubTo(cursor: number | null): void {
  useRun.setState(({ events, live, shown }) => {
    if (cursor === null) return { cursor, shown: live };
    const from = shown.seq <= cursor ? shown : EMPTY_LOG;
    return {
      cursor,
      shown: foldEvents(
        from,
        events.filter(({ seq }) => seq > from.seq && seq <= cursor),
      ),
    };
  });
}

export function selectVisit(selectedVisit: string | null): void {
  useRun.setState({ selectedVisit });
}

/** Undefined for a node that the run has not reached. `path` is a run path: `each[2]/inner`. */
export function useNodeActivity(path: string): NodeActivity | undefined {
  return useRun((state) => state.shown.nodes.get(path));
}

/** How often the run left `path` by `port`. */
export function usePortCount(path: string, port: string): number {
  return useRun((state) => {
    const ports = state.shown.nodes.get(path)?.ports;
    return ports && Object.hasOwn(ports, port) ? (ports[port] ?? 0) : 0;
  });
}

/** Whether the graph at `scope` ("" at the top) has begun, and so taken its edges from START. */
export function useScopeStarted(scope: string): boolean {
  return useRun((state) => state.shown.byScope.has(scope));
}

/** Whether a node is part of the loop that ran into the step limit. */
export function useInFailedLoop(path: string): boolean {
  return useRun(
    (state) =>
      state.shown.error?.loop?.some((node) => documentPath(node) === documentPath(path)) ?? false,
  );
}
