/** Sends the drafts that no editor in this tab is saving, on any page of the app. */
import { t } from "@lingui/core/macro";
import { create } from "zustand";
import { api, ApiError, isRefusal } from "@/api";
import { refresh } from "@/api/queries";
import { sameJson } from "@/json";
import { isOutage, RETRY_MS } from "./autosave";
import { hasUnstoredDrafts, ownDraft, storedDrafts, type StoredDraft } from "./drafts";

export interface UnsentDraft extends StoredDraft {
  /** `waiting` is tried again by itself. The others need a person. */
  reason: "waiting" | "deleted" | "refused";
}

export const useOutbox = create<{ unsent: UnsentDraft[] }>(() => ({ unsent: [] }));

let queue: Promise<unknown> = Promise.resolve();
let timer: number | undefined;
let editing: string | undefined;

async function send({ workflow, document, revision }: StoredDraft): Promise<void> {
  try {
    await api.saveWorkflow(workflow, document, revision);
  } catch (error) {
    const isThereAlready =
      isRefusal(error, "stale-revision") &&
      sameJson((await api.workflow(workflow)).document, document);
    if (!isThereAlready) throw error;
  }
  refresh("workflows");
}

async function sendAll(): Promise<void> {
  clearTimeout(timer);
  const unsent: UnsentDraft[] = [];
  const ownFirst = storedDrafts().sort((a, b) => Number(b.isOwn) - Number(a.isOwn));
  for (const draft of ownFirst) {
    if (draft.isOwn && draft.workflow === editing) continue;
    // This tab's edits go first, so that the conflict isn't in the tab that the user is looking at.
    if (!draft.isOwn && ownDraft(draft.workflow)?.revision === draft.revision) {
      unsent.push({ ...draft, reason: "waiting" });
      continue;
    }
    try {
      await send(draft);
      draft.forget();
    } catch (error) {
      const isDeleted = error instanceof ApiError && error.status === 404;
      const reason = isOutage(error) ? "waiting" : isDeleted ? "deleted" : "refused";
      unsent.push({ ...draft, reason });
    }
  }
  // Meanwhile, a draft's own tab may have saved it.
  const stored = storedDrafts();
  const isLeft = (draft: StoredDraft) =>
    stored.some(({ key, revision }) => key === draft.key && revision === draft.revision);
  useOutbox.setState({ unsent: unsent.filter(isLeft) });
  if (unsent.some(({ reason }) => reason === "waiting"))
    timer = window.setTimeout(() => void sendDrafts(), RETRY_MS);
}

/** Resolves when every draft has been tried. */
export function sendDrafts(): Promise<void> {
  const done = queue.then(sendAll);
  queue = done.catch(() => undefined);
  return done;
}

/** An editor saves this tab's draft of its workflow, until its last save is given to the result. */
export function leaveToEditor(workflow: string): (lastSave: Promise<unknown>) => void {
  editing = workflow;
  useOutbox.setState(({ unsent }) => ({
    unsent: unsent.filter((draft) => !draft.isOwn || draft.workflow !== workflow),
  }));
  return (lastSave) => {
    editing = undefined;
    queue = Promise.allSettled([queue, lastSave]);
    void sendDrafts();
  };
}

export function discardUnsent(draft: StoredDraft): void {
  draft.forget();
  useOutbox.setState(({ unsent }) => ({ unsent: unsent.filter(({ key }) => key !== draft.key) }));
}

/** Call this before anything that uses the server's copy of a workflow. */
export async function requireSaved(workflow: string): Promise<void> {
  await sendDrafts();
  if (useOutbox.getState().unsent.some((draft) => draft.workflow === workflow))
    throw new Error(t`This browser holds edits to this workflow that aren’t saved. Open it first.`);
}

/** Returns the function that stops it. */
export function startOutbox(): () => void {
  const listening = new AbortController();
  const { signal } = listening;
  addEventListener("beforeunload", (event) => hasUnstoredDrafts() && event.preventDefault(), {
    signal,
  });
  // Another tab may have been closed with unsent edits, or may have settled them.
  addEventListener("focus", () => void sendDrafts(), { signal });
  void sendDrafts();
  return () => listening.abort();
}
