/** A node runs a graph of its own, a saved workflow or a document, so choosing one removes the others. */
import { plural, t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { FolderOpen, PencilRuler, WandSparkles } from "lucide-react";
import { workflowNamesQuery } from "@/api/queries";
import { editNode } from "@/commands/edit";
import { setOwnFields } from "@/commands/fields";
import { openNode } from "@/commands/selection";
import { toastWithUndo } from "@/commands/undoToast";
import { cloneJson } from "@/json";
import { setAt } from "@/model/edits";
import { inlineGraph, isPlanned } from "@/model/graphs";
import { typeInfo, wrapperType } from "@/stores/catalog";
import { useDocument } from "@/stores/document";
import { openGraph } from "@/stores/editor";
import { Button, FormRow, Select, Switch } from "@/ui";
import forms from "../forms/forms.module.css";
import {
  asText,
  PLANNED_KEYS,
  siblingOf,
  useNodeForm,
  type NodeForm,
  type SettingProps,
} from "./nodeForm";

const PLANNED_STARTER = { document: "", allow: { types: ["set"], any_url: false } };

function setSource({ nodeKey, node }: NodeForm, source: Record<string, unknown>): void {
  editNode(nodeKey, (draft) => {
    for (const key of ["graph", "workflow", ...PLANNED_KEYS])
      setAt(draft, ["config", key], cloneJson(source)[key]);
  });
  if (inlineGraph(node)?.nodes.length)
    toastWithUndo(
      source.workflow
        ? t`The saved workflow replaced the node’s own graph.`
        : t`The node’s own graph was removed.`,
    );
  else if (isPlanned(node)) toastWithUndo(t`The node no longer makes its graph at run time.`);
}

const drawn = ({ node }: NodeForm) => ({ graph: typeInfo(node.type)?.starter.graph });

export function GraphSetting() {
  const form = useNodeForm();
  const graph = inlineGraph(form.node);
  const isSubgraph = form.node.type === wrapperType()?.type;
  return (
    <div className={forms.stack}>
      {graph ? (
        <Button icon={FolderOpen} onClick={() => openNode(form.nodeKey)}>
          {plural(
            { count: graph.nodes.length },
            { one: "Open the graph · # node", other: "Open the graph · # nodes" },
          )}
        </Button>
      ) : (
        <Button icon={PencilRuler} onClick={() => setSource(form, drawn(form))}>
          {t`Draw a graph here`}
        </Button>
      )}
      {isSubgraph && !isPlanned(form.node) && (
        <Button icon={WandSparkles} onClick={() => setSource(form, PLANNED_STARTER)}>
          {t`Make it at run time`}
        </Button>
      )}
      {graph && isSubgraph && (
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
          tool === undefined
            ? setSource(form, chosen ? { workflow: chosen } : drawn(form))
            : onChange(chosen)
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
