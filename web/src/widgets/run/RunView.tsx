import { ph, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { useMutation } from "@tanstack/react-query";
import { ArrowLeft, CloudAlert, GitCompareArrows, CircleStop, SearchX } from "lucide-react";
import { useState } from "react";
import { isRefusal } from "@/api";
import type { Run } from "@/api/types";
import { SaveAsTest } from "./SaveAsTest";
import { isCallers } from "@/model/runChat";
import { isUnderWay } from "@/model/runVisit";
import { useDocument } from "@/stores/document";
import { useRun } from "@/stores/run";
import { useSession } from "@/stores/session";
import {
  Button,
  Disclosure,
  EmptyState,
  IconButton,
  Loading,
  Notice,
  Section,
  StatusBadge,
  Time,
  toastError,
} from "@/ui";
import { formatList, shortId } from "@/ui/format";
import { statusOfRun } from "@/ui/Status";
import { FieldsView } from "@/ui/values";
import { preloadable, Unseen } from "@/ui/preloadable";
import { cancelRun } from "@/commands/runActions";
import { Attention } from "./Attention";
import { CallersThread } from "./CallersThread";
import { EraseButton } from "./EraseButton";
import { showRun } from "@/commands/showRun";
import styles from "@/widgets/steps/run.module.css";
import { Steps } from "@/widgets/steps/Steps";
import { Streams } from "./Streams";
import { startedByTrigger } from "./wording";

const CompareDialog = preloadable(
  async () => (await import("@/widgets/debugger/CompareDialog")).default,
  Unseen,
);

/** The open run: first whatever needs a person, then its output and its steps. */
export function RunView() {
  const run = useRun((state) => state.run);
  const fields = useRun((state) => state.document?.state);
  const loadError = useRun((state) => state.loadError);
  const online = useSession((state) => state.online);
  const inEditor = useDocument((state) => state.id !== null);
  if (!run && !loadError) return <Loading />;
  if (!run) {
    const isGone = isRefusal(loadError, "not-found");
    return (
      <EmptyState
        icon={isGone ? SearchX : CloudAlert}
        title={isGone ? t`There is no such run` : t`This run didn’t load`}
        action={<Button onClick={() => showRun(null)}>{t`Back`}</Button>}
      >
        {isGone ? t`It may have been erased, or deleted because of its age.` : loadError?.message}
      </EmptyState>
    );
  }
  const { input, output } = run;
  return (
    <div className={styles.panel}>
      <RunHeader run={run} />
      <div className={styles.scroll}>
        <div className={styles.body}>
          {!online && isUnderWay(run.status) && !run.on_hold && (
            <Notice tone="warning">
              {t`The server can’t be reached. This run is safe, and continues when the server is back.`}
            </Notice>
          )}
          <Attention run={run} />
          <Streams />
          {run.status === "succeeded" && output && Object.keys(output).length > 0 && (
            <Section title={t`Output`}>
              <FieldsView values={output} fields={fields} prose />
            </Section>
          )}
          <Steps />
          {input && Object.keys(input).length > 0 && (
            <Disclosure title={t`Input`}>
              <FieldsView values={input} fields={fields} />
            </Disclosure>
          )}
          <RunOrigin run={run} />
          {inEditor && isCallers(run) && <CallersThread run={run} action={t`New run`} />}
        </div>
      </div>
    </div>
  );
}

function RunOrigin({ run }: { run: Run }) {
  const { trigger, started_by, version, forked_from } = run;
  return (
    <p className={styles.quiet}>
      <Trans>Started {ph({ time: <Time at={run.created_at} /> })}</Trans>
      {trigger && ` · ${startedByTrigger(trigger)}`}
      {started_by.length > 0 && ` · ${t`Run by ${{ names: formatList(started_by) }}`}`}
      {version && ` · ${t`Version ${{ number: version }}`}`}
      {forked_from && (
        <>
          {" · "}
          <Trans>
            Fork of{" "}
            <button className={styles.link} onClick={() => showRun(forked_from)}>
              run {ph({ id: shortId(forked_from) })}
            </button>
          </Trans>
        </>
      )}
    </p>
  );
}

function RunHeader({ run }: { run: Run }) {
  const inEditor = useDocument((state) => state.id !== null);
  const [comparing, setComparing] = useState(false);
  const cancel = useMutation({ mutationFn: () => cancelRun(run.id), onError: toastError });
  return (
    <div className={styles.header}>
      <IconButton
        icon={ArrowLeft}
        label={inEditor ? t`New run and past runs` : t`All runs`}
        onClick={() => showRun(null)}
      />
      <h2>
        <Trans>
          Run <code title={run.id}>{ph({ id: shortId(run.id) })}</code>
        </Trans>
      </h2>
      <span role="status" aria-label={t`Run status`} className={styles.status}>
        <StatusBadge status={statusOfRun(run)} />
      </span>
      {inEditor && <SaveAsTest run={run} />}
      <IconButton
        icon={GitCompareArrows}
        label={t`Compare with another run`}
        onClick={() => setComparing(true)}
      />
      <EraseButton run={run} extent="run" />
      {isUnderWay(run.status) && (
        <Button size="sm" icon={CircleStop} busy={cancel.isPending} onClick={() => cancel.mutate()}>
          {t`Cancel`}
        </Button>
      )}
      {comparing && <CompareDialog run={run} onClose={() => setComparing(false)} />}
    </div>
  );
}
