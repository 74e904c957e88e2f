import { t } from "@lingui/core/macro";
import { Plus, X } from "lucide-react";
import { useState } from "react";
import { withKey } from "@/json";
import type { Json } from "@/model/document";
import { ANY, blankValue, isObject, own, rowShape, type Shape } from "@/model/values";
import { Button, IconButton } from "../Button";
import type { CollectionProps } from "./editor";
import { usePaged } from "../usePaged";
import { Table } from "./Table";
import styles from "./values.module.css";

export function ListEditor(props: CollectionProps<Json[]>) {
  const { shape, value, onChange, label, ShapeEditor } = props;
  // The columns are chosen once, so that typing never changes the form's layout.
  const [found] = useState(() => rowShape(shape, value));
  const current = rowShape(shape, value);
  const showsAll = ({ properties = [] }: Shape) =>
    value.every(
      (entry) =>
        isObject(entry) &&
        Object.keys(entry).every((key) => properties.some(([name]) => name === key)),
    );
  const row = shape.items?.properties ? current : found && (showsAll(found) ? found : current);
  const item = shape.items ?? ANY;
  const { shown, more } = usePaged(value, { followGrowth: true });
  const add = () =>
    onChange([
      ...value,
      row ? blankValue(row) : item.kind === "any" && !item.choices ? "" : blankValue(item),
    ]);
  return (
    <>
      {row && value.length > 0 && <TableEditor {...props} shape={row} shown={shown} />}
      {!row &&
        shown.map((entry, index) => (
          <div key={index} className={styles.row}>
            <div className={isObject(entry) || Array.isArray(entry) ? styles.card : undefined}>
              <ShapeEditor
                shape={item}
                value={entry}
                label={`${label} ${index + 1}`}
                onChange={(next) => onChange(value.with(index, next ?? null))}
              />
            </div>
            <IconButton
              icon={X}
              label={t`Remove ${label} ${{ number: index + 1 }}`}
              onClick={() => onChange(value.toSpliced(index, 1))}
            />
          </div>
        ))}
      {more}
      <Button size="sm" variant="ghost" icon={Plus} className={styles.add} onClick={add}>
        {row ? t`Add row` : t`Add item`}
      </Button>
    </>
  );
}

function TableEditor({
  shape,
  value,
  shown,
  onChange,
  label,
  ShapeEditor,
}: CollectionProps<Json[]> & { shown: Json[] }) {
  return (
    <Table
      columns={shape.properties ?? []}
      rows={shown.filter(isObject)}
      cell={(row, index, name, column) => (
        <ShapeEditor
          shape={column}
          value={own(row, name)}
          optional={!shape.required?.includes(name)}
          label={`${label} ${index + 1} ${name}`}
          onChange={(next) => onChange(value.with(index, withKey(row, name, next)))}
        />
      )}
      rowAction={(index) => (
        <IconButton
          icon={X}
          size="sm"
          label={t`Remove ${label} ${{ number: index + 1 }}`}
          onClick={() => onChange(value.toSpliced(index, 1))}
        />
      )}
    />
  );
}

const ROLE: Shape = { kind: "string", choices: ["user", "assistant", "system", "tool"] };

export function MessagesEditor({ value, onChange, label, ShapeEditor }: CollectionProps<Json[]>) {
  const { shown, more } = usePaged(value, { followGrowth: true });
  return (
    <>
      {shown.map((entry, index) => {
        const message = isObject(entry) ? entry : { role: "user", content: entry };
        const name = `${label} ${index + 1}`;
        const set = (key: string) => (next: Json | undefined) =>
          onChange(value.with(index, withKey(message, key, next)));
        return (
          <div key={index} className={styles.row}>
            <div className={styles.role}>
              <ShapeEditor
                shape={ROLE}
                value={message.role}
                label={t`${name} role`}
                onChange={set("role")}
              />
            </div>
            <div className={styles.stack}>
              <ShapeEditor
                shape={typeof message.content === "string" ? { kind: "string" } : ANY}
                value={message.content}
                label={name}
                onChange={set("content")}
              />
              {message.attachments !== undefined && (
                <ShapeEditor
                  shape={{ kind: "files" }}
                  value={message.attachments}
                  label={t`${name} attachments`}
                  onChange={set("attachments")}
                />
              )}
            </div>
            <IconButton
              icon={X}
              label={t`Remove ${name}`}
              onClick={() => onChange(value.toSpliced(index, 1))}
            />
          </div>
        );
      })}
      {more}
      <Button
        size="sm"
        variant="ghost"
        icon={Plus}
        className={styles.add}
        onClick={() => onChange([...value, { role: "user", content: "" }])}
      >
        {t`Add message`}
      </Button>
    </>
  );
}
