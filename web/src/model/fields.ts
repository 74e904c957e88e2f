/** State fields in plain words, and the rules for which settings suit which type. */
import type { MessageDescriptor } from "@lingui/core";
import { msg, t } from "@lingui/core/macro";
import { isRecord, type FieldDefinition, type FieldType, type ReducerName } from "./document";
import { FILE_KEYS } from "./files";

const TYPE_NAMES: Record<FieldType, MessageDescriptor> = {
  string: msg`Text`,
  integer: msg`Whole number`,
  number: msg`Number`,
  boolean: msg`Yes or no`,
  list: msg`List`,
  object: msg`Object`,
  messages: msg`Messages`,
  file: msg`File`,
  files: msg`Files`,
  any: msg`Anything`,
};

export const typeName = (type: FieldType): string => t(TYPE_NAMES[type]);

export const FIELD_TYPES = Object.keys(TYPE_NAMES) as FieldType[];

export type ReducerChoice = ReducerName | "expression";

const NUMERIC = {
  add: msg`Add to it`,
  multiply: msg`Multiply it`,
  max: msg`Keep the larger`,
  min: msg`Keep the smaller`,
};

const REDUCERS: Record<FieldType, Partial<Record<ReducerChoice, MessageDescriptor>>> = {
  string: { add: msg`Append the text` },
  integer: NUMERIC,
  number: NUMERIC,
  boolean: {},
  list: { add: msg`Append the items` },
  object: { merge: msg`Merge the keys` },
  messages: { messages: msg`Add to the conversation` },
  file: {},
  files: { add: msg`Append the files` },
  any: {},
};

export function defaultReducer(type: FieldType): ReducerName {
  return type === "messages" ? "messages" : "replace";
}

export function reducerChoices(type: FieldType): { value: ReducerChoice; label: string }[] {
  const labels = {
    replace: msg`Replace it`,
    ...REDUCERS[type],
    expression: msg`Use an expression`,
  };
  return Object.entries(labels).map(([value, label]) => ({
    value: value as ReducerChoice,
    label: t(label),
  }));
}

export function reducerOf({ type, reducer }: FieldDefinition): ReducerChoice | "program" {
  if (!isRecord(reducer)) return reducer ?? defaultReducer(type);
  return "program" in reducer ? "program" : "expression";
}

export const holdsItems = (type: FieldType): boolean =>
  ["list", "messages", "files"].includes(type);

export const holdsFiles = (type: FieldType): boolean => type === "file" || type === "files";

/** The keys that a field's value has, or each of its files, for completion. */
export function keysOf({ type, schema }: FieldDefinition): string[] {
  if (holdsFiles(type)) return FILE_KEYS;
  return isRecord(schema?.properties) ? Object.keys(schema.properties) : [];
}

export const typeOptions = () => FIELD_TYPES.map((value) => ({ value, label: typeName(value) }));

const REDUCER_TAGS: Partial<Record<ReducerChoice | "program", MessageDescriptor>> = {
  add: msg`adds up`,
  multiply: msg`multiplies`,
  max: msg`largest`,
  min: msg`smallest`,
  merge: msg`merges`,
  expression: msg`custom`,
  program: msg`program’s reducer`,
};

/** A short label for a reducer. The default reducers have none. */
export function reducerTag(reducer: ReducerChoice | "program"): string | undefined {
  const tag = REDUCER_TAGS[reducer];
  return tag && t(tag);
}
