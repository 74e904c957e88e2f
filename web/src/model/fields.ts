/** State fields in plain words, and the rules for which settings suit which type. */
import { isRecord, type FieldDefinition, type FieldType, type ReducerName } from "./document";

export const TYPE_NAMES: Record<FieldType, string> = {
  string: "Text",
  integer: "Whole number",
  number: "Number",
  boolean: "Yes or no",
  list: "List",
  object: "Object",
  messages: "Messages",
  any: "Anything",
};

export const FIELD_TYPES = Object.keys(TYPE_NAMES) as FieldType[];

export type ReducerChoice = ReducerName | "expression";

const NUMERIC = {
  add: "Add to it",
  multiply: "Multiply it",
  max: "Keep the larger",
  min: "Keep the smaller",
};

const REDUCERS: Record<FieldType, Partial<Record<ReducerChoice, string>>> = {
  string: { add: "Append the text" },
  integer: NUMERIC,
  number: NUMERIC,
  boolean: {},
  list: { add: "Append the items" },
  object: { merge: "Merge the keys" },
  messages: { messages: "Add to the conversation" },
  any: {},
};

export function defaultReducer(type: FieldType): ReducerName {
  return type === "messages" ? "messages" : "replace";
}

export function reducerChoices(type: FieldType): { value: ReducerChoice; label: string }[] {
  const labels = { replace: "Replace it", ...REDUCERS[type], expression: "Use an expression" };
  return Object.entries(labels).map(([value, label]) => ({ value: value as ReducerChoice, label }));
}

export function reducerOf({ type, reducer }: FieldDefinition): ReducerChoice {
  return isRecord(reducer) ? "expression" : (reducer ?? defaultReducer(type));
}

export const holdsItems = (type: FieldType): boolean => type === "list" || type === "messages";

/** The field as another type, less the settings that only made sense for the old one. */
export function withType(field: FieldDefinition, type: FieldType): FieldDefinition {
  const { reducer, keep_last, default: value, schema, ...rest } = field;
  const keepsReducer = reducerChoices(type).some((choice) => choice.value === reducerOf(field));
  const widens = type === "any" || (field.type === "integer" && type === "number");
  return {
    ...rest,
    type,
    ...(reducer !== undefined && keepsReducer && { reducer }),
    ...(keep_last !== undefined && holdsItems(type) && { keep_last }),
    ...(value !== undefined && widens && { default: value }),
    ...(schema !== undefined && type === "any" && { schema }),
  };
}

/** The keys that a field's schema gives its value, for completion. */
export function keysOf({ schema }: FieldDefinition): string[] {
  return isRecord(schema?.properties) ? Object.keys(schema.properties) : [];
}

/** Renames a key in its place, so that the file keeps its order. */
export function renameKey<T>(map: Record<string, T>, old: string, name: string): Record<string, T> {
  return Object.fromEntries(
    Object.entries(map).map(([key, value]) => [key === old ? name : key, value]),
  );
}

export const TYPE_OPTIONS = FIELD_TYPES.map((value) => ({ value, label: TYPE_NAMES[value] }));

const REDUCER_TAGS: Partial<Record<ReducerChoice, string>> = {
  add: "adds up",
  multiply: "multiplies",
  max: "largest",
  min: "smallest",
  merge: "merges",
  expression: "custom",
};

/** A word for a reducer that isn't the obvious one. */
export const reducerTag = (reducer: ReducerChoice): string | undefined => REDUCER_TAGS[reducer];
