import { sameJson, shareUnchanged } from "@/json";
import { api, ApiError, isRefusal } from "@/api";
import { refresh } from "@/api/queries";
import type { Workflow } from "@/api/types";
import type { WorkflowDocument } from "@/model/document";
import { mergeDocuments } from "@/model/merge";
import { sameValue } from "@/model/values";
import { dropDraft, keepDraft } from "./drafts";

export type SaveState =
  | { status: "saved" | "saving" | "offline" | "deleted" }
  | { status: "refused"; message: string }
  /** Someone else changed the same thing first. Nothing is sent until the user has chosen. */
  | { status: "conflict"; theirs: Workflow };

interface Listener {
  onState: (state: SaveState) => void;
  /** A newer version was saved elsewhere. `merged` is that one, with any unsaved edits. */
  onNewer: (theirs: WorkflowDocument, merged: WorkflowDocument) => void;
}

const PAUSE_MS = 500;
export const RETRY_MS = 2000;

/** Whether the same request may work later. */
export const isOutage = (error: unknown): boolean =>
  !(error instanceof ApiError) || error.status < 400 || error.status >= 500;

/** Keeps one workflow saved, a request at a time and always against the revision last seen. */
export class Autosave {
  private readonly id: string;
  private revision: number;
  private saved: WorkflowDocument;
  /** False if the edits began from an earlier revision than `saved`. They can't be merged then. */
  private isBasedOnSaved = true;
  private current: WorkflowDocument;
  private state: SaveState = { status: "saved" };
  /** Documents that the server may have: sent with no response, or stored for any tab to send. */
  private unconfirmed = new Set<WorkflowDocument>();
  private queue: Promise<unknown> = Promise.resolve();
  private timer?: number;
  private isOpen = true;

  constructor(
    workflow: Workflow,
    private readonly listener: Listener,
  ) {
    this.id = workflow.id;
    this.revision = workflow.revision;
    this.saved = this.current = workflow.document;
  }

  /** `revision` is for edits that began from an earlier one, as a restored draft did. */
  change(document: WorkflowDocument, revision = this.revision): void {
    this.current = document;
    this.isBasedOnSaved &&= revision === this.revision;
    this.revision = revision;
    if (this.state.status === "saved" || this.state.status === "refused")
      this.report({ status: "saving" });
    this.flushIn(PAUSE_MS);
  }

  /** Saves now. Resolves to true if the server then has every edit. */
  flush(): Promise<boolean> {
    clearTimeout(this.timer);
    this.keepLocally();
    return this.enqueue(async () => {
      if (this.state.status === "conflict") return false;
      try {
        while (this.current !== this.saved) if (!(await this.send(this.current))) return false;
      } catch (error) {
        this.fail(error);
        return false;
      }
      this.keepLocally();
      if (this.state.status === "offline") this.pull();
      this.report({ status: "saved" });
      return true;
    });
  }

  /** Stores unsaved edits in the browser. */
  keepLocally(): void {
    if (this.current === this.saved) return dropDraft(this.id);
    this.unconfirmed.add(this.current);
    keepDraft(this.id, { revision: this.revision, document: this.current });
  }

  /** Loads what was saved elsewhere. `announced` is the server's revision, if that is known. */
  pull(announced?: number): void {
    void this.enqueue(async () => {
      if (announced === this.revision || this.state.status === "conflict") return;
      const latest = await api.workflow(this.id).catch(() => undefined);
      if (!this.isOpen || !latest || latest.revision === this.revision) return;
      if (this.catchUp(latest) && this.current !== this.saved) this.change(this.current);
    });
  }

  /** Ends a conflict: saves `document` on top of the revision that was saved elsewhere. */
  rebase(theirs: Workflow, document: WorkflowDocument): Promise<boolean> {
    this.confirm(theirs.revision, theirs.document);
    this.report({ status: "saving" });
    this.change(document);
    return this.flush();
  }

  discard(): void {
    this.current = this.saved;
    this.keepLocally();
  }

  /** Resolves after one last try to save. */
  async close(): Promise<void> {
    this.isOpen = false;
    await this.flush();
  }

  private async send(document: WorkflowDocument): Promise<boolean> {
    this.unconfirmed.add(document);
    try {
      this.confirm((await api.saveWorkflow(this.id, document, this.revision)).revision, document);
      refresh("workflows");
      return true;
    } catch (error) {
      if (!isRefusal(error, "stale-revision")) throw error;
      return this.catchUp(await api.workflow(this.id));
    }
  }

  /** Moves the unsaved edits onto the server's revision, or reports a conflict and returns false. */
  private catchUp(latest: Workflow): boolean {
    const { revision, document } = latest;
    const ours = [...this.unconfirmed].find((sent) => sameJson(sent, document));
    if (ours) {
      this.confirm(revision, ours);
      return true;
    }
    const theirs = shareUnchanged(this.saved, document) as WorkflowDocument;
    const merged = this.mergedWith(theirs, revision);
    if (!merged) {
      this.report({ status: "conflict", theirs: latest });
      return false;
    }
    const isNews = merged !== this.current;
    this.current = merged;
    this.confirm(revision, theirs);
    if (this.isOpen && isNews) this.listener.onNewer(theirs, merged);
    return true;
  }

  private mergedWith(theirs: WorkflowDocument, revision: number): WorkflowDocument | null {
    const { saved, current } = this;
    if (current !== saved && !this.isBasedOnSaved) return null;
    const merged = mergeDocuments(saved, current, theirs);
    // Theirs may build on an unconfirmed save. It then has edits that were taken back here since.
    const possibleBases = revision > this.revision + 1 ? [...this.unconfirmed] : [];
    const losesEdits = (base: WorkflowDocument) =>
      merged && !sameValue(mergeDocuments(base, current, merged), merged);
    return possibleBases.some(losesEdits) ? null : merged;
  }

  /** Notes what the server has. Later edits are stored again, now as edits of that revision. */
  private confirm(revision: number, document: WorkflowDocument): void {
    this.revision = revision;
    this.saved = document;
    this.isBasedOnSaved = true;
    this.unconfirmed.clear();
    this.keepLocally();
  }

  private fail(error: unknown): void {
    if (!isOutage(error)) {
      const { status, message } = error as ApiError;
      return this.report(status === 404 ? { status: "deleted" } : { status: "refused", message });
    }
    this.report({ status: "offline" });
    this.flushIn(RETRY_MS);
  }

  private flushIn(delay: number): void {
    clearTimeout(this.timer);
    if (this.isOpen) this.timer = window.setTimeout(() => void this.flush(), delay);
  }

  private enqueue<T>(task: () => Promise<T>): Promise<T> {
    const result = this.queue.then(task);
    this.queue = result.catch(() => undefined);
    return result;
  }

  private report(state: SaveState): void {
    this.state = state;
    if (this.isOpen) this.listener.onState(state);
  }
}
