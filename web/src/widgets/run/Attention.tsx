import { t } from "@lingui/core/macro";
import { Crosshair, Plug, RotateCw } from "lucide-react";
import { useState } from "react";
import type { Run } from "@/api/types";
import { ApprovalCard } from "@/widgets/approvals/ApprovalCard";
import { nodeTitle, runNode } from "@/model/runDocument";
import { useDocument } from "@/stores/document";
import { revealNode } from "@/stores/editor";
import { reloadRun, useRun } from "@/stores/run";
import { Button, Notice } from "@/ui";
import { usePaged } from "@/ui/usePaged";
import { preloadable, Unseen } from "@/ui/preloadable";
import { ConnectionDialog } from "@/widgets/connections/ConnectionDialog";
import { ReleaseButton } from "@/widgets/hold/ReleaseButton";
import { SetUpBase } from "@/widgets/knowledge/SetUpBase";
import { WaitCard } from "./WaitCard";

const PausedCard = preloadable(
  async () => (await import("@/widgets/debugger/PausedCard")).default,
  Unseen,
);
const ResumeDialog = preloadable(
  async () => (await import("@/widgets/debugger/ResumeDialog")).default,
  Unseen,
);

/** Shows what needs a person: approvals, waits, breakpoints and failures. */
export function Attention({ run }: { run: Run }) {
  const approvals = usePaged(run.approvals);
  const waits = usePaged(run.waits);
  return (
    <>
      {(run.status === "failed" || run.status === "cancelled") && <Stopped run={run} />}
      {run.on_hold && (
        <Notice
          tone="warning"
          title={t`This run is on hold`}
          action={<ReleaseButton runId={run.id} />}
        >
          {t`It was restored from a backup. The original run may have continued after the backup was made. This run continues when an admin releases it.`}
        </Notice>
      )}
      {run.status === "paused" && !run.on_hold && <PausedCard runId={run.id} />}
      {approvals.shown.map((approval) => (
        <ApprovalCard key={approval.id} approval={approval} onAnswered={() => void reloadRun()} />
      ))}
      {approvals.more}
      {waits.shown.map((wait, index) => (
        <WaitCard
          key={`${wait.node} ${waits.shown.slice(0, index).filter(({ node }) => node === wait.node).length}`}
          runId={run.id}
          wait={wait}
          isOnHold={run.on_hold}
        />
      ))}
      {waits.more}
    </>
  );
}

function Stopped({ run }: { run: Run }) {
  const document = useRun((state) => state.document);
  const inEditor = useDocument((state) => state.id !== null);
  const [dialog, setDialog] = useState<"resume" | "connection" | null>(null);
  const { error } = run;
  const path = error?.node ?? error?.loop?.[0];
  const node = path ? runNode(document, path) : undefined;
  const connection = error?.connection?.name ?? node?.config?.connection;
  const kind = error?.connection?.kind ?? "openai";
  const isMissing = error?.code === "no-connection";
  const isRefused =
    error?.code === "no-prices" ||
    (error?.code === "model-error" && [401, 403, 404].includes(error.status ?? 0));
  const failure = error?.node
    ? t`${{ node: nodeTitle(document, error.node) }} failed`
    : t`The run failed`;
  return (
    <>
      <Notice
        tone={error ? "danger" : "neutral"}
        title={error ? failure : t`This run was cancelled`}
        action={
          <>
            {(isMissing || isRefused) && (
              <Button
                size="sm"
                variant="primary"
                icon={Plug}
                onClick={() => setDialog("connection")}
              >
                {isMissing ? t`Add the connection` : t`Edit the connection`}
              </Button>
            )}
            {error?.knowledge && (
              <SetUpBase
                name={error.knowledge}
                size="sm"
                variant="primary"
                onReady={() => setDialog("resume")}
              />
            )}
            {path && inEditor && (
              <Button size="sm" icon={Crosshair} onClick={() => revealNode(path)}>
                {t`Show on canvas`}
              </Button>
            )}
            <Button size="sm" icon={RotateCw} onClick={() => setDialog("resume")}>
              {t`Resume…`}
            </Button>
          </>
        }
      >
        {error?.message ?? t`Its finished steps are kept.`}
      </Notice>
      {dialog === "resume" && <ResumeDialog runId={run.id} onClose={() => setDialog(null)} />}
      {dialog === "connection" && (
        <ConnectionDialog
          kind={kind}
          name={typeof connection === "string" ? connection : "default"}
          onSaved={() => setDialog("resume")}
          onClose={() => setDialog((open) => (open === "connection" ? null : open))}
        />
      )}
    </>
  );
}
