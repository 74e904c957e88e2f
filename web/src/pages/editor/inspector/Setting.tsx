/** The control for one setting, chosen by its role or else by its JSON type. */
import { t } from "@lingui/core/macro";
import type { ComponentType } from "react";
import { isRecord } from "@/model/document";
import { isPlanned } from "@/model/graphs";
import {
  holdsArguments,
  isAboutInnerState,
  isEmpty,
  isLeftOut,
  sentenceCase,
  type Role,
  type SettingSchema,
} from "@/model/settings";
import { FormRow } from "@/ui";
import { Problems } from "../diagnostics/Problem";
import forms from "../forms/forms.module.css";
import { Section } from "../forms/Section";
import { KnowledgeSetting } from "./KnowledgeSetting";
import { ArgumentsSetting } from "./ArgumentsSetting";
import { AssigneesSetting } from "./AssigneesSetting";
import { CodeSetting } from "./CodeSetting";
import { ConnectionSetting, ModelSetting } from "./ConnectionSettings";
import { FunctionSetting } from "./FunctionSetting";
import { GraphSetting, WorkflowSetting } from "./GraphSettings";
import { ListSetting } from "./ListSetting";
import { MapSetting } from "./MapSetting";
import { McpToolsSetting } from "./McpToolsSetting";
import { NamesSetting } from "./NamesSetting";
import {
  hasProblemUnder,
  isOnlyForPlanned,
  passesToProgram,
  rowKey,
  useNodeForm,
  type ContainerProps,
  type SettingProps,
} from "./nodeForm";
import {
  ChoiceSetting,
  FieldSetting,
  JsonSetting,
  NumberSetting,
  PortSetting,
  SchemaSetting,
  LongTextSetting,
  SwitchSetting,
  TextSetting,
} from "./PlainSettings";
import { ProgramSetting } from "./ProgramSetting";
import { ToolsSetting } from "./ToolsSetting";

const BY_ROLE: Record<Role, ComponentType<SettingProps>> = {
  expression: CodeSetting,
  template: CodeSetting,
  code: CodeSetting,
  field: FieldSetting,
  port: PortSetting,
  connection: ConnectionSetting,
  model: ModelSetting,
  knowledge: KnowledgeSetting,
  "json-schema": SchemaSetting,
  json: JsonSetting,
  graph: GraphSetting,
  workflow: WorkflowSetting,
  function: FunctionSetting,
  parameter: TextSetting,
  program: ProgramSetting,
  "mcp-tools": McpToolsSetting,
  names: NamesSetting,
  people: AssigneesSetting,
  text: LongTextSetting,
  duration: NumberSetting,
};

const BY_TYPE: Record<string, ComponentType<ContainerProps>> = {
  string: TextSetting,
  number: NumberSetting,
  integer: NumberSetting,
  boolean: SwitchSetting,
  array: ListSetting,
  object: MapSetting,
};

export function Setting(props: SettingProps) {
  const { enum: choices, properties, type = "", "x-role": role } = props.schema;
  const byType = holdsArguments(props.schema) ? ArgumentsSetting : BY_TYPE[type];
  const byShape = choices ? ChoiceSetting : properties ? BoxedSettings : byType;
  const Control = props.schema.items?.oneOf
    ? ToolsSetting
    : ((role && BY_ROLE[role]) ?? byShape ?? JsonSetting);
  return <Control {...props} Setting={Setting} Settings={Settings} />;
}

/** A setting with its label, its hint and its diagnostics. */
export function SettingRow(props: SettingProps) {
  const { schema, label, path } = props;
  // Show the hint above a long list, where the user sees it first.
  const isTall =
    schema["x-role"] === "people" ||
    ((schema.type === "array" || schema.type === "object") && schema["x-role"] !== "graph");
  const problems = useNodeForm().problems.get(rowKey(path)) ?? [];
  return (
    <div className={forms.tight} data-setting={rowKey(path)}>
      <FormRow
        label={label}
        hint={!isTall && schema.description}
        inline={schema.type === "boolean"}
      >
        {({ id }) => (
          <>
            {isTall && schema.description && <p className={forms.lead}>{schema.description}</p>}
            <Setting {...props} id={id} />
          </>
        )}
      </FormRow>
      <Problems diagnostics={problems} />
    </div>
  );
}

function BoxedSettings(props: SettingProps) {
  return (
    <div className={forms.box}>
      <Settings {...props} />
    </div>
  );
}

/** The rows of an object's properties, with the advanced ones collapsed unless they are in use. */
export function Settings({ schema, value, path, onChange }: Omit<SettingProps, "label">) {
  const form = useNodeForm();
  const values = isRecord(value) ? value : {};
  const row = ([key, item]: [string, SettingSchema]) => {
    const isRequired = schema.required?.includes(key);
    // Without its `document`, even an empty one, the node would have no source and lose these rows.
    const isKept = isRequired || (key === "document" && isPlanned(form.node));
    const change = (next: unknown, group?: string) => {
      const { [key]: _old, ...others } = values;
      const isDropped = next === undefined || (isLeftOut(item, next) && !isKept);
      onChange(isDropped ? others : { ...values, [key]: next }, group);
    };
    return (
      <SettingRow
        key={key}
        schema={item}
        label={item.title ?? sentenceCase(key)}
        path={[...path, key]}
        value={values[key]}
        isRequired={isKept}
        onChange={change}
      />
    );
  };
  const isUsed = ([key]: [string, SettingSchema]) =>
    !isEmpty(values[key]) || hasProblemUnder(form, [...path, key]);
  const applies = ([key, item]: [string, SettingSchema]) =>
    isPlanned(form.node) ||
    (!isOnlyForPlanned(form, key) &&
      (form.innerFields || !(isAboutInnerState(item) || passesToProgram(form, key))));
  const shown = Object.entries(schema.properties ?? {}).filter(
    (entry) => applies(entry) || isUsed(entry),
  );
  const advanced = shown.filter(([, item]) => item["x-advanced"]);
  return (
    <>
      {shown.filter(([, item]) => !item["x-advanced"]).map(row)}
      {advanced.length > 0 && (
        <Section isNested title={t`More options`} isExpanded={advanced.some(isUsed)}>
          {advanced.map(row)}
        </Section>
      )}
    </>
  );
}
