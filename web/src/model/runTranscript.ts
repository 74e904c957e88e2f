/** A conversation as a run's log tells it. The log knows more than the state when a step fails. */
import type { WorkflowDocument, WorkflowNode } from "./document";
import { runsProgram } from "./programs";
import { messagesSoFar } from "./runCalls";
import { mergeMessages, toMessages, type ChatMessage } from "./runChat";
import { runNode, stateScope } from "./runDocument";
import { fieldHistory } from "./runHistory";
import type { RunLog } from "./runLog";
import { scopeOf } from "./runPaths";
import { isOpen } from "./runVisit";

/** A tool's result that never reached the state, and the id of the saved message before it. */
export interface UnsavedResult {
  after: string | undefined;
  message: ChatMessage;
}

/** `start`, then the run's writes to the field, and what its unfinished replies got to. */
export function loggedMessages(
  log: RunLog,
  document: WorkflowDocument,
  field: string,
  start: ChatMessage[],
): ChatMessage[] {
  const writes = fieldHistory(log, document, "", field).map(({ seq, value, skipsReducer }) => ({
    seq,
    skipsReducer,
    added: toMessages(value),
  }));
  const isProgramKey = document.state?.[field]?.program_key !== undefined;
  const mayReplyThere = (node: WorkflowNode | undefined) =>
    node?.config?.output === field || (isProgramKey && runsProgram(node));
  const unfinished = [...log.visits.values()]
    .filter(
      ({ node, status }) =>
        status !== "done" &&
        mayReplyThere(runNode(document, node)) &&
        stateScope(document, scopeOf(node)) === "",
    )
    .map((visit) => ({
      seq: visit.endSeq ?? Number.MAX_SAFE_INTEGER,
      skipsReducer: false,
      added: messagesSoFar(visit).filter(({ role }) => isOpen(visit) || role === "tool"),
    }));
  return [...unfinished, ...writes]
    .sort((a, b) => a.seq - b.seq)
    .reduce(
      (known, { added, skipsReducer }) => mergeMessages(skipsReducer ? [] : known, added),
      start,
    );
}

export function unsavedResults(
  logged: readonly ChatMessage[],
  saved: readonly ChatMessage[],
): UnsavedResult[] {
  const savedIds = new Set(saved.map(({ id }) => id));
  const results: UnsavedResult[] = [];
  let after: string | undefined;
  for (const message of logged) {
    if (message.id && savedIds.has(message.id)) after = message.id;
    else if (message.role === "tool")
      results.push({ after, message: { ...message, unsaved: true } });
  }
  return results;
}

/** Puts each result back where it was. It is left out if the message before it is. */
export function withUnsaved(
  messages: readonly ChatMessage[],
  results: readonly UnsavedResult[],
): ChatMessage[] {
  const following = (id: string | undefined) =>
    results.filter(({ after }) => after === id).map(({ message }) => message);
  return [
    ...following(undefined),
    ...messages.flatMap((message) => [message, ...(message.id ? following(message.id) : [])]),
  ];
}
