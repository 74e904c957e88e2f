import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { CloudOff, FileQuestion } from "lucide-react";
import { useEffect } from "react";
import { api, isRefusal } from "@/api";
import { listenForShortcuts } from "@/commands/shortcuts";
import { Canvas } from "./canvas/Canvas";
import { preloadCodeInput } from "./code/CodeInput";
import { CommandButton } from "./controls/CommandControls";
import { EditQuestionDialog } from "./overlays/EditQuestionDialog";
import { Overlays } from "./overlays/Overlays";
import { TimelineDock } from "@/widgets/debugger/TimelineDock";
import { ProblemsDrawer } from "./diagnostics/ProblemsDrawer";
import { HoldBanner } from "@/widgets/hold/HoldBanner";
import { Palette } from "./palette/Palette";
import { useRunInUrl } from "@/widgets/run/useRunInUrl";
import { OtherEdits } from "./frame/OtherEdits";
import { SaveProblem } from "./frame/SaveStatus";
import { loadCatalog } from "@/stores/catalog";
import { useDocument } from "@/stores/document";
import { useEditor } from "@/stores/editor";
import { sendDrafts } from "@/stores/outbox";
import { useView } from "@/stores/view";
import { openWorkflow } from "@/stores/openWorkflow";
import { EmptyState, LinkButton, Loading } from "@/ui";
import { usePageTitle } from "@/ui/usePageTitle";
import styles from "./EditorPage.module.css";
import { EditorPanel } from "./EditorPanel";
import { EditorToolbar } from "./EditorToolbar";

const RETRY_MS = 2000;
const PRELOAD_MS = 300;

export function EditorPage({ workflowId }: { workflowId: string }) {
  // Fetch the workflow once. After that, the document store holds the draft.
  const {
    data: workflow,
    error,
    failureReason,
  } = useQuery({
    queryKey: ["opening", workflowId],
    queryFn: async () => {
      const saved = sendDrafts().then(() => api.workflow(workflowId));
      return (await Promise.all([saved, loadCatalog()]))[0];
    },
    staleTime: "static",
    gcTime: 0,
    retry: (_, reason) => isRefusal(reason, "offline"),
    retryDelay: RETRY_MS,
  });
  useEffect(() => workflow && openWorkflow(workflow), [workflow]);
  const isOpen = useView((view) => view.location !== null);
  const isThisOne = useDocument((state) => state.id === workflowId);

  if (isOpen && isThisOne) return <Editor workflowId={workflowId} />;
  const back = <LinkButton href="/">{t`Go to the workflows`}</LinkButton>;
  return (
    <main className={styles.page}>
      {error && (
        <EmptyState icon={FileQuestion} title={t`This workflow can’t be opened`} action={back}>
          {error.message}
        </EmptyState>
      )}
      {!error && failureReason && (
        <EmptyState icon={CloudOff} title={t`Waiting for the server`}>
          {t`The workflow opens when the server is back. Your unsaved edits are kept in this browser.`}
        </EmptyState>
      )}
      {!error && !failureReason && <Loading />}
    </main>
  );
}

function Editor({ workflowId }: { workflowId: string }) {
  const name = useDocument((state) => state.document?.name ?? "");
  const isPanelOpen = useEditor((state) => state.isPanelOpen);
  const areProblemsOpen = useEditor((state) => state.areProblemsOpen);
  usePageTitle(name);
  useRunInUrl();
  useEffect(listenForShortcuts, []);
  useEffect(() => {
    const timer = setTimeout(preloadCodeInput, PRELOAD_MS);
    return () => clearTimeout(timer);
  }, []);

  return (
    <div className={styles.page}>
      <EditorToolbar />
      <HoldBanner />
      <div className={styles.body}>
        <main className={styles.main}>
          <h1 className="visually-hidden">{name}</h1>
          <Palette />
          <div className={styles.centre}>
            <SaveProblem />
            <OtherEdits workflowId={workflowId} />
            <Canvas />
            {areProblemsOpen && <ProblemsDrawer />}
            <TimelineDock />
          </div>
          {!isPanelOpen && (
            <div className={styles.closedPanel}>
              <CommandButton id="panel" />
            </div>
          )}
        </main>
        {isPanelOpen && <EditorPanel workflowId={workflowId} />}
      </div>
      <Overlays />
      <EditQuestionDialog />
    </div>
  );
}
