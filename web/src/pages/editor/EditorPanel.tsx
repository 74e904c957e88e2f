import { t } from "@lingui/core/macro";
import { PanelRightClose } from "lucide-react";
import { useEffect } from "react";
import { COMMANDS, runCommand, shortcutOf } from "@/commands/registry";
import { Inspector } from "./inspector/Inspector";
import { StatePanel } from "./state/StatePanel";
import { PanelResizer } from "./frame/PanelResizer";
import { chatField } from "@/model/runChat";
import { useDocument } from "@/stores/document";
import { showPanel, useEditor, type Panel } from "@/stores/editor";
import { usePreferences } from "@/stores/preferences";
import { useRun } from "@/stores/run";
import { IconButton, Tabs } from "@/ui";
import { StatusIcon, statusOfRun } from "@/ui/Status";
import { preloadable } from "@/ui/preloadable";
import styles from "./EditorPage.module.css";

const PRELOAD_MS = 300;

const RunPanel = preloadable(async () => (await import("./run/RunPanel")).RunPanel);
const CodePanel = preloadable(async () => (await import("./export/CodePanel")).CodePanel);
const TestsPanel = preloadable(async () => (await import("./tests/TestsPanel")).TestsPanel);
const ChatPanel = preloadable(async () => (await import("./chat/ChatPanel")).ChatPanel);

export function EditorPanel({ workflowId }: { workflowId: string }) {
  // Load the Run panel after the canvas, so that the workflow opens sooner.
  useEffect(() => {
    const timer = setTimeout(RunPanel.preload, PRELOAD_MS);
    return () => clearTimeout(timer);
  }, []);
  const chosen = useEditor((state) => state.panel);
  const width = usePreferences((preferences) => preferences.panelWidth);
  const hasChat = useDocument(({ document }) => Boolean(document && chatField(document)));
  const status = useRun(({ run }) => run && statusOfRun(run));
  const panel = chosen === "chat" && !hasChat ? "run" : chosen;
  const tabs = [
    { value: "node" as Panel, label: t`Settings` },
    { value: "state" as Panel, label: t`State` },
    {
      value: "run" as Panel,
      label: t`Run`,
      badge: status && (
        <span className={styles.tabStatus} aria-hidden>
          <StatusIcon status={status} />
        </span>
      ),
    },
    ...(hasChat ? [{ value: "chat" as Panel, label: t`Chat` }] : []),
    { value: "tests" as Panel, label: t`Tests` },
    { value: "code" as Panel, label: t`Code` },
  ];
  const hide = (
    <IconButton
      icon={PanelRightClose}
      size="sm"
      label={t`Hide the side panel`}
      shortcut={shortcutOf(COMMANDS.panel)}
      onClick={() => runCommand("panel")}
    />
  );
  return (
    <aside className={styles.panel} style={{ width }} aria-label={t`Side panel`}>
      <Tabs
        label={t`Panels`}
        className={styles.tabs}
        tabs={tabs}
        value={panel}
        onChange={showPanel}
        aside={hide}
      >
        {panel === "node" && <Inspector />}
        {panel === "code" && <CodePanel />}
        {panel === "state" && <StatePanel />}
        {panel === "run" && <RunPanel workflowId={workflowId} />}
        {panel === "tests" && <TestsPanel workflowId={workflowId} />}
        {panel === "chat" && <ChatPanel workflowId={workflowId} />}
      </Tabs>
      <PanelResizer />
    </aside>
  );
}
