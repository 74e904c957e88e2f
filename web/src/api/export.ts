import type { WorkflowDocument } from "@/model/document";
import { client, unwrap } from "./client";
import type { components } from "./schema";

export type ExportForm = components["schemas"]["ExportRequest"]["as"];

export function exportDraft(document: WorkflowDocument, workflow: string | null, form: ExportForm) {
  return unwrap(client.POST("/api/export", { body: { document, workflow, as: form } }));
}
