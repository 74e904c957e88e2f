import { plural, t } from "@lingui/core/macro";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus, Trash2, Users } from "lucide-react";
import { useState } from "react";
import { everyMember, groups, groupsQuery, type AccountGroup } from "@/api/groups";
import {
  Badge,
  Button,
  ConfirmDialog,
  EmptyState,
  Group,
  IconButton,
  Loaded,
  toastError,
} from "@/ui";
import rows from "@/ui/rows.module.css";
import { GroupDialog } from "./GroupDialog";

const NAMES_SHOWN = 12;

export function Groups() {
  const query = useQuery(groupsQuery);
  const [adding, setAdding] = useState(false);
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      {t`Add a group`}
    </Button>
  );
  return (
    <Group title={t`Groups`} action={Boolean(query.data?.length) && add}>
      <Loaded query={query}>
        {(all) =>
          all.length > 0 ? (
            all.map((group) => <Row key={group.name} group={group} />)
          ) : (
            <EmptyState icon={Users} title={t`There are no groups`} action={add}>
              {t`Assign an approval to a group, and whoever is in the group can answer it.`}
            </EmptyState>
          )
        }
      </Loaded>
      {adding && <GroupDialog onClose={() => setAdding(false)} />}
    </Group>
  );
}

function Row({ group }: { group: AccountGroup }) {
  const [dialog, setDialog] = useState<"members" | "delete" | null>(null);
  const close = () => setDialog(null);
  const remove = useMutation({ mutationFn: () => groups.remove(group.name), onError: toastError });
  const name = `@${group.name}`;
  const members = everyMember(group);
  const count = members.length;
  return (
    <div className={rows.row}>
      <div className={rows.about}>
        <strong>{name}</strong>
        <Badge tone={count === 0 ? "warning" : undefined}>
          {plural(count, { one: "# person", other: "# people" })}
        </Badge>
        <p>
          {count === 0
            ? t`A node that asks only this group fails.`
            : [...members.slice(0, NAMES_SHOWN), ...(count > NAMES_SHOWN ? ["…"] : [])].join(", ")}
        </p>
      </div>
      <Button aria-label={t`Edit ${name}`} onClick={() => setDialog("members")}>{t`Edit`}</Button>
      <IconButton icon={Trash2} label={t`Delete ${name}`} onClick={() => setDialog("delete")} />
      {dialog === "members" && <GroupDialog group={group} onClose={close} />}
      {dialog === "delete" && (
        <ConfirmDialog
          title={t`Delete ${name}?`}
          description={t`Its people can no longer answer the approvals that wait for it, and a node that asks only this group fails. Their accounts and past answers are kept.`}
          action={t`Delete`}
          busy={remove.isPending}
          onConfirm={() => remove.mutate()}
          onClose={close}
        />
      )}
    </div>
  );
}
