/** What an input form starts with. A form sends exactly the values that it holds. */
import { t } from "@lingui/core/macro";
import { isRecord, parseJson } from "@/json";
import type { FieldDefinition, Json, JsonObject, WorkflowDocument } from "./document";
import { reducerOf } from "./fields";
import { isRequired } from "./runDocument";
import { blankValue, emptyValue, own } from "./values";

/** A new thread, a thread that the user named, or the next message of a chat. */
export type Thread = "new" | "named" | { previousInput: JsonObject };

/** Whether, on a thread that has run before, an input is combined with the old value. */
export const combines = (field: FieldDefinition): boolean =>
  !field.reset && reducerOf(field) !== "replace";

/** The write that leaves a field as it is. None is known for code, so the user must choose. */
function neutralWrite(field: FieldDefinition, last: Json): Json | undefined {
  switch (reducerOf(field)) {
    case "add":
      return typeof last === "string" ? "" : Array.isArray(last) ? [] : 0;
    case "multiply":
      return 1;
    case "merge":
    case "messages":
      return blankValue({ kind: field.type });
    case "expression":
    case "program":
      return undefined;
    default:
      return last;
  }
}

/** A program's input passes through its reducer, so to send the default isn't the same as to send nothing. */
export const shownDefault = (field: FieldDefinition): Json | undefined =>
  reducerOf(field) === "program" ? undefined : field.default;

/** A file field is None while it is empty, but a required one isn't meant to be sent like that. */
export function needsFile(document: WorkflowDocument, name: string): boolean {
  const { type, nullable } = document.state![name]!;
  return type === "file" && !nullable && isRequired(document, name);
}

/** Undefined leaves the input out. */
export function proposedInput(
  document: WorkflowDocument,
  name: string,
  thread: Thread,
): Json | undefined {
  const field = document.state![name]!;
  const required = isRequired(document, name);
  const first = needsFile(document, name)
    ? undefined
    : required
      ? emptyValue(field)
      : shownDefault(field);
  if (thread === "new") return first;
  if (thread === "named") {
    // Without an `input` list, the form also holds the fields that the thread is there to keep.
    return required || field.reset || (document.input && !combines(field)) ? first : undefined;
  }
  // The thread remembers an input, unless it resets it. A required one must be sent all the same.
  if (!required && !field.reset) return undefined;
  const previous = own(thread.previousInput, name);
  const last = previous === undefined ? first : previous;
  return last !== undefined && combines(field) ? neutralWrite(field, last) : last;
}

/** Reads an input that was pasted as JSON. Throws an error whose message is for users. */
export function readInput(text: string, names: readonly string[]): JsonObject {
  const value = parseJson(text);
  if (!isRecord(value)) throw new Error(t`Write a JSON object, with a key for each input.`);
  const unknown = Object.keys(value).find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new Error(
      t`“${unknown}” is not an input. The inputs are: ${{ names: names.join(", ") }}.`,
    );
  return value as JsonObject;
}
