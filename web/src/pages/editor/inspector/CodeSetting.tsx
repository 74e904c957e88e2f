import { t } from "@lingui/core/macro";
import { Maximize2 } from "lucide-react";
import { useState } from "react";
import { isPlanned } from "@/model/graphs";
import { PROGRAM } from "@/model/programs";
import { Dialog, IconButton } from "@/ui";
import { CodeInput, type CodeKind } from "../code/CodeInput";
import styles from "./Inspector.module.css";
import { asText, namesInScope, rowKey, useNodeForm, type SettingProps } from "./nodeForm";
import { useChange } from "./PlainSettings";
import { Preview } from "./Preview";

const placeholders = () => ({
  expression: t`A Python expression`,
  template: t`Type ${{ braces: "{{" }} to insert a field`,
  code: "",
});

export function CodeSetting(props: SettingProps) {
  const { schema, label, path } = props;
  const form = useNodeForm();
  // Keep the preview after a blur. Removing it would move the control that the user is clicking.
  const [wasFocused, setWasFocused] = useState(false);
  const [isLarge, setLarge] = useState(false);
  const kind = schema["x-role"] as CodeKind;
  const value = asText(props.value);
  const invalid = form.problems.get(rowKey(path))?.some(({ severity }) => severity === "error");
  const isProse = kind === "template" && path.length === 2 && !/^url$/i.test(label);
  const editor = {
    kind,
    label,
    value,
    invalid,
    names: namesInScope(form, schema),
    placeholder:
      props.placeholder ??
      (schema["x-json"] ? t`JSON, or a Python expression` : placeholders()[kind]),
    readOnly: form.isLocked,
    onChange: useChange(props),
  };
  const hasResult =
    kind === "expression" ? value.trim() !== "" : kind === "template" && value.includes("}}");
  const preview = kind !== "code" &&
    hasResult &&
    !invalid &&
    // A call's arguments exist only while it runs.
    !schema["x-names"]?.includes("args") &&
    // So does the state of a program, or of a graph that is made at run time.
    !(schema["x-scope"] && (form.node.type === PROGRAM || isPlanned(form.node))) &&
    !form.isLocked &&
    path[0] === "config" && (
      <Preview
        node={form.path}
        kind={schema["x-json"] ? "json" : kind}
        source={value}
        scope={schema["x-scope"]}
      />
    );

  return (
    <div className={styles.code} onFocus={() => setWasFocused(true)}>
      <CodeInput {...editor} rows={kind === "code" ? 8 : isProse ? 3 : 1} />
      {(isProse || kind === "code") && (
        <IconButton
          icon={Maximize2}
          size="sm"
          className={styles.enlarge}
          label={t`Enlarge ${label}`}
          tabIndex={-1}
          onClick={() => setLarge(true)}
        />
      )}
      {wasFocused && preview}
      {isLarge && (
        <Dialog
          title={`${form.node.title || form.node.id}: ${label}`}
          description={schema.description}
          width={860}
          onClose={() => setLarge(false)}
        >
          <CodeInput {...editor} rows={18} unbounded />
          {preview}
        </Dialog>
      )}
    </div>
  );
}
