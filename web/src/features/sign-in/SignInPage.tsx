import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { signIn, signInCode, useSession } from "@/stores/session";
import { Button, FormRow, Input, Notice } from "@/ui";
import { Logo } from "@/ui/Logo";
import { usePageTitle } from "@/ui/usePageTitle";
import styles from "./SignInPage.module.css";

export function SignInPage() {
  usePageTitle("Sign in");
  const linkRefused = useSession((state) => state.linkRefused);
  const [token, setToken] = useState("");
  const attempt = useMutation({ mutationFn: () => signIn(signInCode(token) ?? token.trim()) });
  return (
    <main className={styles.page}>
      <form
        className={styles.card}
        onSubmit={(event) => {
          event.preventDefault();
          attempt.mutate();
        }}
      >
        <Logo size={36} />
        <div>
          <h1>Sign in to Graphwright</h1>
          <p>
            Open the link that <code>graphwright serve</code> printed, or paste your API token.
          </p>
        </div>
        {linkRefused && attempt.isIdle && (
          <Notice tone="warning">
            That link no longer works. Use the newest one, or the API token.
          </Notice>
        )}
        <FormRow label="API token" error={attempt.error?.message}>
          {(control) => (
            <Input
              {...control}
              type="password"
              autoComplete="current-password"
              autoFocus
              required
              value={token}
              onChange={(event) => setToken(event.target.value)}
            />
          )}
        </FormRow>
        <Button type="submit" variant="primary" busy={attempt.isPending}>
          Sign in
        </Button>
      </form>
    </main>
  );
}
