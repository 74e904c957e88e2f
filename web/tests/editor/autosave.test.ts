/** Saves whose response is lost. The server here is a stand-in that checks revisions as the real one does. */
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { Workflow } from "@/api/types";
import { emptyDocument, type WorkflowDocument } from "@/model/document";
import { Autosave, type SaveState } from "@/stores/autosave";

const server = vi.hoisted(() => ({ workflow: {} as Workflow, losesResponses: false }));

function store(document: WorkflowDocument): Workflow {
  server.workflow = { ...server.workflow, document, revision: server.workflow.revision + 1 };
  return server.workflow;
}

vi.mock("@/stores/drafts", () => ({ keepDraft: vi.fn(), dropDraft: vi.fn() }));
vi.mock("@/api/queries", () => ({ refresh: vi.fn() }));
vi.mock("@/api", async () => {
  const errors = await import("@/api/errors");
  const saveWorkflow = async (_: string, document: WorkflowDocument, revision: number) => {
    await Promise.resolve();
    if (revision !== server.workflow.revision)
      throw new errors.ApiError(409, { code: "stale-revision", message: "Stale" });
    const saved = store(document);
    if (server.losesResponses) throw new TypeError("Failed to fetch");
    return saved;
  };
  return { ...errors, api: { saveWorkflow, workflow: () => Promise.resolve(server.workflow) } };
});

const base = emptyDocument("Base");
let autosave: Autosave;
let status: SaveState["status"];

beforeEach(async () => {
  vi.useFakeTimers();
  vi.stubGlobal("window", globalThis);
  server.workflow = { id: "w", revision: 1, document: base } as Workflow;
  autosave = new Autosave(server.workflow, {
    onState: (state) => (status = state.status),
    onNewer: vi.fn(),
  });
  server.losesResponses = true;
  autosave.change({ ...base, name: "Mistake" });
  await autosave.flush();
  server.losesResponses = false;
});
afterEach(() => void vi.useRealTimers());

test("saves the undo of an edit that the server got", async () => {
  autosave.change(base);
  await vi.runAllTimersAsync();
  expect([status, server.workflow.document]).toEqual(["saved", base]);
});

test("asks if another save builds on the edit that was taken back", async () => {
  store({ ...server.workflow.document, description: "Theirs" });
  autosave.change({ ...base, max_steps: 5 });
  await vi.runAllTimersAsync();
  expect(status).toBe("conflict");
});

test("merges if another save builds on an edit that still stands", async () => {
  const theirs = store({ ...server.workflow.document, description: "Theirs" }).document;
  autosave.change({ ...base, name: "Mistake", max_steps: 5 });
  await vi.runAllTimersAsync();
  expect([status, server.workflow.document]).toEqual(["saved", { ...theirs, max_steps: 5 }]);
});
