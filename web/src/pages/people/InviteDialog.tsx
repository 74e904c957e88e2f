import { t } from "@lingui/core/macro";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { people, type Invitation, type Role } from "@/api/people";
import { useWorkspaces } from "@/stores/useWorkspaces";
import { FormRow, Input, Select } from "@/ui";
import { FormDialog } from "@/widgets/accounts/FormDialog";
import { roleDescription, roleOptions } from "@/widgets/accounts/roles";
import { SecretDialog } from "@/widgets/accounts/SecretDialog";

export function InviteDialog({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState("");
  const [role, setRole] = useState<Role>("approver");
  const { id, current, hasSeveral } = useWorkspaces();
  const invite = useMutation({ mutationFn: () => people.invite(name, role, id) });
  if (invite.data) return <LinkDialog invitation={invite.data} onClose={onClose} />;
  return (
    <FormDialog title={t`Invite someone`} action={t`Make the link`} save={invite} onClose={onClose}>
      <FormRow
        label={t`Name`}
        hint={t`For example ann.lee, or an email address. Approvals refer to this name, so it can’t be changed.`}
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
      <FormRow
        label={hasSeveral && current ? t`Role in “${{ workspace: current.name }}”` : t`Role`}
        hint={roleDescription(role)}
      >
        {(control) => (
          <Select {...control} value={role} options={roleOptions()} onChange={setRole} />
        )}
      </FormRow>
    </FormDialog>
  );
}

export function LinkDialog(props: { invitation: Invitation; onClose: () => void }) {
  return (
    <SecretDialog
      title={t`Send this link to ${{ name: props.invitation.name }}`}
      description={t`The person who opens the link chooses the account’s password. The link works once, and expires in seven days. You can’t see it again.`}
      what="link"
      secret={props.invitation.link}
      onClose={props.onClose}
    />
  );
}
