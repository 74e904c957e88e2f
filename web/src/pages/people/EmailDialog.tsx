import { t } from "@lingui/core/macro";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { people, type Account } from "@/api/people";
import { FormRow, Input } from "@/ui";
import { FormDialog } from "@/widgets/accounts/FormDialog";

export function EmailDialog({ account, onClose }: { account: Account; onClose: () => void }) {
  const { name } = account;
  const [email, setEmail] = useState(account.email ?? "");
  const save = useMutation({
    mutationFn: () => people.setEmail(name, email.trim() || null),
    onSuccess: onClose,
  });
  return (
    <FormDialog title={t`Email address of ${name}`} action={t`Save`} save={save} onClose={onClose}>
      <FormRow
        label={t`Email address`}
        hint={t`A workflow can find an assignee by this address. Graphwright sends no email.`}
      >
        {(control) => (
          <Input
            {...control}
            inputMode="email"
            autoCapitalize="none"
            value={email}
            onChange={({ target }) => setEmail(target.value)}
          />
        )}
      </FormRow>
    </FormDialog>
  );
}
