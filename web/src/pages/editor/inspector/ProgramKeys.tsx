import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { programQuery } from "@/api/programs";
import { putField } from "@/commands/fields";
import { objectFrom, withKey } from "@/json";
import { isRecord, type Fields, type WorkflowNode } from "@/model/document";
import { typeName } from "@/model/fields";
import { nameProblem } from "@/model/names";
import { PROGRAM } from "@/model/programs";
import { own } from "@/model/values";
import { useEditor } from "@/stores/editor";
import { Button } from "@/ui";
import styles from "../project/project.module.css";
import { asText, undoGroup, useNodeForm, type SettingProps } from "./nodeForm";

/** The keys that a `langgraph` node can give to its program or take from it. Undefined for other nodes. */
export function useProgramKeys(node: WorkflowNode, side: "input" | "output"): Fields | undefined {
  const passes = node.type === PROGRAM && !node.config?.shares_state;
  const { data } = useQuery(programQuery(passes ? asText(node.config?.graph) : ""));
  if (!passes) return undefined;
  return objectFrom(
    (data?.[side] ?? []).map((key) => [
      key,
      { type: (data && own(data.keys, key)?.type) ?? "any" },
    ]),
  );
}

/** Under `inputs` or `outputs`: a button for each of the program's keys that isn't passed yet. */
export function ProgramKeys({ path, value, onChange }: SettingProps) {
  const form = useNodeForm();
  const isInput = path.at(-1) === "inputs";
  const keys = useProgramKeys(form.node, isInput ? "input" : "output") ?? {};
  const entries = isRecord(value) ? value : {};
  const offered = Object.entries(keys).filter(([key]) =>
    isInput
      ? !Object.hasOwn(entries, key)
      : !nameProblem(key, []) &&
        !Object.hasOwn(entries, key) &&
        !Object.values(entries).includes(key),
  );
  if (offered.length === 0) return null;

  const add = (key: string) => {
    const group = `${undoGroup(form, path)} ${key}`;
    const hasField = Object.hasOwn(form.fields, key);
    if (!isInput && !hasField) putField(key, keys[key]!, { group, path: form.graphPath });
    onChange(withKey(entries, key, hasField || !isInput ? key : ""), group);
    if (isInput && !hasField) useEditor.setState({ settingToFocus: [...path, key] });
  };
  return (
    <div
      role="group"
      aria-label={isInput ? t`The program’s input keys` : t`The program’s output keys`}
      className={styles.keys}
    >
      {offered.map(([key, { type }]) => (
        <Button key={key} size="sm" icon={Plus} title={typeName(type)} onClick={() => add(key)}>
          <code>{key}</code>
        </Button>
      ))}
    </div>
  );
}
