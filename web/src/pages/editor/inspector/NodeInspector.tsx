import { t } from "@lingui/core/macro";
import { Trash2 } from "lucide-react";
import type { Diagnostic } from "@/api/types";
import { editNode } from "@/commands/edit";
import type { Json, WorkflowNode } from "@/model/document";
import { setAt } from "@/model/edits";
import { inlineGraph, joinPath, savedWorkflowId } from "@/model/graphs";
import { groupBy } from "@/model/loops";
import { PROGRAM_NODE } from "@/model/programs";
import type { SceneCard } from "@/model/scene";
import { rowOf, type SettingSchema } from "@/model/settings";
import { schemaOf, useTypeInfo } from "@/stores/catalog";
import { useCheck } from "@/stores/check";
import { useSavedWorkflow } from "@/stores/references";
import { useView } from "@/stores/view";
import { FormRow, IconButton } from "@/ui";
import { Formatted } from "@/ui/Markdown";
import { ValueView } from "@/ui/values";
import { Problems } from "../diagnostics/Problem";
import forms from "../forms/forms.module.css";
import { Section } from "../forms/Section";
import { DrawnNode } from "./DrawnNode";
import { NextSteps } from "./NextSteps";
import { NodeFormContext, rowKey, useNodeForm } from "./nodeForm";
import { NodeHeader } from "./NodeHeader";
import { Policies, POLICY_KEYS, policyRowOf } from "./Policies";
import { useProgramKeys } from "./ProgramKeys";
import { Settings } from "./Setting";
import { THEN, ThenWrites } from "./ThenWrites";

/** The row that shows a diagnostic, or "" for the top of the form. */
function rowFor({ setting }: Diagnostic, schema: SettingSchema, node: WorkflowNode): string {
  const [first = "", ...rest] = setting ?? [];
  if (setting && POLICY_KEYS.includes(String(first))) return rowKey(policyRowOf(setting));
  if (setting && first === THEN) return rowKey(setting);
  const row = first === "config" ? rowOf(schema, node.config, rest) : [];
  return row.length ? rowKey([first, ...row]) : "";
}

export function NodeInspector({ card, node }: { card: SceneCard; node: WorkflowNode }) {
  const { path: graphPath, fields, lock, location } = useView();
  const info = useTypeInfo(node.type);
  const path = joinPath(graphPath, node.id);
  const diagnostics = useCheck((state) => (lock ? undefined : state.byNode.get(path))) ?? [];
  const savedId = savedWorkflowId(node);
  const embedded = savedId ? location?.owner.workflows?.[savedId] : undefined;
  const saved = useSavedWorkflow(embedded ? undefined : savedId);
  const schema = info ? schemaOf(info) : {};
  const problems = groupBy(diagnostics, (diagnostic) => rowFor(diagnostic, schema, node));
  const programOutput = useProgramKeys(node, "output");
  const innerFields = programOutput ?? (inlineGraph(node) ?? embedded ?? saved)?.state;
  const isDrawn = node.type === PROGRAM_NODE;
  const Form = isDrawn ? DrawnNode : Settings;
  const form = {
    nodeKey: card.key,
    node,
    path,
    graphPath,
    schema,
    fields,
    innerFields,
    problems,
    isLocked: lock !== null,
  };
  const setConfig = (config: unknown, group?: string) =>
    editNode(card.key, (draft) => setAt(draft, ["config"], config), group);

  return (
    <NodeFormContext value={form}>
      <NodeHeader />
      <fieldset className={forms.form} disabled={form.isLocked && !isDrawn} data-setting="">
        <Problems diagnostics={problems.get("") ?? []} />
        <Form schema={schema} value={node.config} path={["config"]} onChange={setConfig} />
        <UnknownSettings isTypeKnown={info !== undefined} />
      </fieldset>
      {(node.type !== "fail" || node.then) && <ThenWrites />}
      <Section title={t`Next`} isExpanded>
        <NextSteps card={card} />
      </Section>
      {info && <Policies info={info} />}
      {info && (
        <Section title={t`About ${{ title: info.title }}`}>
          <Formatted text={info.help} />
        </Section>
      )}
    </NodeFormContext>
  );
}

/** Settings that the type doesn't have, or all those of an unknown type. They are kept as they are. */
function UnknownSettings({ isTypeKnown }: { isTypeKnown: boolean }) {
  const { node, nodeKey, schema } = useNodeForm();
  const unknown = Object.entries(node.config ?? {}).filter(
    ([key]) => !Object.hasOwn(schema.properties ?? {}, key),
  );
  const remove = (key: string) =>
    editNode(nodeKey, (draft) => setAt(draft, ["config", key], undefined));
  return unknown.map(([key, value]) => (
    <FormRow
      key={key}
      label={<code>{key}</code>}
      hint={isTypeKnown ? t`This node has no such setting.` : undefined}
      aside={
        isTypeKnown && (
          <IconButton
            icon={Trash2}
            size="sm"
            label={t`Remove ${{ name: key }}`}
            onClick={() => remove(key)}
          />
        )
      }
    >
      <ValueView value={value as Json} />
    </FormRow>
  ));
}
