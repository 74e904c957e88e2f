import { t } from "@lingui/core/macro";
import type { Outlook } from "@/api/types";
import type { Changes } from "@/commands/runActions";
import { withKey } from "@/json";
import type { WorkflowDocument } from "@/model/document";
import { graphTitle, nodeTitle } from "@/model/runDocument";
import { scopeOf } from "@/model/runPaths";
import { own } from "@/model/values";
import { useRun } from "@/stores/run";
import { FormRow, Loaded, Notice, Section, Select, Switch } from "@/ui";
import { formatList } from "@/ui/format";
import { ConfirmRepeats } from "./ConfirmRepeats";
import { StateFields } from "./StateEditor";
import type { Mending } from "./useMending";

interface MendingFormProps {
  mending: Mending;
  /** The verb of the button that goes on. */
  action: string;
  edits: Changes["edits"];
  onEdit: (edits: Changes["edits"]) => void;
}

type StoppedGraph = Outlook["graphs"][number];

/** A branch's `scope` is the key of a visit, which ends in `/step.node`. */
function scopeKeyOf({ scope, visits }: StoppedGraph): string {
  return visits.length > 0 ? scopeOf(scope) : scope;
}

function titleOf(document: WorkflowDocument | null, { path, visits }: StoppedGraph): string {
  if (visits.length === 0) return path ? graphTitle(document, path) : t`The whole workflow`;
  const ids = visits.map((visit) => visit.slice(visit.lastIndexOf(".") + 1));
  const nodes = formatList(ids.map((id) => nodeTitle(document, path ? `${path}/${id}` : id)));
  return path
    ? t`The branch at ${nodes}, in ${{ graph: graphTitle(document, path) }}`
    : t`The branch at ${nodes}`;
}

/** What should be different when a run goes on: the workflow, the state of any graph, or neither. */
export function MendingForm({ mending, action, edits, onEdit }: MendingFormProps) {
  const document = useRun((state) => state.document);
  const { view, latest, question } = mending;
  return (
    <Loaded query={view}>
      {({ outlook: { draft_differs, graphs, state, obstacle } }) => {
        const values = own(edits, state.scope) ?? {};
        const isMended = graphs.some(
          (graph) =>
            obstacle?.field &&
            scopeKeyOf(graph) === (obstacle.scope ?? "") &&
            own(own(edits, graph.scope) ?? {}, obstacle.field) !== undefined,
        );
        const problem = mending.error ?? (isMended ? undefined : obstacle?.message);
        const options = graphs.map((graph) => {
          const name = titleOf(document, graph);
          const isEdited = Object.keys(own(edits, graph.scope) ?? {}).length > 0;
          return { value: graph.scope, label: isEdited ? t`${name} (changed)` : name };
        });
        return (
          <>
            {problem && <Notice tone="danger">{problem}</Notice>}
            {(draft_differs || latest) && (
              <FormRow
                inline
                label={t`Use the current draft`}
                hint={t`It, or a workflow that it uses, differs from what this run uses.`}
              >
                {(control) => <Switch {...control} checked={latest} onChange={mending.setLatest} />}
              </FormRow>
            )}
            <Section
              title={t`State`}
              aside={
                state.visits.length > 0
                  ? t`A changed field reaches every branch`
                  : t`A changed field skips its reducer`
              }
            >
              {(graphs.length > 1 || state.path) && (
                <Select
                  aria-label={t`State of`}
                  options={options}
                  value={state.scope}
                  onChange={mending.pick}
                />
              )}
              <StateFields
                key={state.scope}
                state={state.values}
                fields={state.fields}
                values={values}
                onChange={(changed) => onEdit(withKey(edits, state.scope, changed))}
              />
            </Section>
            {question && <ConfirmRepeats {...question} action={action} />}
          </>
        );
      }}
    </Loaded>
  );
}
