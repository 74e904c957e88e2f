import { isNumber, objectFrom, sameNumber, stringifyJson, type JsonNumber } from "@/json";
import {
  isRecord,
  type FieldDefinition,
  type FieldType,
  type Json,
  type JsonObject,
} from "./document";
import { isFile, isFileList } from "./files";
import { readMarks } from "./marks";

export type Kind = FieldType;

/** What a form needs to know of a value: a field's type and its JSON Schema, in one. */
export interface Shape {
  kind: Kind;
  nullable?: boolean;
  title?: string;
  description?: string;
  default?: Json;
  choices?: Json[];
  minimum?: JsonNumber;
  maximum?: JsonNumber;
  items?: Shape;
  properties?: [name: string, shape: Shape][];
  required?: string[];
  /** The shape of keys that `properties` doesn't name, or false if there may be none. */
  rest?: Shape | false;
}

export const ANY: Shape = { kind: "any" };

export function isObject(value: Json | undefined): value is JsonObject {
  return isRecord(value);
}

/** Reads a key that users chose, which may be `constructor` or the like. */
export function own<T>(record: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

/** Deep equality for data. General-purpose libraries call keys such as `valueOf` as methods. */
export function sameValue(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (isNumber(a) && isNumber(b)) return sameNumber(a, b);
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, index) => sameValue(item, b[index]));
  if (!isRecord(a) || !isRecord(b)) return false;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length && keys.every((key) => sameValue(a[key], own(b, key)))
  );
}

/** The entries of `edited` that differ from `original`. */
export function changedValues(original: JsonObject, edited: JsonObject): JsonObject {
  return objectFrom(
    Object.entries(edited).filter(([name, value]) => !sameValue(own(original, name), value)),
  );
}

const SCHEMA_KINDS: Record<string, Kind> = {
  string: "string",
  integer: "integer",
  number: "number",
  boolean: "boolean",
  array: "list",
  object: "object",
};

const text = (value: Json | undefined) => (typeof value === "string" ? value : undefined);
const number = (value: Json | undefined) => (isNumber(value) ? value : undefined);

/** Pydantic's schemas keep classes in `$defs`, and write an optional value as `anyOf`. */
export function shapeOfSchema(whole: Json | undefined): Shape {
  const definitions = isObject(whole) && isObject(whole.$defs) ? whole.$defs : {};
  const named = new Map<string, Shape>();
  const definition = (name: string): Shape => {
    // A class that holds itself gets a form for its outermost level only.
    if (!named.has(name)) named.set(name, ANY).set(name, shapeOf(own(definitions, name)));
    return named.get(name) ?? ANY;
  };
  const shapeOf = (schema: Json | undefined): Shape => {
    if (!isObject(schema)) return ANY;
    const shape = plainShape(schema, shapeOf);
    const name = text(schema.$ref)?.replace("#/$defs/", "");
    const options = Array.isArray(schema.anyOf) ? schema.anyOf : [];
    const others = options.filter((option) => !(isObject(option) && option.type === "null"));
    if (shape.kind !== "any" || (name === undefined && others.length !== 1)) return shape;
    const meant = name === undefined ? shapeOf(others[0]) : definition(name);
    return {
      ...meant,
      nullable: meant.nullable || others.length < options.length,
      title: shape.title,
      description: shape.description ?? meant.description,
      default: shape.default,
    };
  };
  return shapeOf(whole);
}

function plainShape(schema: JsonObject, shapeOf: (part: Json | undefined) => Shape): Shape {
  const types = [schema.type ?? []].flat();
  const [type, other] = types.filter((name) => name !== "null");
  const implied = schema.properties ? "object" : schema.items ? "list" : "any";
  return {
    kind: other === undefined ? (own(SCHEMA_KINDS, text(type) ?? "") ?? implied) : "any",
    nullable: types.includes("null"),
    title: text(schema.title),
    description: text(schema.description),
    default: schema.default,
    choices: Array.isArray(schema.enum)
      ? schema.enum
      : schema.const === undefined
        ? undefined
        : [schema.const],
    minimum: number(schema.minimum),
    maximum: number(schema.maximum),
    items: schema.items ? shapeOf(schema.items) : undefined,
    properties: isObject(schema.properties)
      ? Object.entries(schema.properties).map(([name, inner]) => [name, shapeOf(inner)])
      : undefined,
    required: Array.isArray(schema.required)
      ? schema.required.flatMap((name) => text(name) ?? [])
      : [],
    rest: schema.additionalProperties === false ? false : shapeOf(schema.additionalProperties),
  };
}

export function shapeOfField(field: FieldDefinition | undefined): Shape {
  if (!field) return ANY;
  const shape = shapeOfSchema(field.schema);
  return {
    ...shape,
    kind: field.type === "any" ? shape.kind : field.type,
    nullable: field.nullable || shape.nullable,
  };
}

export function kindOf(value: Json | undefined): Kind {
  if (isFile(value)) return "file";
  if (Array.isArray(value)) return "list";
  if (value === null || value === undefined) return "any";
  if (isNumber(value)) return "number";
  return typeof value as "string" | "boolean" | "object";
}

/** Whether the control for this shape can show the value. Each one can show None and no value. */
export function canShow({ kind }: Shape, value: Json | undefined): boolean {
  if (kind === "files" && Array.isArray(value)) return value.length === 0 || isFileList(value);
  const shown = kind === "integer" ? "number" : kind === "messages" ? "list" : kind;
  return kindOf(value) === "any" || kindOf(value) === shown;
}

/** What a new value of this shape starts as. */
export function blankValue(shape: Shape): Json {
  if (shape.default !== undefined) return shape.default;
  if (shape.nullable) return null;
  if (shape.choices) return shape.choices[0] ?? null;
  switch (shape.kind) {
    case "string":
      return "";
    case "integer":
    case "number":
      return shape.minimum ?? 0;
    case "boolean":
      return false;
    case "list":
    case "messages":
    case "files":
      return [];
    case "object":
      return objectFrom(
        (shape.properties ?? [])
          .filter(([name, inner]) => shape.required?.includes(name) || inner.default !== undefined)
          .map(([name, inner]) => [name, blankValue(inner)]),
      );
    case "file":
    case "any":
      return null;
  }
}

export function emptyValue(field: FieldDefinition): Json {
  return blankValue(shapeOfField(field));
}

const MAX_COLUMNS = 7;

const fitsCell = (shape: Shape) =>
  Boolean(shape.choices) || ["string", "integer", "number", "boolean", "file"].includes(shape.kind);

/** The shape of a table's row, from the schema or else from the rows; null if they don't fit a table. */
export function rowShape(list: Shape, rows: readonly Json[]): Shape | null {
  if (!rows.every(isObject) || rows.some(readMarks) || rows.some(isFile)) return null;
  const declared = new Map(list.items?.properties);
  const columns = new Map(declared);
  for (const [name, value] of rows.flatMap((row) => Object.entries(row))) {
    if (declared.has(name)) continue;
    const seen = columns.get(name)?.kind ?? "any";
    if (value !== null && seen !== "any" && seen !== kindOf(value)) return null;
    if (seen === "any") columns.set(name, { kind: kindOf(value) });
  }
  if (columns.size === 0 || columns.size > MAX_COLUMNS || ![...columns.values()].every(fitsCell))
    return null;
  const inEveryRow = [...columns.keys()].filter((name) =>
    rows.every((row) => (own(row, name) ?? null) !== null),
  );
  return {
    kind: "object",
    properties: [...columns],
    required: declared.size > 0 ? list.items?.required : inEveryRow,
  };
}

/** A value on one line, as plain text. */
export function plainText(value: Json | undefined): string {
  if (value === undefined) return "";
  return typeof value === "string" ? value : stringifyJson(value);
}
