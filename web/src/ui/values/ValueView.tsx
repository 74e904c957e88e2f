import { plural, t } from "@lingui/core/macro";
import { useContext, useState } from "react";
import { isNumber } from "@/json";
import type { FieldDefinition, Fields, Graph, Json, JsonObject } from "@/model/document";
import { filesOf, isFile, isFileList } from "@/model/files";
import { isDocument } from "@/model/graphs";
import { readMarks, type Marked } from "@/model/marks";
import { ANY, isObject, own, plainText, rowShape, shapeOfField, type Shape } from "@/model/values";
import { Button } from "../Button";
import { FileList } from "../files/FileCard";
import { Markdown } from "../Markdown";
import { usePaged } from "../usePaged";
import { GraphView } from "./GraphView";
import { IsLiteral } from "./literal";
import { Table } from "./Table";
import { TypeLabel } from "./TypeLabel";
import styles from "./values.module.css";

interface ViewProps<Value = Json | undefined> {
  value: Value;
  shape: Shape;
  /** Formats text that is Markdown, for reading. Without it, text is shown exactly. */
  prose?: boolean;
  /** In a table or a list, a file takes one line. */
  isCompact?: boolean;
}

export function ValueView({
  field,
  ...rest
}: Omit<ViewProps, "shape"> & { field?: FieldDefinition }) {
  return <ShapeView shape={shapeOfField(field)} {...rest} />;
}

/** Named values, each beside its name if it is short and under it if not. */
export function FieldsView({
  values,
  fields = {},
  prose,
}: {
  values: JsonObject;
  fields?: Fields;
  prose?: boolean;
}) {
  const properties = Object.entries(fields).map(([name, field]): [string, Shape] => [
    name,
    shapeOfField(field),
  ]);
  return <ObjectView value={values} shape={{ kind: "object", properties }} prose={prose} />;
}

function ShapeView({ value, ...rest }: ViewProps) {
  const isLiteral = useContext(IsLiteral);
  const marked = !isLiteral && readMarks(value);
  if (marked) return <MarkedView value={marked} {...rest} />;
  if (value === null || value === undefined) return <span className={styles.blank}>{t`None`}</span>;
  if (typeof value === "boolean") return <span>{value ? t`Yes` : t`No`}</span>;
  if (isNumber(value)) return <span className={styles.number}>{String(value)}</span>;
  if (isEmpty(value)) return <span className={styles.blank}>{t`Empty`}</span>;
  if (!isLiteral && (isFile(value) || isFileList(value)))
    return <FileList files={filesOf(value)} isCompact={rest.isCompact} />;
  if (!isLiteral && isDocument(value))
    return <GraphView graph={value as unknown as Graph} Values={FieldsView} />;
  if (typeof value === "string") return <TextView value={value} {...rest} />;
  return Array.isArray(value) ? (
    <ListView value={value} {...rest} />
  ) : (
    <ObjectView value={value} {...rest} />
  );
}

function MarkedView({ value: { type, content }, prose }: ViewProps<Marked>) {
  const view = <ShapeView value={content} shape={ANY} prose={prose} />;
  return isShort(content) ? (
    <span>
      {view} <TypeLabel type={type} />
    </span>
  ) : (
    <div className={styles.marked}>
      <TypeLabel type={type} />
      {view}
    </div>
  );
}

function isEmpty(value: Json): boolean {
  return value === "" || (typeof value === "object" && Object.keys(value ?? {}).length === 0);
}

function isShort(whole: Json): boolean {
  const value = readMarks(whole)?.content ?? whole;
  if (typeof value === "string") return value.length <= 60 && !value.includes("\n");
  return isNumber(value) || typeof value !== "object" || isEmpty(value);
}

const LONG_TEXT = 4000;

function TextView({ value, prose }: ViewProps<string>) {
  const [whole, setWhole] = useState(false);
  const cut = !whole && value.length > LONG_TEXT;
  const text = cut ? `${value.slice(0, LONG_TEXT)}…` : value;
  return (
    <>
      {prose && !isShort(value) ? (
        <Markdown text={text} />
      ) : (
        <span className={styles.text}>{text}</span>
      )}
      {cut && (
        <Button size="sm" variant="ghost" onClick={() => setWhole(true)}>
          {plural(
            { count: value.length },
            { one: "Show # character", other: "Show all # characters" },
          )}
        </Button>
      )}
    </>
  );
}

function ObjectView({ value, shape, ...rest }: ViewProps<JsonObject>) {
  const declared = new Map(shape.properties);
  const { shown, more } = usePaged(Object.entries(value));
  return (
    <>
      <dl className={styles.pairs}>
        {shown.map(([name, entry]) => (
          <div key={name} className={isShort(entry) ? styles.beside : styles.under}>
            <dt>{declared.get(name)?.title ?? name}</dt>
            <dd>
              <ShapeView value={entry} shape={declared.get(name) ?? ANY} {...rest} />
            </dd>
          </div>
        ))}
      </dl>
      {more}
    </>
  );
}

function MessageView({ message, prose }: { message: JsonObject; prose?: boolean }) {
  const made = [message.tool_calls ?? []].flat().filter(isObject);
  const calls = made.map((call) => call.function).filter(isObject);
  const files = filesOf(message.attachments);
  return (
    <>
      {(message.content || calls.length + files.length === 0) && (
        <ShapeView value={message.content} shape={ANY} prose={prose && message.role !== "tool"} />
      )}
      {files.length > 0 && (
        <div className={styles.attachments}>
          <FileList files={files} isCompact />
        </div>
      )}
      {calls.map((call, index) => (
        <div key={index} className={styles.text}>
          <code>
            {plainText(call.name)}({plainText(call.arguments)})
          </code>
        </div>
      ))}
    </>
  );
}

function ListView({ value, shape, prose }: ViewProps<Json[]>) {
  const { shown, more } = usePaged(value);
  const isTable = shape.kind !== "messages" && !shown.some(isDocument);
  const columns = isTable ? rowShape(shape, shown)?.properties : undefined;
  return (
    <>
      {columns ? (
        <Table
          columns={columns}
          rows={shown.filter(isObject)}
          cell={(row, _, name, column) => (
            <ShapeView value={own(row, name)} shape={column} isCompact />
          )}
        />
      ) : (
        <ol className={styles.items}>
          {shown.map((item, index) => (
            <li key={index}>
              {shape.kind === "messages" && isObject(item) && typeof item.role === "string" ? (
                <>
                  <div className={styles.speaker}>{item.role}</div>
                  <MessageView message={item} prose={prose} />
                </>
              ) : (
                <ShapeView value={item} shape={shape.items ?? ANY} prose={prose} isCompact />
              )}
            </li>
          ))}
        </ol>
      )}
      {more}
    </>
  );
}
