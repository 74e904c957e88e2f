import { t } from "@lingui/core/macro";
import { useMutation, useQuery } from "@tanstack/react-query";
import { FlaskConical } from "lucide-react";
import { useState, type ComponentProps } from "react";
import { api } from "@/api";
import { latestRuns } from "@/api/queries";
import type { Repeats, Trial } from "@/api/types";
import { UsageLine } from "@/widgets/steps/RunUsage";
import type { Fields, JsonObject } from "@/model/document";
import { fieldsOfScope, nodeTitle } from "@/model/runDocument";
import type { RunLog } from "@/model/runLog";
import { documentPath, scopeOf } from "@/model/runPaths";
import { useDocument } from "@/stores/document";
import { useRun } from "@/stores/run";
import { Badge, Button, Dialog, EmptyState, Loaded, Notice, Section } from "@/ui";
import { formatDuration, shortId } from "@/ui/format";
import { FieldsView } from "@/ui/values";
import styles from "./debugger.module.css";
import { Details } from "./Details";
import { loadLog } from "./loadLog";
import { ConfirmRepeats } from "./ConfirmRepeats";
import { StateFields, useRunState } from "./StateEditor";

interface Step {
  runId: string;
  seq: number;
}

export interface TryTarget {
  workflowId: string;
  /** The node's path in the document. */
  path: string;
  /** The step whose state to use; by default the node's latest. */
  step?: Step;
}

const RUNS_SEARCHED = 10;

async function latestStep({ workflowId, path }: TryTarget): Promise<Step | null> {
  const lastIn = (runId: string, log: RunLog) => {
    const visit = [...log.visits.values()].findLast(
      ({ node, started }) => started && documentPath(node) === path,
    );
    return visit ? { runId, seq: visit.seq } : null;
  };
  const { runId, live } = useRun.getState();
  const inOpenRun = runId && lastIn(runId, live);
  if (inOpenRun) return inOpenRun;
  for (const { id } of await latestRuns(workflowId, RUNS_SEARCHED)) {
    const found = lastIn(id, await loadLog(id));
    if (found) return found;
  }
  return null;
}

export default function TryDialog({ onClose, ...target }: TryTarget & { onClose: () => void }) {
  const draft = useDocument((state) => state.document);
  const pinned = useRun((state) => state.document);
  const document = draft ?? pinned;
  const fields = document ? fieldsOfScope(document, scopeOf(target.path)) : {};
  const [values, setValues] = useState<JsonObject>({});
  const [repeats, setRepeats] = useState<Repeats>();
  const source = useQuery({
    queryKey: ["try", target],
    queryFn: async () => target.step ?? (await latestStep(target)),
    gcTime: 0,
    staleTime: Infinity,
  });
  const trial = useMutation({
    mutationFn: async ({ runId, seq, agreed }: Step & { agreed?: boolean }) => {
      const earlier = agreed ? undefined : await api.previewTrial(runId, seq);
      setRepeats(earlier?.count ? earlier : undefined);
      if (earlier?.count) return undefined;
      return api.tryNode(runId, { before: seq, document: draft ?? undefined, values });
    },
  });
  return (
    <Dialog
      title={t`Try “${{ title: nodeTitle(document, target.path) }}”`}
      description={t`Only this node runs, with its current settings. No run is changed. Calls to models and services are real.`}
      width={860}
      onClose={onClose}
      onSubmit={() => source.data && trial.mutate(source.data)}
      footer={
        <Button
          type="submit"
          variant="primary"
          icon={FlaskConical}
          disabled={!source.data}
          busy={trial.isPending}
        >
          {t`Try it`}
        </Button>
      }
    >
      <Loaded query={source}>
        {(step) =>
          step ? (
            <div className={styles.halves}>
              <Section title={t`State`} aside={t`From run ${{ id: shortId(step.runId) }}`}>
                <StateBefore step={step} fields={fields} values={values} onChange={setValues} />
              </Section>
              <Section
                title={t`Result`}
                aside={trial.data && formatDuration(trial.data.duration_ms)}
              >
                {trial.error && <Notice tone="danger">{trial.error.message}</Notice>}
                {trial.data && <Result trial={trial.data} fields={fields} />}
                {!trial.data && !trial.error && (
                  <p className={styles.quiet}>
                    {trial.isPending ? t`Running…` : t`Nothing has been tried yet.`}
                  </p>
                )}
              </Section>
              {repeats && (
                <ConfirmRepeats
                  outlook={{ repeats }}
                  action={t`Try it`}
                  onConfirm={() => trial.mutate({ ...step, agreed: true })}
                  onClose={() => setRepeats(undefined)}
                />
              )}
            </div>
          ) : (
            <EmptyState icon={FlaskConical} title={t`No recent run reached this node`}>
              {t`Run the workflow once. After that, you can try the node with the state from that run.`}
            </EmptyState>
          )
        }
      </Loaded>
    </Dialog>
  );
}

function StateBefore({
  step,
  ...editor
}: { step: Step } & Omit<ComponentProps<typeof StateFields>, "state">) {
  return (
    <Loaded query={useRunState(step.runId, step.seq)}>
      {(state) => <StateFields state={state} {...editor} />}
    </Loaded>
  );
}

function Result({ trial, fields }: { trial: Trial; fields: Fields }) {
  const { error, writes, ports, details, usage } = trial;
  return (
    <div className={styles.stack}>
      {error && (
        <Notice tone="danger" title={error.code}>
          {error.message}
        </Notice>
      )}
      {writes && <FieldsView values={writes} fields={fields} />}
      {ports.length > 0 && (
        <div className={styles.tags}>
          <span className={styles.quiet}>{t`Leaves by`}</span>
          {ports.map((port) => (
            <Badge key={port}>{port}</Badge>
          ))}
        </div>
      )}
      <Details details={details} />
      {usage && <UsageLine usage={usage} />}
    </div>
  );
}
