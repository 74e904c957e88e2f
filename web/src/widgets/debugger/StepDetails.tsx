import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { GitFork, X } from "lucide-react";
import { useState } from "react";
import { api } from "@/api";
import type { StepReport } from "@/api/types";
import { AnswerLine } from "@/widgets/approvals/AnswerLine";
import { forkRun } from "@/commands/runActions";
import { InnerEntries } from "@/widgets/steps/InnerEntries";
import { Reasoning } from "@/widgets/steps/Reasoning";
import { UsageLine } from "@/widgets/steps/RunUsage";
import { Faults } from "@/widgets/steps/Steps";
import { VisitTags } from "@/widgets/steps/VisitTags";
import { runsProgram } from "@/model/programs";
import { visitTitle, runNode } from "@/model/runDocument";
import { documentPath, scopeOf } from "@/model/runPaths";
import type { Visit } from "@/model/runVisit";
import { selectVisit, useRun } from "@/stores/run";
import { Button, IconButton, Loaded, Section, StatusIcon, Tabs, type Option } from "@/ui";
import { Markdown } from "@/ui/Markdown";
import { FieldsView } from "@/ui/values";
import { ChangesDialog } from "./ChangesDialog";
import styles from "./debugger.module.css";
import { Details } from "./Details";
import { StateDiff } from "./StateDiff";
import { TryNodeButton } from "./TryNodeButton";

const tabs = (): Option<"what" | "before">[] => [
  { value: "what", label: t`What happened` },
  { value: "before", label: t`State before` },
];

export function StepDetails({ runId, visit }: { runId: string; visit: Visit }) {
  const title = useRun((state) => visitTitle(state, visit));
  const workflowId = useRun((state) => state.run?.workflow);
  const [tab, setTab] = useState<"what" | "before">("what");
  const [forking, setForking] = useState(false);
  const progress = visit.calls.map(({ end }) => end?.status);
  const report = useQuery({
    queryKey: [
      "step",
      runId,
      visit.seq,
      visit.status,
      visit.attempt,
      Boolean(visit.text),
      progress,
    ],
    queryFn: () => api.step(runId, visit.seq),
    enabled: visit.started,
    placeholderData: (previous, query) => (query?.queryKey[2] === visit.seq ? previous : undefined),
  });
  const actions = visit.started && (
    <>
      {workflowId && (
        <TryNodeButton
          workflowId={workflowId}
          path={documentPath(visit.node)}
          step={{ runId, seq: visit.seq }}
        />
      )}
      {!visit.replaced && !scopeOf(visit.node).includes(".") && (
        <Button size="sm" icon={GitFork} onClick={() => setForking(true)}>
          {t`Fork from here`}
        </Button>
      )}
    </>
  );
  return (
    <section className={styles.details} aria-label={t`Step ${title}`}>
      <div className={styles.head}>
        <StatusIcon status={visit.status} />
        <h2 title={visit.node}>{title}</h2>
        <VisitTags visit={visit} />
        <IconButton
          icon={X}
          size="sm"
          label={t`Close the step`}
          onClick={() => selectVisit(null)}
        />
      </div>
      <Tabs
        label={t`Step`}
        className={styles.tabs}
        tabs={tabs()}
        value={tab}
        onChange={setTab}
        aside={actions}
      >
        <div className={styles.padded}>
          {visit.started ? (
            <Loaded query={report}>
              {(step) =>
                tab === "what" ? (
                  <Happened visit={visit} step={step} />
                ) : (
                  <FieldsView values={step.before} fields={step.fields} />
                )
              }
            </Loaded>
          ) : visit.kept ? (
            <>
              <p
                className={styles.quiet}
              >{t`This step didn’t run again. It kept its earlier result.`}</p>
              <FieldsView values={visit.writes} />
            </>
          ) : (
            <p className={styles.quiet}>{t`The run stopped before this step started.`}</p>
          )}
        </div>
      </Tabs>
      {forking && (
        <ChangesDialog
          title={t`Fork from “${title}”`}
          description={t`A new run starts here. Earlier steps don’t run again, and this run is kept.`}
          action={t`Start the fork`}
          id={`${runId} ${visit.seq}`}
          preview={(changes, show) =>
            api.previewFork(runId, { ...changes, before: visit.seq }, show)
          }
          onConfirm={(changes) => forkRun(runId, visit.seq, changes)}
          onClose={() => setForking(false)}
        />
      )}
    </section>
  );
}

function Happened({ visit, step }: { visit: Visit; step: StepReport }) {
  // A program's models may write text that it doesn't keep in its state.
  const isProgram = useRun((state) => runsProgram(runNode(state.document, visit.node)));
  return (
    <>
      <Faults visit={visit} />
      {visit.answer && <AnswerLine answer={visit.answer} />}
      {visit.cached && (
        <p
          className={styles.quiet}
        >{t`The result came from the cache, so the node did no work.`}</p>
      )}
      {visit.inner.length > 0 && (
        <Section title={t`Inside the program`}>
          <InnerEntries visit={visit} />
        </Section>
      )}
      <Details
        details={step.details.filter(({ kind }) => kind !== "warnings" && kind !== "attachment")}
      />
      <Reasoning visit={visit} />
      {(isProgram || !step.after) && visit.text && (
        <Section title={isProgram ? t`Latest text from a model` : t`Reply so far`}>
          <Markdown text={visit.text} />
        </Section>
      )}
      {step.after && (
        <Section title={t`Changes`}>
          <StateDiff before={step.before} after={step.after} fields={step.fields} />
        </Section>
      )}
      {visit.usage && <UsageLine usage={visit.usage} />}
    </>
  );
}
