import { msg, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { signIn, signInCode, useSession } from "@/stores/session";
import { Button, FormRow, Input, Notice } from "@/ui";
import { usePageTitle } from "@/ui/usePageTitle";
import { PasswordRow } from "@/widgets/accounts/PasswordRow";
import { SignInCard } from "./SignInCard";
import { SignOnButton } from "./SignOnButton";

const TITLE = msg`Sign in to Graphwright`;

export function SignInPage() {
  usePageTitle(t`Sign in`);
  const expectsToken = useSession((state) => state.linkRefused || !state.hasPasswords);
  const [wantsToken, setWantsToken] = useState<boolean>();
  const offersSignOn = useSession((state) => state.hasSingleSignOn && !state.linkRefused);
  if (offersSignOn && wantsToken === undefined)
    return (
      <SignInCard
        title={t(TITLE)}
        lead={t`Use your organization’s account.`}
        onSubmit={() => setWantsToken(expectsToken)}
      >
        <SignOnButton />
        <Button type="submit" variant="ghost">
          {t`Sign in another way`}
        </Button>
      </SignInCard>
    );
  return (wantsToken ?? expectsToken) ? (
    <WithToken onSwitch={() => setWantsToken(false)} />
  ) : (
    <WithPassword onSwitch={() => setWantsToken(true)} />
  );
}

function WithPassword({ onSwitch }: { onSwitch: () => void }) {
  const [name, setName] = useState("");
  const [password, setPassword] = useState("");
  const attempt = useMutation({ mutationFn: () => signIn({ name, password }) });
  return (
    <SignInCard
      title={t(TITLE)}
      lead={t`If you have forgotten your password, ask an admin for a new link.`}
      onSubmit={() => attempt.mutate()}
    >
      <FormRow label={t`Name`}>
        {(control) => (
          <Input
            {...control}
            autoComplete="username"
            autoCapitalize="none"
            autoFocus
            required
            value={name}
            onChange={({ target }) => setName(target.value)}
          />
        )}
      </FormRow>
      <PasswordRow
        label={t`Password`}
        error={attempt.error?.message}
        value={password}
        onChange={setPassword}
      />
      <Button type="submit" variant="primary" busy={attempt.isPending}>
        {t`Sign in`}
      </Button>
      <Button variant="ghost" onClick={onSwitch}>
        {t`Use the owner’s token`}
      </Button>
    </SignInCard>
  );
}

function WithToken({ onSwitch }: { onSwitch: () => void }) {
  const linkRefused = useSession((state) => state.linkRefused);
  const [token, setToken] = useState("");
  const attempt = useMutation({ mutationFn: () => signIn({ token: signInCode(token) ?? token }) });
  return (
    <SignInCard
      title={t(TITLE)}
      lead={
        <Trans>
          Open the link that <code>graphwright serve</code> printed, or paste the owner’s token.
        </Trans>
      }
      onSubmit={() => attempt.mutate()}
    >
      {linkRefused && attempt.isIdle && (
        <Notice tone="warning">
          {t`That link no longer works. Use the newest one, or the API token.`}
        </Notice>
      )}
      <PasswordRow
        label={t`API token`}
        autoFocus
        error={attempt.error?.message}
        value={token}
        onChange={setToken}
      />
      <Button type="submit" variant="primary" busy={attempt.isPending}>
        {t`Sign in`}
      </Button>
      <Button variant="ghost" onClick={onSwitch}>
        {t`Use a name and password`}
      </Button>
    </SignInCard>
  );
}
