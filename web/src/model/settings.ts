/** The JSON Schema of a node's settings, as the server gives it: no `$ref` and no null unions. */
import { isRecord, type FieldType } from "./document";
import type { SettingPath } from "./edits";

export type Role =
  | "expression"
  | "template"
  | "code"
  | "field"
  | "port"
  | "connection"
  | "knowledge"
  | "model"
  | "json-schema"
  | "json"
  | "graph"
  | "workflow"
  | "function"
  | "parameter"
  | "program"
  | "mcp-tools"
  | "names"
  | "people"
  | "text"
  | "duration";

export interface SettingSchema {
  type?: string;
  title?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  const?: unknown;
  examples?: unknown[];
  /** The kinds that a list's item may be. Each has a `const` as its `kind`. */
  oneOf?: SettingSchema[];
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  properties?: Record<string, SettingSchema>;
  required?: string[];
  items?: SettingSchema;
  minItems?: number;
  propertyNames?: SettingSchema;
  additionalProperties?: SettingSchema | boolean;
  "x-role"?: Role;
  "x-advanced"?: boolean;
  "x-names"?: string[];
  "x-scope"?: "inner";
  /** An expression that may also be typed as JSON. */
  "x-json"?: boolean;
  "x-types"?: FieldType[];
  "x-access"?: "read" | "write" | "edit";
  "x-kind"?: string;
  "x-icon"?: string;
}

export function mapValueSchema(schema: SettingSchema): SettingSchema {
  return isRecord(schema.additionalProperties) ? schema.additionalProperties : { "x-role": "json" };
}

/** Whether the value is left out of the config. An empty expression for assignees must not mean anybody. */
export const isLeftOut = (schema: SettingSchema, value: unknown): boolean =>
  isEmpty(value) && !(schema["x-role"] === "people" && value === "");

/** Whether it maps a function's parameters to values. Each parameter has a row, also one with no value. */
export const holdsArguments = (schema: SettingSchema): boolean =>
  schema.propertyNames?.["x-role"] === "parameter";

export function variantOf(schema: SettingSchema, value: unknown): SettingSchema | undefined {
  return schema.oneOf?.find(
    ({ properties }) => isRecord(value) && properties?.kind?.const === value.kind,
  );
}

/** What a new list item or map entry starts as. */
export function blankValue(schema: SettingSchema, newPort: string): unknown {
  if (schema["x-role"] === "port") return newPort;
  if (schema.default !== undefined) return schema.default;
  if (schema.const !== undefined) return schema.const;
  if (schema.examples) return schema.examples[0];
  if (schema.enum) return schema.enum[0];
  if (schema.type === "array") return [];
  if (schema.type === "boolean") return false;
  if (schema.type === "number" || schema.type === "integer") return schema.minimum ?? 0;
  if (schema.type !== "object") return "";
  const required = schema.required ?? [];
  return Object.fromEntries(
    required.map((key) => [key, blankValue(schema.properties?.[key] ?? {}, newPort)]),
  );
}

export function isEmpty(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isRecord(value) ? Object.keys(value).length === 0 : value === undefined || value === "";
}

/** The key of the first setting that has `role`. */
export function settingWithRole(schema: SettingSchema, role: Role): string | undefined {
  return Object.entries(schema.properties ?? {}).find(([, item]) => item["x-role"] === role)?.[0];
}

export function startsWith(path: SettingPath, prefix: SettingPath): boolean {
  return prefix.every((part, index) => String(path[index]) === String(part));
}

/** `max_tokens` as "Max tokens", for a schema with no title. */
export function sentenceCase(name: string): string {
  return name.replace(/_/g, " ").replace(/^./u, (first) => first.toUpperCase());
}

/** A list of objects or a map gives each entry rows of its own; anything else is one control. */
function childSchema(
  schema: SettingSchema,
  value: unknown,
  key: string | number,
): SettingSchema | undefined {
  if (schema["x-role"]) return undefined;
  if (schema.properties)
    return Object.hasOwn(schema.properties, key) ? schema.properties[key] : undefined;
  if (holdsArguments(schema)) return mapValueSchema(schema);
  if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
  if (Array.isArray(value) && schema.items?.oneOf)
    return variantOf(schema.items, value[Number(key)]) ?? {};
  if (Array.isArray(value)) return schema.items?.properties && schema.items;
  return schema.type === "object" ? mapValueSchema(schema) : undefined;
}

/** The longest start of `path` that has a row in the form. */
export function rowOf(schema: SettingSchema, value: unknown, path: SettingPath): SettingPath {
  const [key, ...rest] = path;
  const child = key === undefined ? undefined : childSchema(schema, value, key);
  if (key === undefined || !child) return [];
  return [key, ...rowOf(child, Reflect.get(Object(value) as object, key), rest)];
}

/** Whether the setting, or anything in it, is about an inner graph's own fields. */
export function isAboutInnerState(schema: SettingSchema): boolean {
  const parts = [schema, schema.propertyNames, schema.items, mapValueSchema(schema)];
  return parts.some((part) => part?.["x-scope"] === "inner");
}

/** Every port that a node's settings name, repeats included. */
export function namedPorts(schema: SettingSchema, value: unknown = schema.default): string[] {
  if (schema["x-role"])
    return schema["x-role"] === "port" && typeof value === "string" ? [value] : [];
  if (Array.isArray(value)) return value.flatMap((item) => namedPorts(schema.items ?? {}, item));
  if (!isRecord(value)) return [];
  return Object.entries(schema.properties ?? {}).flatMap(([key, item]) =>
    namedPorts(item, value[key]),
  );
}
