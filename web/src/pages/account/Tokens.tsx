import { ph, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { useMutation, useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { people, tokensQuery, type Token } from "@/api/people";
import {
  Button,
  ConfirmDialog,
  EmptyState,
  FormRow,
  Group,
  Input,
  Loaded,
  Time,
  toastError,
} from "@/ui";
import rows from "@/ui/rows.module.css";
import { FormDialog } from "@/widgets/accounts/FormDialog";
import { SecretDialog } from "@/widgets/accounts/SecretDialog";

export function Tokens() {
  const query = useQuery(tokensQuery);
  const [creating, setCreating] = useState(false);
  const add = (
    <Button icon={Plus} onClick={() => setCreating(true)}>
      {t`New token`}
    </Button>
  );
  return (
    <Group title={t`API tokens`} action={query.data?.length ? add : undefined}>
      <Loaded query={query}>
        {(tokens) =>
          tokens.length === 0 ? (
            <EmptyState icon={KeyRound} title={t`You have no API tokens`} action={add}>
              {t`A token lets a script act as your account.`}
            </EmptyState>
          ) : (
            <ul>
              {tokens.map((token) => (
                <Row key={token.id} token={token} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {creating && <TokenDialog onClose={() => setCreating(false)} />}
    </Group>
  );
}

function Row({ token: { id, name, hint, created_at, expires_at } }: { token: Token }) {
  const [confirming, setConfirming] = useState(false);
  const revoke = useMutation({ mutationFn: () => people.revokeToken(id), onError: toastError });
  return (
    <li className={rows.row}>
      <div className={rows.about}>
        <strong>{name}</strong>
        <p>
          {t`Ends in ${hint}`} · <Trans>created {ph({ time: <Time at={created_at} /> })}</Trans>
        </p>
        {expires_at && (
          <p>
            <Trans>
              Expires {ph({ time: <Time at={expires_at} ahead /> })}. Each sign-in renews it.
            </Trans>
          </p>
        )}
      </div>
      <Button aria-label={t`Revoke ${name}`} onClick={() => setConfirming(true)}>
        {t`Revoke`}
      </Button>
      {confirming && (
        <ConfirmDialog
          title={t`Revoke “${name}”?`}
          description={t`Scripts that use this token will stop working.`}
          action={t`Revoke`}
          busy={revoke.isPending}
          onConfirm={() => revoke.mutate()}
          onClose={() => setConfirming(false)}
        />
      )}
    </li>
  );
}

function TokenDialog({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState("");
  const create = useMutation({ mutationFn: () => people.createToken(name) });
  if (create.data) {
    return (
      <SecretDialog
        title={t`Copy your token`}
        description={t`Send it as a bearer token. You can’t see it again, because the server stores only its hash.`}
        what="token"
        secret={create.data.secret}
        onClose={onClose}
      />
    );
  }
  return (
    <FormDialog title={t`New API token`} action={t`Create`} save={create} onClose={onClose}>
      <FormRow
        label={t`Name`}
        hint={t`Name the script that will use the token, so that you can find the token later.`}
      >
        {(control) => (
          <Input
            {...control}
            required
            maxLength={100}
            value={name}
            onChange={({ target }) => setName(target.value)}
          />
        )}
      </FormRow>
    </FormDialog>
  );
}
