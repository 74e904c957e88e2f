import type { MessageDescriptor } from "@lingui/core";
import { msg, t } from "@lingui/core/macro";
import { Trash2 } from "lucide-react";
import { changeType, deleteField, putField, setListed } from "@/commands/fields";
import { renameField } from "@/commands/refactor";
import { isRecord, type FieldDefinition, type WorkflowDocument } from "@/model/document";
import { setAt } from "@/model/edits";
import {
  defaultReducer,
  holdsItems,
  reducerChoices,
  reducerOf,
  typeOptions,
  type ReducerChoice,
} from "@/model/fields";
import { kindForField } from "@/model/jsonSchema";
import { nameProblem } from "@/model/names";
import { isRequired } from "@/model/runDocument";
import { useView } from "@/stores/view";
import { Button, FormRow, Input, NumberBox, Select, Switch } from "@/ui";
import { emptyValue, ValueEditor } from "@/ui/values";
import { CodeInput } from "../code/CodeInput";
import forms from "../forms/forms.module.css";
import { NameInput } from "../forms/NameInput";
import { Section } from "../forms/Section";
import { SchemaBuilder } from "../schema-builder/SchemaBuilder";
import { FieldUsers } from "./FieldUsers";
import { ProgramRule } from "./ProgramRule";

const reducerNames = () => [
  { name: "old", detail: t`the field’s current value` },
  { name: "new", detail: t`the written value` },
];

const SCHEMA_LABELS: Partial<Record<FieldDefinition["type"], MessageDescriptor>> = {
  string: msg`Allowed values`,
  integer: msg`Range`,
  number: msg`Range`,
  list: msg`Shape of the items`,
  object: msg`Properties`,
  any: msg`Shape`,
};

interface FieldFormProps {
  name: string;
  field: FieldDefinition;
  /** The workflow, if this is one of its own fields and so may be an input or an output. */
  top: WorkflowDocument | undefined;
  isLocked: boolean;
}

export function FieldForm({ name, field, top, isLocked }: FieldFormProps) {
  const taken = Object.keys(useView((view) => view.fields));
  const set = <Key extends keyof FieldDefinition>(
    key: Key,
    value: FieldDefinition[Key] | undefined,
  ) => {
    const next = { ...field };
    setAt(next, [key], value);
    putField(name, next, { group: `field ${name} ${key}` });
  };
  const setReducer = (choice: ReducerChoice) =>
    set(
      "reducer",
      choice === "expression"
        ? { expression: "new" }
        : choice === defaultReducer(field.type)
          ? undefined
          : choice,
    );
  const toggle = (
    label: string,
    hint: string | undefined,
    checked: boolean,
    onChange: (checked: boolean) => void,
  ) => (
    <FormRow inline label={label} hint={hint}>
      {(control) => <Switch {...control} checked={checked} onChange={onChange} />}
    </FormRow>
  );
  const schemaLabel = SCHEMA_LABELS[field.type] ?? (field.schema && msg`Shape`);
  const reducer = reducerOf(field);
  const hasDefault = field.default !== undefined;
  const isInput = top?.input?.includes(name) ?? false;

  return (
    <>
      <FieldUsers name={name} />
      <fieldset className={forms.stack} disabled={isLocked}>
        <div className={forms.pair}>
          <FormRow label={t`Name`}>
            {(control) => (
              <NameInput
                {...control}
                value={name}
                problemOf={(next) => nameProblem(next, taken)}
                onRename={(next) => renameField(name, next)}
              />
            )}
          </FormRow>
          <FormRow label={t`Type`}>
            {(control) => (
              <Select
                {...control}
                value={field.type}
                options={typeOptions()}
                onChange={(type) => void changeType(name, type)}
              />
            )}
          </FormRow>
        </div>
        <FormRow label={t`Description`}>
          {(control) => (
            <Input
              {...control}
              placeholder={t`Shown in forms`}
              value={field.description ?? ""}
              onChange={({ target }) => set("description", target.value || undefined)}
            />
          )}
        </FormRow>
        {field.program_key !== undefined && <ProgramRule field={field} />}
        {reducer !== "program" && (
          <FormRow
            label={t`When a node writes to it`}
            hint={
              reducer === "replace"
                ? undefined
                : t`This rule is the reducer. With it, parallel branches can all write to this field.`
            }
          >
            {(control) => (
              <Select
                {...control}
                value={reducer}
                options={reducerChoices(field.type)}
                onChange={setReducer}
              />
            )}
          </FormRow>
        )}
        {isRecord(field.reducer) && "expression" in field.reducer && (
          <FormRow label={t`Resulting value`} hint={t`A Python expression that uses old and new.`}>
            <CodeInput
              kind="expression"
              label={t`Resulting value`}
              names={reducerNames()}
              readOnly={isLocked}
              value={field.reducer.expression}
              onChange={(expression) => set("reducer", { expression })}
            />
          </FormRow>
        )}
        {top &&
          toggle(
            t`Input of the run`,
            isRequired(top, name)
              ? t`It is required, because it has no default and isn’t optional.`
              : undefined,
            isInput,
            (on) => setListed("input", name, on),
          )}
        {isInput &&
          !hasDefault &&
          toggle(
            t`Optional`,
            t`A run can start without it. The field is then empty.`,
            field.optional ?? false,
            (on) => set("optional", on || undefined),
          )}
        {top &&
          toggle(t`Output of the run`, undefined, top.output?.includes(name) ?? false, (on) =>
            setListed("output", name, on),
          )}
        {toggle(t`Has a default`, undefined, hasDefault, (on) =>
          set("default", on ? emptyValue(field) : undefined),
        )}
        {hasDefault && (
          <ValueEditor
            field={field}
            label={t`Default of ${name}`}
            value={field.default}
            onChange={(value) => set("default", value)}
          />
        )}
        <Section
          isNested
          title={t`Limits and memory`}
          isExpanded={Boolean(field.schema ?? field.keep_last ?? field.reset ?? field.nullable)}
        >
          {schemaLabel && (
            <FormRow
              label={t(schemaLabel)}
              hint={t`Every written value must follow these rules. Forms also use them.`}
            >
              <SchemaBuilder
                label={name}
                kind={kindForField(field.type)}
                value={field.schema}
                onChange={(schema) => set("schema", schema)}
              />
            </FormRow>
          )}
          {(holdsItems(field.type) || field.keep_last !== undefined) && (
            <FormRow label={t`Keep only the last`}>
              {(control) => (
                <NumberBox
                  {...control}
                  isWhole
                  min={1}
                  unit={t`items`}
                  placeholder={t`All`}
                  value={field.keep_last}
                  onChange={(count) => set("keep_last", count && Number(count))}
                />
              )}
            </FormRow>
          )}
          {toggle(
            t`Reset on every run`,
            t`If this is off, a thread keeps the value from one run to the next.`,
            field.reset ?? false,
            (on) => set("reset", on || undefined),
          )}
          {toggle(
            t`May be None`,
            t`The field is None until a value is written to it.`,
            field.nullable ?? false,
            (on) => set("nullable", on || undefined),
          )}
        </Section>
        <Button
          size="sm"
          variant="danger"
          icon={Trash2}
          className={forms.add}
          onClick={() => void deleteField(name)}
        >
          {t`Delete the field`}
        </Button>
      </fieldset>
    </>
  );
}
