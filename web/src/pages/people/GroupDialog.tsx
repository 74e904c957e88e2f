import { t } from "@lingui/core/macro";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { groups, type AccountGroup } from "@/api/groups";
import { peopleQuery } from "@/api/people";
import { FormRow, Input } from "@/ui";
import { FormDialog } from "@/widgets/accounts/FormDialog";
import styles from "./people.module.css";

export function GroupDialog({ group, onClose }: { group?: AccountGroup; onClose: () => void }) {
  const { data: accounts = [] } = useQuery(peopleQuery);
  const [name, setName] = useState("");
  const [members, setMembers] = useState(group?.members ?? []);
  const [search, setSearch] = useState("");
  const save = useMutation({
    mutationFn: () =>
      group ? groups.setMembers(group.name, members) : groups.create(name, members),
    onSuccess: onClose,
  });
  const found = accounts.filter((account) =>
    `${account.name} ${account.email ?? ""}`.includes(search.trim().toLowerCase()),
  );
  return (
    <FormDialog
      title={group ? t`People in @${{ name: group.name }}` : t`Add a group`}
      description={group && t`A change also applies to the approvals that are waiting.`}
      action={t`Save`}
      save={save}
      onClose={onClose}
    >
      {!group && (
        <FormRow
          label={t`Name`}
          hint={t`For example finance. Approvals refer to it as @finance, so it can’t be changed.`}
        >
          {(control) => (
            <Input
              {...control}
              required
              autoCapitalize="none"
              maxLength={64}
              value={name}
              onChange={({ target }) => setName(target.value)}
            />
          )}
        </FormRow>
      )}
      <FormRow label={t`People`}>
        {(control) => (
          <Input
            {...control}
            type="search"
            placeholder={t`Find someone`}
            value={search}
            onChange={({ target }) => setSearch(target.value)}
            onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
          />
        )}
      </FormRow>
      <div className={styles.members}>
        {found.map(({ name: member }) => {
          const isChosen = members.includes(member);
          const isGiven = Boolean(group?.from_provider.includes(member));
          return (
            <label key={member}>
              <input
                type="checkbox"
                checked={isChosen || isGiven}
                disabled={isGiven && !isChosen}
                onChange={() =>
                  setMembers(
                    isChosen ? members.filter((other) => other !== member) : [...members, member],
                  )
                }
              />
              {member}
              {isGiven && <span>{t`Added by single sign-on`}</span>}
            </label>
          );
        })}
        {found.length === 0 && <span>{t`Nobody matches.`}</span>}
      </div>
    </FormDialog>
  );
}
