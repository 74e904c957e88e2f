import { t } from "@lingui/core/macro";
import { createContext, use, type ComponentType } from "react";
import type { Diagnostic } from "@/api/types";
import { stringifyJson } from "@/json";
import type { Fields, WorkflowNode } from "@/model/document";
import type { SettingPath } from "@/model/edits";
import { keysOf, typeName } from "@/model/fields";
import { inlineGraph } from "@/model/graphs";
import { PROGRAM } from "@/model/programs";
import type { SettingSchema } from "@/model/settings";
import type { ScopeName } from "../code/CodeInput";
import type { FieldChoice } from "../forms/FieldPicker";

/** What every control in a node's form may need to know. */
export interface NodeForm {
  nodeKey: string;
  node: WorkflowNode;
  /** The node's path, and that of the graph that holds it. */
  path: string;
  graphPath: string;
  schema: SettingSchema;
  fields: Fields;
  /** The state of the graph inside the node, if that has its own. */
  innerFields?: Fields;
  /** Diagnostics, grouped by the row of the form that shows them. */
  problems: ReadonlyMap<string, readonly Diagnostic[]>;
  isLocked: boolean;
}

export const NodeFormContext = createContext<NodeForm | null>(null);

export function useNodeForm(): NodeForm {
  const form = use(NodeFormContext);
  if (!form) throw new Error(t`A setting was shown outside a node’s form.`);
  return form;
}

export interface SettingProps {
  schema: SettingSchema;
  value: unknown;
  /** From the node down, as in a diagnostic's `setting`. */
  path: SettingPath;
  label: string;
  id?: string;
  isRequired?: boolean;
  placeholder?: string;
  /** Consecutive changes with the same `group` are one undo step. */
  onChange: (value: unknown, group?: string) => void;
}

/** A list or a map gets the controls for its items as props, since importing them would be circular. */
export interface ContainerProps extends SettingProps {
  Setting: ComponentType<SettingProps>;
  Settings: ComponentType<Omit<SettingProps, "label">>;
}

export const rowKey = (path: SettingPath): string => path.join("/");

export const undoGroup = (form: NodeForm, path: SettingPath): string =>
  `${form.path} ${rowKey(path)}`;

export const asText = (value: unknown): string =>
  typeof value === "string"
    ? value
    : value === undefined || value === null
      ? ""
      : stringifyJson(value);

/** The value of the setting `key` beside the one at `path`. */
export function siblingOf(form: NodeForm, path: SettingPath, key: string): unknown {
  return [...path.slice(0, -1), key].reduce<unknown>(
    (holder, part) => Reflect.get(Object(holder) as object, part),
    form.node,
  );
}

export function hasProblemUnder(form: NodeForm, path: SettingPath): boolean {
  return [...form.problems.keys()].some((key) => `${key}/`.startsWith(`${rowKey(path)}/`));
}

/** Whether it is a setting by which a `langgraph` node passes values in or out. */
export const passesToProgram = ({ node }: NodeForm, key: unknown): boolean =>
  node.type === PROGRAM && (key === "inputs" || key === "outputs");

/** A subgraph's settings for a graph that is made at run time. */
export const PLANNED_KEYS = ["document", "allow", "exits"];

export const isOnlyForPlanned = ({ node }: NodeForm, key: string): boolean =>
  node.type === "subgraph" && PLANNED_KEYS.includes(key);

export function fieldChoice(form: NodeForm, schema: SettingSchema, path: SettingPath): FieldChoice {
  const shared = { types: schema["x-types"], group: undoGroup(form, path) };
  if (schema["x-scope"] !== "inner")
    return { ...shared, fields: form.fields, createIn: form.graphPath };
  const isOwn = form.innerFields && inlineGraph(form.node);
  return { ...shared, fields: form.innerFields ?? {}, createIn: isOwn ? form.path : undefined };
}

const specialNames = (): Record<string, Omit<ScopeName, "name">> => ({
  item: { detail: t`the current item` },
  index: { detail: t`the item’s position, from 0` },
  args: { detail: t`the call’s arguments` },
  error: { detail: t`the error`, keys: ["code", "type", "message", "node", "status"] },
});

export function namesInScope(form: NodeForm, schema: SettingSchema): ScopeName[] {
  const fields = schema["x-scope"] === "inner" ? (form.innerFields ?? {}) : form.fields;
  return [
    ...(schema["x-names"] ?? []).map((name) => ({ name, ...specialNames()[name] })),
    ...Object.entries(fields).map(([name, field]) => ({
      name,
      detail: typeName(field.type),
      description: field.description,
      keys: keysOf(field),
    })),
  ];
}
