import { t } from "@lingui/core/macro";
import { FastForward, Play, StepForward } from "lucide-react";
import { useRef } from "react";
import { useShallow } from "zustand/react/shallow";
import { api } from "@/api";
import { resumeRun, type Changes } from "@/commands/runActions";
import { graphTitle, nodeTitle } from "@/model/runDocument";
import { scopeOf } from "@/model/runPaths";
import type { Visit } from "@/model/runVisit";
import { useRun } from "@/stores/run";
import { useDraft } from "@/stores/useDraft";
import { Button, Notice } from "@/ui";
import { formatList } from "@/ui/format";
import styles from "./debugger.module.css";
import { MendingForm } from "./MendingForm";
import { useMending } from "./useMending";

export default function PausedCard({ runId }: { runId: string }) {
  const paused = useRun(
    useShallow((state) =>
      [...state.live.visits.values()].filter(
        (visit) => visit.status === "paused" && !visit.started,
      ),
    ),
  );
  const stop = useRun((state) => state.events.findLast(({ type }) => type === "run.paused")?.seq);
  // A timer or an answer on another branch makes a new stop, and must not undo what was typed.
  const change = useRun(
    (state) =>
      state.events.findLast(({ type }) => type === "node.paused" || type === "state.edited")?.seq,
  );
  const resumed = useRun((state) => state.events.findLast(({ type }) => type === "run.resumed"));
  // Stepping stays with one item or branch, and follows it into its subgraphs.
  const [followed, follow] = useDraft(`pause.${runId}.scope`, "");
  const near = paused.filter(({ scopeKey }) => scopeKey.startsWith(followed));
  const first = near.find(({ seq }) => seq > (resumed?.seq ?? 0)) ?? near[0] ?? paused[0];
  if (!first) return null;
  const id = `${runId}.${stop}`;
  const props = { id, draft: `${runId}.${change}`, runId, paused, first };
  return <Pause key={id} {...props} onGo={follow} />;
}

interface PauseProps {
  id: string;
  draft: string;
  runId: string;
  paused: Visit[];
  first: Visit;
  onGo: (scope: string) => void;
}

function Pause({ id, draft, runId, paused, first, onGo }: PauseProps) {
  const form = useRef<HTMLFormElement>(null);
  const document = useRun((state) => state.document);
  const [edits, setEdits] = useDraft<Changes["edits"]>(`pause.${draft}`, {});
  const mending = useMending({
    id,
    edits,
    scope: first.id,
    preview: (changes, show) => api.previewResume(runId, changes, show),
  });
  const outlook = mending.view.data?.outlook;
  const placeOf = (visit: Visit) =>
    outlook?.graphs.find(({ visits }) => visits.includes(visit.id))?.scope ?? visit.scopeKey;
  const shown = paused.find((visit) => placeOf(visit) === outlook?.state.scope) ?? first;
  const { node, scopeKey } = shown;
  const scope = placeOf(shown);
  const here = paused.filter((visit) => placeOf(visit) === scope);
  const title = formatList([...new Set(here.map((visit) => nodeTitle(document, visit.node)))]);
  const places = new Set(paused.map(placeOf)).size;

  function go(options: { step?: boolean; alone: boolean }) {
    if (!form.current?.reportValidity()) return;
    mending.go((changes) => {
      onGo(scopeKey);
      return resumeRun(runId, { ...changes, ...options, scope });
    });
  }
  const button = { size: "sm", disabled: mending.isBusy } as const;
  return (
    <form
      ref={form}
      className={styles.stack}
      aria-label={t`Breakpoint`}
      onSubmit={(event) => event.preventDefault()}
    >
      <Notice
        tone="paused"
        title={t`Paused before ${title}`}
        action={
          <>
            <Button
              {...button}
              variant="primary"
              icon={Play}
              onClick={() => go({ alone: places > 1 })}
            >
              {t`Continue`}
            </Button>
            <Button
              {...button}
              icon={StepForward}
              onClick={() => go({ step: true, alone: places > 1 })}
            >
              {t`Step`}
            </Button>
            {places > 1 && (
              <Button {...button} icon={FastForward} onClick={() => go({ alone: false })}>
                {t`Continue all ${places}`}
              </Button>
            )}
          </>
        }
      >
        {scopeOf(node)
          ? t`In ${{ graph: graphTitle(document, scopeOf(node)) }}. You can change the state first.`
          : t`You can change the state first.`}
      </Notice>
      <MendingForm mending={mending} action={t`Continue`} edits={edits} onEdit={setEdits} />
    </form>
  );
}
