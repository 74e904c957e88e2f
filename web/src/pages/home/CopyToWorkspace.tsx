import { t } from "@lingui/core/macro";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { Workflow } from "@/api/types";
import { workspaces, type Workspace } from "@/api/workspaces";
import { requireSaved } from "@/stores/outbox";
import { goToWorkspace } from "@/stores/workspaceUrl";
import { FormRow, Select } from "@/ui";
import { FormDialog } from "@/widgets/accounts/FormDialog";

interface CopyToWorkspaceProps {
  workflow: Workflow;
  targets: Workspace[];
  onClose: () => void;
}

export function CopyToWorkspace({ workflow, targets, onClose }: CopyToWorkspaceProps) {
  const [target, setTarget] = useState(targets[0]?.id ?? "");
  const copy = useMutation({
    mutationFn: () =>
      requireSaved(workflow.id).then(() => workspaces.copyWorkflow(workflow.id, target)),
    onSuccess: ({ id, workspace }) => goToWorkspace(workspace, `/workflows/${id}`),
  });
  return (
    <FormDialog
      title={t`Copy “${{ name: workflow.document.name }}” to another workspace`}
      description={t`The copy has the draft, its tests and the workflows that it uses. Runs, versions and triggers stay here.`}
      action={t`Copy and open`}
      save={copy}
      onClose={onClose}
    >
      <FormRow
        label={t`Workspace`}
        hint={t`The copy uses the connections and knowledge that have the same names there.`}
      >
        {(control) => (
          <Select
            {...control}
            value={target}
            options={targets.map(({ id, name }) => ({ value: id, label: name }))}
            onChange={setTarget}
          />
        )}
      </FormRow>
    </FormDialog>
  );
}
