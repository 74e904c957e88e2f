/** A LangGraph program's Python values are held as JSON that is marked with their type. See `core/marks.py`. */
import { isRecord, objectFrom, withKey } from "@/json";
import type { Json, JsonObject } from "./document";

const TYPE = "__type__";
const VALUE = "__value__";
const UNSET = "__unset__";
const MARKS = new Set([
  TYPE,
  VALUE,
  UNSET,
  "__keys__",
  "__factory__",
  "__private__",
  "__maxlen__",
  "__zone__",
]);

export interface Marked {
  /** With its module, unless it is one of Python's own. */
  type: string;
  /** An object's fields, or what stands for a set, a date or the like. */
  content: Json;
  /** The same type with other content. */
  holding: (content: Json) => JsonObject;
}

export function readMarks(value: Json | undefined): Marked | undefined {
  if (!isRecord(value) || typeof value[TYPE] !== "string") return undefined;
  const [type, entries] = [value[TYPE], Object.entries(value)];
  const fields = objectFrom(entries.filter(([key]) => !MARKS.has(key)));
  if (value[VALUE] === undefined) {
    const marks = objectFrom(entries.filter(([key]) => MARKS.has(key)));
    return { type, content: fields, holding: (next) => withFields(marks, fields, next) };
  }
  // No program makes this, and showing only its value would hide the rest.
  if (Object.keys(fields).length > 0) return undefined;
  return { type, content: value[VALUE], holding: (next) => withKey(value, VALUE, next) };
}

/** Pydantic leaves a field that nobody set out of some dumps, so an edited one must count as set. */
function withFields(marks: JsonObject, before: JsonObject, content: Json): JsonObject {
  const after = isRecord(content) ? content : {};
  const unset = Array.isArray(marks[UNSET])
    ? marks[UNSET].filter((name) => typeof name === "string" && before[name] === after[name])
    : undefined;
  return objectFrom([...Object.entries(withKey(marks, UNSET, unset)), ...Object.entries(after)]);
}

/** Plain JSON, as a run's output has it. */
export function unmarked(value: Json): Json {
  const content = readMarks(value)?.content ?? value;
  if (Array.isArray(content)) return content.map(unmarked);
  if (!isRecord(content)) return content;
  return objectFrom(Object.entries(content).map(([key, item]) => [key, unmarked(item)]));
}
