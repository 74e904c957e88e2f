import { t } from "@lingui/core/macro";
import { Plus, Trash2 } from "lucide-react";
import { renameKey, withKey } from "@/json";
import { isRecord } from "@/model/document";
import { isPlanned } from "@/model/graphs";
import { freeName } from "@/model/names";
import { blankValue, isEmpty, mapValueSchema } from "@/model/settings";
import { useEditor } from "@/stores/editor";
import { Button, IconButton } from "@/ui";
import { Problems } from "../diagnostics/Problem";
import { FieldPicker } from "../forms/FieldPicker";
import forms from "../forms/forms.module.css";
import { NameInput } from "../forms/NameInput";
import styles from "./Inspector.module.css";
import { fieldChoice, passesToProgram, rowKey, useNodeForm, type ContainerProps } from "./nodeForm";
import { ProgramKeys, useProgramKeys } from "./ProgramKeys";

/** Named values, such as a field and its expression, or a header and its template. */
export function MapSetting(props: ContainerProps) {
  const { schema, value, path, label, onChange, Setting } = props;
  const form = useNodeForm();
  const entries = isRecord(value) ? value : {};
  const keys = Object.keys(entries);
  const valueSchema = mapValueSchema(schema);
  // The fields of a graph that is made at run time can't be listed, so their names are typed.
  const isUnknown = isPlanned(form.node) && schema.propertyNames?.["x-scope"] === "inner";
  const choice =
    schema.propertyNames?.["x-role"] === "field" && !isUnknown
      ? fieldChoice(form, schema.propertyNames, path)
      : undefined;

  const inputKeys = useProgramKeys(form.node, "input");
  const hasOnlyKnownKeys = !choice && path.at(-1) === "inputs" && !isEmpty(inputKeys);

  const add = (key: string) => {
    onChange(withKey(entries, key, blankValue(valueSchema, key)), choice?.group);
    useEditor.setState({ settingToFocus: [...path, key] });
  };
  const remove = (key: string) => onChange(withKey(entries, key, undefined));
  const problemOf = (name: string) =>
    !name ? t`Enter a name.` : keys.includes(name) ? t`“${name}” is already in use.` : undefined;

  return (
    <div className={forms.tight}>
      {keys.map((key, index) => {
        const rename = (name: string) => onChange(renameKey(entries, key, name), choice?.group);
        return (
          <div
            key={index}
            className={`${forms.box} ${forms.tight}`}
            role="group"
            aria-label={`${label}: ${key}`}
            data-setting={rowKey([...path, key])}
          >
            <div className={forms.line}>
              {choice ? (
                <FieldPicker
                  {...choice}
                  label={t`Field`}
                  value={key}
                  without={keys.filter((other) => other !== key)}
                  onPick={rename}
                />
              ) : (
                <NameInput
                  aria-label={t`Name`}
                  value={key}
                  clean={(typed) => typed.trim()}
                  problemOf={problemOf}
                  onRename={rename}
                />
              )}
              <IconButton
                icon={Trash2}
                label={t`Remove ${{ name: key }}`}
                onClick={() => remove(key)}
              />
            </div>
            <div className={styles.assigned}>
              <span aria-hidden>=</span>
              <Setting
                schema={valueSchema}
                value={entries[key]}
                path={[...path, key]}
                label={t`Value of ${key}`}
                isRequired
                onChange={(next, group) => onChange(withKey(entries, key, next ?? null), group)}
              />
            </div>
            <Problems diagnostics={form.problems.get(rowKey([...path, key])) ?? []} />
          </div>
        );
      })}
      {passesToProgram(form, path.at(-1)) && <ProgramKeys {...props} />}
      {choice ? (
        <FieldPicker
          {...choice}
          label={label}
          addText={t`Add a field`}
          without={keys}
          onPick={add}
        />
      ) : (
        !hasOnlyKnownKeys && (
          <Button
            size="sm"
            icon={Plus}
            className={forms.add}
            aria-label={t`Add: ${label}`}
            onClick={() => add(freeName("name", keys))}
          >
            {t`Add`}
          </Button>
        )
      )}
    </div>
  );
}
