/** The open workflow's draft, with its undo history and whether it is saved. */
import { create } from "zustand";
import { api } from "@/api";
import type { Workflow } from "@/api/types";
import { sameJson } from "@/json";
import type { WorkflowDocument } from "@/model/document";
import * as History from "@/model/history";
import { Autosave, type SaveState } from "./autosave";
import { copyWorkflow } from "./copyWorkflow";
import { dropDraft, hasUnstoredDrafts, ownDraft, type Draft } from "./drafts";
import { leaveToEditor } from "./outbox";

interface DocumentState {
  id: string | null;
  document: WorkflowDocument | null;
  history: History.History<WorkflowDocument> | null;
  save: SaveState;
  /** The last document that came from a save elsewhere, and whether edits from here were merged in. */
  received: { document: WorkflowDocument; isMerged: boolean } | null;
}

const CLOSED: DocumentState = {
  id: null,
  document: null,
  history: null,
  save: { status: "saved" },
  received: null,
};

export const useDocument = create<DocumentState>(() => CLOSED);

let autosave: Autosave | undefined;
let returnToOutbox: ReturnType<typeof leaveToEditor> | undefined;

function show(history: History.History<WorkflowDocument>): void {
  useDocument.setState({ history, document: history.present });
}

function receive(theirs: WorkflowDocument, document: WorkflowDocument): void {
  // Undoing past someone else's save would overwrite it, so the history starts again there.
  const history = History.record(History.startHistory(theirs), document);
  useDocument.setState({
    history,
    document,
    received: { document, isMerged: document !== theirs },
  });
}

/** Whether the draft is as a save elsewhere left it. */
export function isJustReceived(): boolean {
  const { document, received } = useDocument.getState();
  return document === received?.document;
}

export function openDocument(workflow: Workflow): void {
  closeDocument();
  returnToOutbox = leaveToEditor(workflow.id);
  autosave = new Autosave(workflow, {
    onState: (save) => useDocument.setState({ save }),
    onNewer: receive,
  });
  useDocument.setState({ id: workflow.id });
  const history = History.startHistory(workflow.document);
  const draft = ownDraft(workflow.id);
  if (draft && !sameJson(draft.document, workflow.document)) {
    show(History.record(history, draft.document));
    autosave.change(draft.document, draft.revision);
  } else {
    dropDraft(workflow.id);
    show(history);
  }
}

export function closeDocument(): void {
  if (autosave) returnToOutbox?.(autosave.close());
  autosave = undefined;
  useDocument.setState(CLOSED);
}

function step(move: (history: History.History<WorkflowDocument>) => typeof history): void {
  const { history } = useDocument.getState();
  const next = history && move(history);
  if (!next || next === history) return;
  show(next);
  autosave?.change(next.present);
}

/** Makes `document` the draft, as one undo step or as part of the step `group`. */
export function commit(document: WorkflowDocument, group?: string): void {
  step((history) => History.record(history, document, group, performance.now()));
}

/** Applies edits that began at an earlier revision. If a newer one exists, the save is a conflict. */
export function adoptDraft({ document, revision }: Draft): void {
  commit(document);
  autosave?.change(document, revision);
  void autosave?.flush();
}

export const undo = (): void => step(History.undo);
export const redo = (): void => step(History.redo);

/** Saves now. True if the server then has the draft. */
export async function flushSave(): Promise<boolean> {
  return (await autosave?.flush()) ?? false;
}

export const pullNewer = (announced?: number): void => autosave?.pull(announced);

/** False if closing the page would lose edits. */
export function keepLocally(): boolean {
  autosave?.keepLocally();
  return !hasUnstoredDrafts();
}

export async function settleConflict(keep: "mine" | "theirs"): Promise<void> {
  const { id, save } = useDocument.getState();
  if (save.status !== "conflict" || !id) return;
  // The other version may have been saved again since the conflict was found.
  const theirs = keep === "theirs" ? await api.workflow(id) : save.theirs;
  const now = useDocument.getState();
  if (now.save !== save || !now.document) return;
  const kept = keep === "mine" ? now.document : theirs.document;
  commit(kept);
  await autosave?.rebase(theirs, kept);
}

/** Saves the draft as a new workflow, and leaves the open one as the server has it. */
export async function saveAsCopy(): Promise<Workflow> {
  const { id, document } = useDocument.getState();
  const saving = autosave;
  const copy = await copyWorkflow(id!, document!);
  saving?.discard();
  return copy;
}
