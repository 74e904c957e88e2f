import { plural, t } from "@lingui/core/macro";
import { useMutation } from "@tanstack/react-query";
import { Ellipsis, PencilLine, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Account } from "@/api/people";
import { workspaces, type Workspace } from "@/api/workspaces";
import { useWorkspaces } from "@/stores/useWorkspaces";
import { DEFAULT_WORKSPACE, goToWorkspace } from "@/stores/workspaceUrl";
import { Badge, Button, ConfirmDialog, Group, IconButton, Menu, MenuItem, Notice } from "@/ui";
import { NameDialog } from "@/ui/NameDialog";
import rows from "@/ui/rows.module.css";

export function Workspaces({ accounts }: { accounts: Account[] }) {
  const { all } = useWorkspaces();
  const [adding, setAdding] = useState(false);
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      {t`New workspace`}
    </Button>
  );
  return (
    <Group title={t`Workspaces`} action={add}>
      {all.map((each) => (
        <Row
          key={each.id}
          workspace={each}
          people={accounts.filter((account) => each.id in account.workspaces).length}
        />
      ))}
      {adding && (
        <NameDialog
          title={t`New workspace`}
          description={t`It has its own workflows, connections and knowledge. Only admins see it, until you give others a role in it.`}
          action={t`Create`}
          initial=""
          onSave={workspaces.create}
          onClose={() => setAdding(false)}
        />
      )}
    </Group>
  );
}

function Row({ workspace: { id, name }, people }: { workspace: Workspace; people: number }) {
  const { id: currentId, hasSeveral } = useWorkspaces();
  const [dialog, setDialog] = useState<"rename" | "delete" | null>(null);
  const remove = useMutation({
    mutationFn: () => workspaces.remove(id),
    onSuccess: () => id === currentId && goToWorkspace(DEFAULT_WORKSPACE, "/people"),
  });
  const close = () => {
    setDialog(null);
    remove.reset();
  };
  return (
    <div className={rows.row}>
      <div className={rows.about}>
        <strong>{name}</strong>
        {id === currentId && hasSeveral && <Badge>{t`You are here`}</Badge>}
        <p>
          {people === 0
            ? t`Only admins`
            : plural(people, { one: "The admins and # other", other: "The admins and # others" })}
        </p>
      </div>
      {id !== currentId && (
        <Button onClick={() => goToWorkspace(id, "/people")}>{t`Set roles`}</Button>
      )}
      <Menu trigger={<IconButton icon={Ellipsis} label={t`More for the workspace ${name}`} />}>
        <MenuItem icon={PencilLine} onSelect={() => setDialog("rename")}>
          {t`Rename`}
        </MenuItem>
        {id !== DEFAULT_WORKSPACE && (
          <MenuItem icon={Trash2} danger onSelect={() => setDialog("delete")}>
            {t`Delete`}
          </MenuItem>
        )}
      </Menu>
      {dialog === "rename" && (
        <NameDialog
          title={t`Rename workspace`}
          description={t`Links keep working. A program that asks for it by name needs the new one.`}
          action={t`Rename`}
          initial={name}
          onSave={(next) => workspaces.rename(id, next)}
          onClose={close}
        />
      )}
      {dialog === "delete" && (
        <ConfirmDialog
          title={t`Delete “${name}”?`}
          description={t`It must have no workflows, connections, knowledge or runs. The roles in it end, and so do its announcements.`}
          action={t`Delete`}
          busy={remove.isPending}
          onConfirm={() => remove.mutate()}
          onClose={close}
        >
          {remove.error && <Notice tone="danger">{remove.error.message}</Notice>}
        </ConfirmDialog>
      )}
    </div>
  );
}
