import { t } from "@lingui/core/macro";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { publishing, type Credential, type CredentialKind } from "@/api/publishing";
import { Button, Dialog, FormRow, NumberBox } from "@/ui";

const MAX_RATE_LIMIT = 1_000_000;

interface RateLimitDialogProps {
  credential: Credential;
  kind: CredentialKind;
  defaultLimit: number;
  onClose: () => void;
}

export function RateLimitDialog({ credential, kind, defaultLimit, onClose }: RateLimitDialogProps) {
  const { id, workflow, name } = credential;
  const [limit, setLimit] = useState(credential.rate_limit);
  const save = useMutation({
    mutationFn: () => publishing.setRateLimit(workflow, kind, id, limit),
    onSuccess: onClose,
  });
  return (
    <Dialog
      title={t`Rate limit of “${name}”`}
      description={t`A call past the limit starts no run. It gets status 429, with the time to wait before trying again.`}
      width={420}
      onClose={onClose}
      onSubmit={() => save.mutate()}
      footer={
        <>
          <Button onClick={onClose}>{t`Cancel`}</Button>
          <Button type="submit" variant="primary" busy={save.isPending}>
            {t`Save`}
          </Button>
        </>
      }
    >
      <FormRow
        label={t`Runs a minute`}
        hint={t`Leave it empty to use the server’s default.`}
        error={save.error?.message}
      >
        {(control) => (
          <NumberBox
            {...control}
            isWhole
            min={1}
            max={MAX_RATE_LIMIT}
            placeholder={String(defaultLimit)}
            value={limit}
            onChange={(typed) => setLimit(typed === undefined ? null : Number(typed))}
          />
        )}
      </FormRow>
    </Dialog>
  );
}
