/** Edits that the server doesn't have yet, kept in the browser. Each tab has a draft of its own. */
import type { WorkflowDocument } from "@/model/document";

export interface Draft {
  /** The saved revision that the edits started from. */
  revision: number;
  document: WorkflowDocument;
}

const TAB_KEY = "graphwright.tab";
const prefixOf = (workflow: string) => `graphwright.draft.${workflow}.`;

function ownKey(workflow: string): string {
  const tab = sessionStorage.getItem(TAB_KEY) ?? Math.random().toString(36).slice(2);
  sessionStorage.setItem(TAB_KEY, tab);
  return prefixOf(workflow) + tab;
}

/** False if the browser has no room for it. */
export function keepDraft(workflow: string, draft: Draft): boolean {
  try {
    localStorage.setItem(ownKey(workflow), JSON.stringify(draft));
    return true;
  } catch {
    return false;
  }
}

export function dropDraft(workflow: string): void {
  localStorage.removeItem(ownKey(workflow));
}

/** This tab's draft, or else one that another tab left behind, which becomes this tab's. */
export function claimDraft(workflow: string): Draft | undefined {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefixOf(workflow)));
  const key = keys.find((other) => other === ownKey(workflow)) ?? keys[0];
  if (key === undefined) return undefined;
  const draft = JSON.parse(localStorage.getItem(key) ?? "") as Draft;
  localStorage.removeItem(key);
  keepDraft(workflow, draft);
  return draft;
}
