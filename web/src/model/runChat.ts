import type { Json, WorkflowDocument } from "./document";
import { filesOf, type StoredFile } from "./files";
import { readMarks } from "./marks";
import { inputNames } from "./runDocument";
import { isObject, plainText } from "./values";

export interface ChatMessage {
  role: string;
  text: string;
  attachments?: StoredFile[];
  id?: string;
  /** The tool that a result came from. */
  name?: string;
  /** A result that only the run's log has, because its step didn't finish. */
  unsaved?: boolean;
}

/** The field that a chat sends to: the first messages field that a run accepts. */
export function chatField(document: WorkflowDocument | null): string | null {
  return (
    (document &&
      inputNames(document).find((name) => document.state?.[name]?.type === "messages")) ??
    null
  );
}

/** Whether a thread belongs to a caller. The team can read such a thread, but can't add to it. */
export function isCallers({ thread_owner }: { thread_owner: string }): boolean {
  return thread_owner !== "" && thread_owner !== "shared";
}

/** A program's `RemoveMessage` takes out the message with its id, or all of them. */
const REMOVAL = "remove";
const REMOVE_ALL = "__remove_all__";

/** A program's message may be a list of blocks, of which some are text. */
function textOf(content: Json): string {
  const blocks = Array.isArray(content) ? content : [content];
  const texts = blocks
    .map((block) => (isObject(block) ? block.text : block))
    .filter((text) => typeof text === "string");
  return texts.length > 0 ? texts.join("") : plainText(content);
}

/** Reads a messages field, or a write to one: a message or a list, where bare text is the user's. */
export function toMessages(value: Json | undefined): ChatMessage[] {
  return [value ?? []].flat().map((message) =>
    isObject(message)
      ? {
          role: readMarks(message)?.type.endsWith(":RemoveMessage")
            ? REMOVAL
            : plainText(message.role),
          text: textOf(message.content ?? ""),
          attachments: message.attachments ? filesOf(message.attachments) : undefined,
          id: typeof message.id === "string" ? message.id : undefined,
          name: typeof message.name === "string" ? message.name : undefined,
        }
      : { role: "user", text: plainText(message) },
  );
}

/** Appends messages; one with a known id replaces that message in place. */
export function mergeMessages(
  known: readonly ChatMessage[],
  added: readonly ChatMessage[],
): ChatMessage[] {
  const merged = [...known];
  for (const message of added) {
    const index = message.id ? merged.findIndex(({ id }) => id === message.id) : -1;
    if (message.role !== REMOVAL) merged[index < 0 ? merged.length : index] = message;
    else if (message.id === REMOVE_ALL) merged.length = 0;
    else if (index >= 0) merged.splice(index, 1);
  }
  return merged;
}
