import { t } from "@lingui/core/macro";
import { Plus } from "lucide-react";
import { useState } from "react";
import type { FieldDefinition, Json } from "@/model/document";
import { isFile, isFileList } from "@/model/files";
import { readMarks, type Marked } from "@/model/marks";
import { blankValue, canShow, isObject, kindOf, shapeOfField, type Kind } from "@/model/values";
import { Button } from "../Button";
import { Select, type Option } from "../Input";
import { placeholderOf, type EditorProps } from "./editor";
import { FileEditor } from "./FileEditor";
import { ListEditor, MessagesEditor } from "./ListEditor";
import { ObjectEditor } from "./ObjectEditor";
import { BooleanEditor, ChoiceEditor, NumberEditor, TextEditor } from "./ScalarEditors";
import { TypeLabel } from "./TypeLabel";
import styles from "./values.module.css";

interface ValueEditorProps {
  field: FieldDefinition | undefined;
  value: Json | undefined;
  onChange: (value: Json) => void;
  label: string;
  id?: string;
}

/** Typed controls for any value of a field. Inside a form, they block a submit while invalid. */
export function ValueEditor({ field, onChange, ...rest }: ValueEditorProps) {
  return (
    <ShapeEditor
      shape={shapeOfField(field)}
      onChange={(value) => onChange(value ?? null)}
      {...rest}
    />
  );
}

export function ShapeEditor(props: EditorProps) {
  const { shape, value } = props;
  const marked = readMarks(value);
  if (marked) return <MarkedEditor {...props} marked={marked} />;
  if (shape.kind === "list" && isFileList(value))
    return <FileEditor {...props} shape={{ kind: "files" }} />;
  if (shape.choices) return <ChoiceEditor {...props} />;
  // The shape's own control would show a value of another kind as empty.
  if (!canShow(shape, value)) return <AnyEditor {...props} />;
  switch (shape.kind) {
    case "string":
      return <TextEditor {...props} />;
    case "integer":
    case "number":
      return <NumberEditor {...props} />;
    case "boolean":
      return <BooleanEditor {...props} />;
    case "file":
    case "files":
      return <FileEditor {...props} />;
    case "any":
      return <AnyEditor {...props} />;
    default:
      return <CollectionEditor {...props} />;
  }
}

/** Edits what a Python value holds. Its type stays. */
function MarkedEditor({ marked, onChange, label, id }: EditorProps & { marked: Marked }) {
  const kind = kindOf(marked.content);
  return (
    <div className={kind === "list" || kind === "object" ? styles.marked : styles.row}>
      <TypeLabel type={marked.type} />
      <ShapeEditor
        id={id}
        label={label}
        shape={{ kind }}
        value={marked.content}
        onChange={(content) => onChange(marked.holding(content ?? null))}
      />
    </div>
  );
}

function CollectionEditor(props: EditorProps) {
  const { shape, value, onChange, label } = props;
  const list = Array.isArray(value) ? value : [];
  const placeholder = placeholderOf(props);
  return (
    <div role="group" aria-label={label} className={styles.stack}>
      {placeholder && <span className={styles.blank}>{placeholder}</span>}
      {shape.kind === "object" &&
        (isObject(value) ? (
          <ObjectEditor {...props} ShapeEditor={ShapeEditor} value={value} />
        ) : (
          <Button
            size="sm"
            variant="ghost"
            icon={Plus}
            className={styles.add}
            aria-label={t`Fill in ${label}`}
            onClick={() => onChange(blankValue({ ...shape, nullable: false, default: undefined }))}
          >
            {t`Fill in`}
          </Button>
        ))}
      {shape.kind === "list" && <ListEditor {...props} ShapeEditor={ShapeEditor} value={list} />}
      {shape.kind === "messages" && (
        <MessagesEditor {...props} ShapeEditor={ShapeEditor} value={list} />
      )}
      {shape.nullable && !placeholder && (
        <Button size="sm" variant="ghost" className={styles.add} onClick={() => onChange(null)}>
          {t`Set to none`}
        </Button>
      )}
    </div>
  );
}

const kindOptions = (): Option<Kind>[] => [
  { value: "string", label: t`Text` },
  { value: "number", label: t`Number` },
  { value: "boolean", label: t`Yes/no` },
  { value: "list", label: t`List` },
  { value: "object", label: t`Object` },
  { value: "file", label: t`File` },
  { value: "any", label: t`None` },
];

function AnyEditor({ value, onChange, label, id, unsetText }: EditorProps) {
  // A file has no blank value, so None stands for it until one is chosen.
  const [wantsFile, setWantsFile] = useState(isFile(value));
  const kind = wantsFile && value === null ? "file" : kindOf(value);
  return (
    <div className={["list", "object", "file"].includes(kind) ? styles.stack : styles.row}>
      <Select
        id={kind === "any" ? id : undefined}
        className={value === undefined ? styles.wide : styles.kind}
        data-unset={value === undefined || undefined}
        placeholder={placeholderOf({ value, unsetText })}
        aria-label={t`Type of ${label}`}
        value={value === undefined ? "" : kind}
        options={kindOptions()}
        onChange={(next) => {
          setWantsFile(next === "file");
          onChange(blankValue({ kind: next || "any" }));
        }}
      />
      {kind !== "any" && (
        <ShapeEditor id={id} shape={{ kind }} value={value} onChange={onChange} label={label} />
      )}
    </div>
  );
}
