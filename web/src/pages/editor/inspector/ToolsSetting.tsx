/** A list with items of several kinds, such as an agent's tools. Each item collapses to one line. */
import { t } from "@lingui/core/macro";
import { ChevronRight, CircleAlert, Plus, Trash2, UserCheck } from "lucide-react";
import { createElement, useState } from "react";
import { isNumber } from "@/json";
import { isRecord } from "@/model/document";
import { freeName } from "@/model/names";
import { blankValue, startsWith, variantOf, type SettingSchema } from "@/model/settings";
import { useEditor } from "@/stores/editor";
import { Button, IconButton, Menu, MenuItem } from "@/ui";
import { Problems } from "../diagnostics/Problem";
import forms from "../forms/forms.module.css";
import { iconNamed } from "@/ui/icons";
import { asText, hasProblemUnder, rowKey, useNodeForm, type ContainerProps } from "./nodeForm";
import styles from "./ToolsSetting.module.css";

const settingsOf = (tool: unknown) => (isRecord(tool) ? tool : {});

export function ToolsSetting({ schema, value, path, onChange, Settings }: ContainerProps) {
  const tools: unknown[] = Array.isArray(value) ? value : [];
  const [open, setOpen] = useState<number>();
  const indexToFocus = useEditor(({ settingToFocus: at }) =>
    at && startsWith(at, path) ? at[path.length] : undefined,
  );
  if (isNumber(indexToFocus) && indexToFocus !== open) setOpen(indexToFocus);

  const add = (kind: SettingSchema) => {
    const blank = settingsOf(blankValue(kind, ""));
    const name = freeName(
      `${asText(blank.kind)}_tool`,
      tools.map((tool) => asText(settingsOf(tool).name)),
    );
    onChange([...tools, "name" in blank ? { ...blank, name } : blank]);
    setOpen(tools.length);
  };
  return (
    <div className={forms.tight}>
      {tools.map((tool, index) => (
        <Tool
          key={index}
          schema={variantOf(schema.items ?? {}, tool) ?? {}}
          value={tool}
          path={[...path, index]}
          Settings={Settings}
          isOpen={index === open}
          onToggle={() => setOpen(index === open ? undefined : index)}
          onChange={(next, group) => onChange(tools.with(index, next), group)}
          onRemove={() => {
            setOpen(undefined);
            onChange(tools.toSpliced(index, 1));
          }}
        />
      ))}
      <Menu
        align="start"
        trigger={
          <Button size="sm" icon={Plus} className={forms.add}>
            {t`Add tool`}
          </Button>
        }
      >
        {schema.items?.oneOf?.map((kind) => (
          <MenuItem key={kind.title} icon={iconNamed(kind["x-icon"])} onSelect={() => add(kind)}>
            {kind.title}
          </MenuItem>
        ))}
      </Menu>
    </div>
  );
}

interface ToolProps extends Omit<ContainerProps, "label" | "Setting"> {
  isOpen: boolean;
  onToggle: () => void;
  onRemove: () => void;
}

function Tool({ isOpen, onToggle, onRemove, Settings, ...setting }: ToolProps) {
  const form = useNodeForm();
  const { schema, path } = setting;
  const { name, connection, function: reference, approval } = settingsOf(setting.value);
  const title = asText(name ?? connection ?? reference) || (schema.title ?? t`Unknown tool`);
  // Choosing a function fills in the name, so it comes first.
  const { kind: _fixed, function: first, approval: last, ...rest } = schema.properties ?? {};
  const properties = {
    ...(first && { function: first }),
    ...rest,
    ...(last && { approval: last }),
  };
  return (
    <div
      className={styles.tool}
      role="group"
      aria-label={t`Tool ${title}`}
      data-setting={rowKey(path)}
    >
      {/* Unlike a button, a summary still opens in a form that is locked. */}
      <details open={isOpen}>
        <summary
          onClick={(event) => {
            event.preventDefault();
            onToggle();
          }}
        >
          <ChevronRight size={13} className={styles.chevron} aria-hidden />
          {createElement(iconNamed(schema["x-icon"]), {
            size: 14,
            role: "img",
            "aria-label": schema.title,
          })}
          <code>{title}</code>
          {approval === true && (
            <UserCheck
              size={14}
              data-tone="warning"
              role="img"
              aria-label={t`Asks a person first`}
            />
          )}
          {hasProblemUnder(form, path) && (
            <CircleAlert size={14} data-tone="danger" role="img" aria-label={t`Has a problem`} />
          )}
        </summary>
        {isOpen && (
          <div className={styles.body}>
            <p className={forms.hint}>{schema.description}</p>
            <Problems diagnostics={form.problems.get(rowKey(path)) ?? []} />
            <Settings {...setting} schema={{ ...schema, properties }} />
          </div>
        )}
      </details>
      <IconButton
        icon={Trash2}
        size="sm"
        className={styles.remove}
        label={t`Remove ${{ name: title }}`}
        onClick={onRemove}
      />
    </div>
  );
}
