/** A node runs either a graph of its own or a saved workflow, so choosing one removes the other. */
import { plural, t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { FolderOpen, PencilRuler } from "lucide-react";
import { workflowNamesQuery } from "@/api/queries";
import { editNode } from "@/commands/edit";
import { setOwnFields } from "@/commands/fields";
import { openNode } from "@/commands/selection";
import { toastWithUndo } from "@/commands/undoToast";
import { cloneJson } from "@/json";
import { setAt } from "@/model/edits";
import { inlineGraph } from "@/model/graphs";
import { typeInfo, wrapperType } from "@/stores/catalog";
import { useDocument } from "@/stores/document";
import { openGraph } from "@/stores/editor";
import { Button, FormRow, Select, Switch } from "@/ui";
import forms from "../forms/forms.module.css";
import { asText, siblingOf, useNodeForm, type NodeForm, type SettingProps } from "./nodeForm";

function setSource({ nodeKey, node }: NodeForm, workflow: string | undefined): void {
  const graph = workflow ? undefined : cloneJson(typeInfo(node.type)?.starter.graph);
  editNode(nodeKey, (draft) => {
    setAt(draft, ["config", "workflow"], workflow);
    setAt(draft, ["config", "graph"], graph);
  });
  if (inlineGraph(node)?.nodes.length) {
    toastWithUndo(t`The saved workflow replaced the node’s own graph.`);
  }
}

export function GraphSetting() {
  const form = useNodeForm();
  const graph = inlineGraph(form.node);
  if (!graph)
    return (
      <Button icon={PencilRuler} onClick={() => setSource(form, undefined)}>
        {t`Draw a graph here`}
      </Button>
    );

  const count = graph.nodes.length;
  return (
    <div className={forms.stack}>
      <Button icon={FolderOpen} onClick={() => openNode(form.nodeKey)}>
        {plural(count, { one: "Open the graph · # node", other: "Open the graph · # nodes" })}
      </Button>
      {form.node.type === wrapperType()?.type && (
        <FormRow
          inline
          label={t`Has fields of its own`}
          hint={
            graph.state
              ? t`Its fields are reset on each visit.`
              : t`It now reads and writes the fields of the outer graph.`
          }
        >
          {(control) => (
            <Switch
              {...control}
              checked={graph.state !== undefined}
              onChange={(own) => void setOwnFields(form.nodeKey, own)}
            />
          )}
        </FormRow>
      )}
    </div>
  );
}

export function WorkflowSetting({ id, label, value, path, onChange }: SettingProps) {
  const form = useNodeForm();
  const tool = path.length > 2 ? asText(siblingOf(form, path, "name")) : undefined;
  const open = () =>
    tool === undefined ? openNode(form.nodeKey) : openGraph(`${form.path}.${tool}`);
  const { data: saved = [] } = useQuery(workflowNamesQuery);
  const ownId = useDocument((state) => state.id);
  const embedded = useDocument((state) => state.document?.workflows);
  // A workflow inside the file runs instead of a saved one with the same id, so show its name.
  const names = new Map([
    ...saved.filter((other) => other.id !== ownId).map((other) => [other.id, other.name] as const),
    ...Object.entries(embedded ?? {}).map(
      ([key, document]) => [key, t`${{ name: document.name }} (in this file)`] as const,
    ),
  ]);
  const options = [
    { value: "", label: t`None` },
    ...[...names].map(([key, name]) => ({ value: key, label: name })),
  ];
  return (
    <div className={forms.line}>
      <Select
        id={id}
        aria-label={label}
        value={asText(value)}
        options={options}
        onChange={(chosen) =>
          tool === undefined ? setSource(form, chosen || undefined) : onChange(chosen)
        }
      />
      {names.has(asText(value)) && (
        <Button icon={FolderOpen} onClick={open}>
          {t`Open`}
        </Button>
      )}
    </div>
  );
}
