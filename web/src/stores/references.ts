/** Documents that the canvas shows but doesn't edit: a run's own, and saved workflows. */
import { create } from "zustand";
import { api } from "@/api";
import type { WorkflowDocument } from "@/model/document";
import type { Outlines } from "./check";

interface References {
  /** Null for one that can't be had. */
  saved: ReadonlyMap<string, WorkflowDocument | null>;
  outlines: ReadonlyMap<WorkflowDocument, Outlines>;
}

const NONE: References = { saved: new Map(), outlines: new Map() };

export const useReferences = create<References>(() => NONE);

const asked = new Set<string | WorkflowDocument>();

export function forgetReferences(): void {
  asked.clear();
  useReferences.setState(NONE);
}

/** Undefined until it has been fetched, which the first call starts. */
export function savedWorkflow(id: string): WorkflowDocument | null | undefined {
  if (!asked.has(id)) {
    asked.add(id);
    void api
      .workflow(id)
      .then(
        ({ document }) => document,
        () => null,
      )
      .then((document) =>
        useReferences.setState(({ saved }) => ({ saved: new Map(saved).set(id, document) })),
      );
  }
  return useReferences.getState().saved.get(id);
}

/** Undefined until the document has been checked, which the first call starts. */
export function outlinesOf(document: WorkflowDocument): Outlines | undefined {
  if (!asked.has(document)) {
    asked.add(document);
    void api
      .check({ document })
      .then(
        ({ nodes }) => new Map(Object.entries(nodes)),
        () => new Map(),
      )
      .then((found: Outlines) =>
        useReferences.setState(({ outlines }) => ({
          outlines: new Map(outlines).set(document, found),
        })),
      );
  }
  return useReferences.getState().outlines.get(document);
}
