/** The checker's result for the draft. The last result is shown until the next one arrives. */
import { sameValue } from "@/model/values";
import { create } from "zustand";
import { api } from "@/api";
import { onProjectEdit } from "@/api/project";
import type { CheckResult, Diagnostic } from "@/api/types";
import type { Outline } from "@/model/cards";
import type { WorkflowDocument } from "@/model/document";
import { groupBy } from "@/model/loops";
import { isOutage, RETRY_MS } from "./autosave";
import { useDocument } from "./document";

export type Outlines = ReadonlyMap<string, Outline>;

interface CheckState {
  /** The document that the rest describes; the draft may be ahead of it. */
  checked: WorkflowDocument | null;
  diagnostics: readonly Diagnostic[];
  byNode: ReadonlyMap<string, readonly Diagnostic[]>;
  outlines: Outlines | null;
  /** Set while the result is of an older draft, and the check of this one is slow or has failed. */
  lag: "slow" | Error | null;
}

const UNCHECKED: CheckState = {
  checked: null,
  diagnostics: [],
  byNode: new Map(),
  outlines: null,
  lag: null,
};
const TYPING_PAUSE_MS = 300;
const SLOW_MS = 1500;

export const useCheck = create<CheckState>(() => UNCHECKED);

/** Keeps the old value wherever the new one is equal, so that nothing is drawn again for it. */
function reuse<T>(
  fresh: Iterable<[string, T]>,
  old: ReadonlyMap<string, T> | null,
): ReadonlyMap<string, T> {
  const merged = new Map<string, T>();
  for (const [key, value] of fresh) {
    const before = old?.get(key);
    merged.set(key, before && sameValue(before, value) ? before : value);
  }
  const isSame =
    old?.size === merged.size && [...merged].every(([key, value]) => old.get(key) === value);
  return isSame ? old : merged;
}

export function acceptCheck(checked: WorkflowDocument, { diagnostics, nodes }: CheckResult): void {
  useCheck.setState((old) => ({
    checked,
    lag: null,
    diagnostics: sameValue(diagnostics, old.diagnostics) ? old.diagnostics : diagnostics,
    byNode: reuse<readonly Diagnostic[]>(
      groupBy(diagnostics, (item) => item.node ?? ""),
      old.byNode,
    ),
    outlines: reuse(Object.entries(nodes), old.outlines),
  }));
}

export function requestCheck(document: WorkflowDocument): Promise<CheckResult> {
  return api.check({ document, workflow: useDocument.getState().id ?? undefined });
}

/** Checks the draft at once and after every change, one request at a time, until stopped. */
export function startChecking(): () => void {
  let queue = Promise.resolve();
  let timer: number | undefined;
  let isStopped = false;
  let hasProjectChanged = false;

  const catchUp = async () => {
    const { document } = useDocument.getState();
    if (isStopped || !document) return;
    if (document === useCheck.getState().checked && !hasProjectChanged)
      return useCheck.setState({ lag: null });
    hasProjectChanged = false;
    const slow = setTimeout(() => {
      if (!isStopped) useCheck.setState(({ lag }) => ({ lag: lag ?? "slow" }));
    }, SLOW_MS);
    const result = await requestCheck(document).catch((error: Error) => error);
    clearTimeout(slow);
    if (isStopped) return;
    if (!(result instanceof Error)) return acceptCheck(document, result);
    useCheck.setState((old) => ({ lag: result, outlines: old.outlines ?? new Map() }));
    if (isOutage(result)) checkIn(RETRY_MS);
  };
  const enqueue = () => void (queue = queue.then(catchUp));
  const checkIn = (delay: number) => {
    clearTimeout(timer);
    timer = window.setTimeout(enqueue, delay);
  };

  const unsubscribe = useDocument.subscribe(({ history }, before) => {
    // Half-typed text is nearly always wrong, so the check waits for a pause in the typing.
    if (history !== before.history) checkIn(history?.group ? TYPING_PAUSE_MS : 0);
  });
  const stopFollowing = onProjectEdit(() => {
    hasProjectChanged = true;
    checkIn(0);
  });
  enqueue();
  return () => {
    stopFollowing();
    isStopped = true;
    unsubscribe();
    useCheck.setState(UNCHECKED);
  };
}
