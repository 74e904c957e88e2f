import { t } from "@lingui/core/macro";
import { Layers } from "lucide-react";
import { useWorkspaces } from "@/stores/useWorkspaces";
import { goToWorkspace } from "@/stores/workspaceUrl";
import { Button, EmptyState } from "@/ui";

export function NoRole() {
  const [first] = useWorkspaces().all;
  if (!first)
    return (
      <EmptyState icon={Layers} title={t`You aren’t in any workspace`}>
        {t`Ask an admin to give you a role in one.`}
      </EmptyState>
    );
  const leave = (
    <Button onClick={() => goToWorkspace(first.id)}>{t`Go to “${{ name: first.name }}”`}</Button>
  );
  return (
    <EmptyState icon={Layers} title={t`This workspace can’t be opened`} action={leave}>
      {t`It was deleted, or you have no role in it. An admin can give you one.`}
    </EmptyState>
  );
}
