import { t } from "@lingui/core/macro";
import { editDocument, editGraph } from "@/commands/edit";
import { switchBranches } from "@/commands/refactor";
import { runCommand } from "@/commands/registry";
import type { JsonNumber } from "@/json";
import { branchModeOf } from "@/model/document";
import { setAt } from "@/model/edits";
import { useCheck } from "@/stores/check";
import { useView } from "@/stores/view";
import { Button, FormRow, Input, NumberBox, Textarea } from "@/ui";
import { Segments } from "@/ui/Segments";
import { Problems } from "../diagnostics/Problem";
import forms from "../forms/forms.module.css";
import { Section } from "../forms/Section";
import { RunInterface } from "../state/RunInterface";
import { WorkflowName } from "../frame/WorkflowName";
import { BudgetSettings } from "./BudgetSettings";
import styles from "./Inspector.module.css";

/** The default step limit is the number of nodes plus this. */
const EXTRA_STEPS = 100;

/** With nothing selected: the settings of the workflow, or of the subgraph that is open. */
export function GraphInspector() {
  const { location, path, lock } = useView();
  const problems = useCheck((state) => state.diagnostics).filter(
    (item) => !lock && item.graph === path && (item.node ?? path) === path,
  );
  if (!location) return null;
  const { owner, graph, ownPath, trail } = location;
  const setDescription = (text: string) =>
    editDocument((draft) => setAt(draft, ["description"], text || undefined), "description");
  const setMaxSteps = (steps: JsonNumber | undefined) =>
    editGraph((draft) => setAt(draft, ["max_steps"], steps), `${path} max_steps`);
  return (
    <>
      <h2 className={styles.heading}>
        {ownPath
          ? t`Inside ${{ title: trail.at(-1)?.title || trail.at(-1)?.id || "" }}`
          : t`Workflow`}
      </h2>
      <fieldset className={forms.form} disabled={lock !== null} data-setting="">
        {graph.nodes.length > 0 && <Problems diagnostics={problems} />}
        {!ownPath && (
          <>
            <FormRow label={t`Name`}>
              {(control) =>
                lock ? <Input {...control} value={owner.name} /> : <WorkflowName {...control} />
              }
            </FormRow>
            <FormRow label={t`Description`}>
              {(control) => (
                <Textarea
                  {...control}
                  rows={3}
                  placeholder={t`What this workflow does`}
                  value={owner.description ?? ""}
                  onChange={({ target }) => setDescription(target.value)}
                />
              )}
            </FormRow>
            <FormRow
              label={t`Parallel branches`}
              hint={
                branchModeOf(owner) === "independent"
                  ? t`No branch waits for another. Their writes are merged where they meet.`
                  : t`All branches take each step together, as in LangGraph. A slow node holds up the others.`
              }
            >
              {() => (
                <Segments
                  label={t`Parallel branches`}
                  options={[
                    { value: "independent", label: t`Independent` },
                    { value: "lockstep", label: t`Lockstep` },
                  ]}
                  value={branchModeOf(owner)}
                  onChange={(mode) => void switchBranches(mode)}
                />
              )}
            </FormRow>
          </>
        )}
        <FormRow
          label={t`Step limit`}
          hint={t`A run fails if it takes more steps than this without a pause. This stops endless loops.`}
        >
          {(control) => (
            <NumberBox
              {...control}
              isWhole
              min={1}
              unit={t`steps`}
              placeholder={String(graph.nodes.length + EXTRA_STEPS)}
              value={graph.max_steps}
              onChange={setMaxSteps}
            />
          )}
        </FormRow>
      </fieldset>
      {!ownPath && <RunInterface document={owner} />}
      {!ownPath && <BudgetSettings budget={owner.budget} isLocked={lock !== null} />}
      <Section title={t`Getting started`} isExpanded>
        <p className={forms.hint}>
          {t`Select a node to change its settings. To connect two nodes, drag from a port to the other node. To add the next node, drag from a port to an empty place.`}
        </p>
        <Button size="sm" className={forms.add} onClick={() => runCommand("shortcuts")}>
          {t`Keyboard shortcuts`}
        </Button>
      </Section>
    </>
  );
}
