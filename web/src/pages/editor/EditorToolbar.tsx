import { t } from "@lingui/core/macro";
import { Ellipsis, Play } from "lucide-react";
import { Link } from "wouter";
import { COMMANDS, runCommand, shortcutOf } from "@/commands/registry";
import { InboxLink } from "./frame/InboxLink";
import { CommandButton, CommandItem } from "./controls/CommandControls";
import { ProblemsButton } from "./diagnostics/ProblemsButton";
import { ExportMenu } from "./export/ExportMenu";
import { PublishButtons } from "./publish/PublishButtons";
import { SaveStatus } from "./frame/SaveStatus";
import { WorkflowName } from "./frame/WorkflowName";
import { useWorkspaces } from "@/stores/useWorkspaces";
import { Button, IconButton, Menu, MenuSeparator, Tooltip } from "@/ui";
import { Logo } from "@/ui/Logo";
import { AccountMenu } from "@/widgets/accounts/AccountMenu";
import styles from "./EditorPage.module.css";

export function EditorToolbar() {
  const { current, hasSeveral } = useWorkspaces();
  return (
    <header className={styles.toolbar}>
      <Link href="/" className={styles.home}>
        <Logo />
        <span>{hasSeveral && current ? current.name : t`Workflows`}</span>
      </Link>
      <span className={styles.slash} aria-hidden>
        /
      </span>
      <WorkflowName className={styles.name} aria-label={t`Workflow name`} />
      <SaveStatus />
      <span className={styles.spacer} />
      <ProblemsButton />
      <hr />
      <CommandButton id="undo" />
      <CommandButton id="redo" />
      <CommandButton id="find" />
      <ExportMenu />
      <Menu trigger={<IconButton icon={Ellipsis} label={t`More commands`} />}>
        <CommandItem id="commands" />
        <CommandItem id="shortcuts" />
        <MenuSeparator />
        <CommandItem id="settings" />
        <CommandItem id="clearBreakpoints" hideDisabled />
        <MenuSeparator />
        <CommandItem id="snapping" />
        <CommandItem id="minimap" />
        <CommandItem id="panel" />
      </Menu>
      <hr />
      <PublishButtons />
      <Tooltip content={t`Run the workflow`} shortcut={shortcutOf(COMMANDS.run)}>
        <Button
          variant="primary"
          icon={Play}
          className={styles.run}
          onClick={() => runCommand("run")}
        >
          {t`Run`}
        </Button>
      </Tooltip>
      <hr />
      <InboxLink />
      <AccountMenu />
    </header>
  );
}
