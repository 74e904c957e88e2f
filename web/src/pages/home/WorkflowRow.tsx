import { ph, plural, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import {
  Copy,
  Download,
  Ellipsis,
  FileDiff,
  FlaskConical,
  History,
  Layers,
  PencilLine,
  Trash2,
} from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api } from "@/api";
import { TESTS_IN_FILE } from "@/api/export";
import { builds } from "@/api/people";
import { effectsQuery } from "@/api/publishing";
import { refresh } from "@/api/queries";
import type { Workflow } from "@/api/types";
import { copyWorkflow } from "@/stores/copyWorkflow";
import { requireSaved, useOutbox } from "@/stores/outbox";
import { useWorkspaces } from "@/stores/useWorkspaces";
import { Badge, IconButton, Menu, MenuItem, MenuSeparator, Time, toastError } from "@/ui";
import { NameDialog } from "@/ui/NameDialog";
import { ConfirmChange } from "@/widgets/effects/ConfirmChange";
import { Effects } from "@/widgets/effects/Effects";
import { CopyToWorkspace } from "./CopyToWorkspace";
import styles from "./home.module.css";
import { Thumbnail } from "./Thumbnail";

const changesList = { onSuccess: () => refresh("workflows"), onError: toastError };

/** The workflow with every edit: other tabs' since the list was loaded, and this browser's unsent ones. */
async function latest(id: string): Promise<Workflow> {
  await requireSaved(id);
  return api.workflow(id);
}

async function download(id: string, form: "json" | "yaml", withTests: boolean): Promise<void> {
  const { name } = (await latest(id)).document;
  const href = api.exportUrl(id, form, withTests);
  Object.assign(document.createElement("a"), { href, download: `${name}.${form}` }).click();
}

export function WorkflowRow({ workflow }: { workflow: Workflow }) {
  const { id, document } = workflow;
  const [, navigate] = useLocation();
  const [dialog, setDialog] = useState<"rename" | "copy" | "delete" | null>(null);
  const hasUnsent = useOutbox(({ unsent }) => unsent.some((draft) => draft.workflow === id));
  const targets = useWorkspaces().all.filter(
    (each) => each.id !== workflow.workspace && builds(each.role),
  );
  const close = () => setDialog(null);
  const duplicate = useMutation({
    mutationFn: async () => copyWorkflow(id, (await latest(id)).document),
    ...changesList,
  });
  return (
    <li className={styles.row}>
      <Thumbnail graph={document} className={styles.stamp} />
      <div className={styles.about}>
        <Link href={`/workflows/${id}`} className={styles.target}>
          {document.name}
        </Link>
        {document.description && <p>{document.description}</p>}
      </div>
      {hasUnsent && <Badge tone="warning">{t`Unsaved edits`}</Badge>}
      {workflow.live && <Badge tone="success">{t`v${{ number: workflow.live }} live`}</Badge>}
      <span className={styles.meta}>
        {plural({ count: document.nodes.length }, { one: "# node", other: "# nodes" })}
      </span>
      <span className={styles.meta}>
        <Trans>Edited {ph({ time: <Time at={workflow.updated_at} /> })}</Trans>
      </span>
      <Menu
        trigger={
          <IconButton
            icon={Ellipsis}
            label={t`Actions for ${{ name: document.name }}`}
            className={styles.above}
          />
        }
      >
        <MenuItem icon={PencilLine} onSelect={() => setDialog("rename")}>
          {t`Rename`}
        </MenuItem>
        <MenuItem icon={Copy} onSelect={() => duplicate.mutate()}>
          {t`Duplicate`}
        </MenuItem>
        {targets.length > 0 && (
          <MenuItem icon={Layers} onSelect={() => setDialog("copy")}>
            {t`Copy to another workspace`}
          </MenuItem>
        )}
        <MenuItem
          icon={Download}
          onSelect={() => void download(id, "json", false).catch(toastError)}
        >
          {t`Export JSON`}
        </MenuItem>
        <MenuItem
          icon={FlaskConical}
          detail={t(TESTS_IN_FILE)}
          onSelect={() => void download(id, "json", true).catch(toastError)}
        >
          {t`Export JSON with tests`}
        </MenuItem>
        <MenuItem
          icon={FileDiff}
          onSelect={() => void download(id, "yaml", false).catch(toastError)}
        >
          {t`Export YAML`}
        </MenuItem>
        <MenuItem icon={History} onSelect={() => navigate(`/runs?workflow=${id}`)}>
          {t`See its runs`}
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={Trash2} danger onSelect={() => setDialog("delete")}>
          {t`Delete`}
        </MenuItem>
      </Menu>
      {dialog === "rename" && (
        <NameDialog
          title={t`Rename workflow`}
          action={t`Rename`}
          initial={document.name}
          onSave={(name) => rename(id, name)}
          onClose={close}
        >
          {(name) => workflow.live && <RenameEffects workflow={workflow} name={name} />}
        </NameDialog>
      )}
      {dialog === "copy" && (
        <CopyToWorkspace workflow={workflow} targets={targets} onClose={close} />
      )}
      {dialog === "delete" && (
        <ConfirmChange
          workflow={id}
          change={{ action: "delete" }}
          title={t`Delete “${{ name: document.name }}”?`}
          description={t`Its draft and its published versions are deleted for good. Its runs are kept, and unfinished runs continue.`}
          action={t`Delete`}
          onConfirm={() => api.deleteWorkflow(id).finally(changesList.onSuccess)}
          onClose={close}
        />
      )}
    </li>
  );
}

function RenameEffects({ workflow: { id, document }, name }: { workflow: Workflow; name: string }) {
  const change = { action: "save", document: { ...document, name } } as const;
  const effects = useQuery({ ...effectsQuery(id, change), placeholderData: keepPreviousData });
  return <Effects effects={effects.data ?? []} />;
}

async function rename(workflowId: string, name: string): Promise<void> {
  const { id, document, revision } = await latest(workflowId);
  await api.saveWorkflow(id, { ...document, name }, revision);
  refresh("workflows");
}
