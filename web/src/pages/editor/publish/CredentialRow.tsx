import { ph, plural, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { publishing, type Credential, type CredentialKind } from "@/api/publishing";
import { Badge, Button, ConfirmDialog, Notice, Time, toastError } from "@/ui";
import { CopyLine } from "@/ui/Copyable";
import styles from "./publish.module.css";
import { RateLimitDialog } from "./RateLimitDialog";
import { RefusedCalls, RunHealth } from "./TriggerHealth";

export const addressOf = ({ id }: Credential) => `${location.origin}/api/hooks/${id}`;

interface CredentialRowProps {
  credential: Credential;
  kind: CredentialKind;
  defaultLimit: number;
  /** The secret is known only right after the credential was created. */
  secret: string | undefined;
}

export function CredentialRow({
  credential,
  kind,
  defaultLimit,
  secret: first,
}: CredentialRowProps) {
  const { id, workflow, name, hint, field, used_at, created_by, stopped, health, last_refusal } =
    credential;
  const [asking, setAsking] = useState<"limit" | "rotate" | "revoke" | null>(null);
  const close = () => setAsking(null);
  const rotate = useMutation({
    mutationFn: () => publishing.rotate(workflow, kind, id),
    onSuccess: close,
    onError: toastError,
    gcTime: 0,
  });
  const revoke = useMutation({
    mutationFn: () => publishing.revoke(workflow, kind, id),
    onError: toastError,
  });
  const secret = rotate.data?.secret ?? first;
  return (
    <li>
      <div className={styles.head}>
        <div>
          <strong>{name}</strong> {stopped && <Badge tone="danger">{t`Stopped`}</Badge>}
          <p className={styles.quiet}>
            <Trans>Secret ends in {ph({ ending: <code>{hint}</code> })}</Trans> ·{" "}
            {created_by ? t`Created by ${{ name: created_by }}` : t`Creator not recorded`}
            {field && (
              <>
                {" · "}
                <Trans>Fills {ph({ field: <code>{field}</code> })}</Trans>
              </>
            )}
            {used_at && !health.last_run && (
              <>
                {" · "}
                <Trans>Last ran {ph({ time: <Time at={used_at} /> })}</Trans>
              </>
            )}
            {!used_at && !last_refusal && ` · ${t`Never used`}`}
          </p>
          <p className={styles.quiet}>
            {plural(
              { count: credential.rate_limit ?? defaultLimit },
              { one: "Up to # run a minute", other: "Up to # runs a minute" },
            )}
          </p>
        </div>
        <Button size="sm" aria-label={t`Limit ${name}`} onClick={() => setAsking("limit")}>
          {t`Limit`}
        </Button>
        <Button size="sm" aria-label={t`Rotate ${name}`} onClick={() => setAsking("rotate")}>
          {t`Rotate`}
        </Button>
        <Button size="sm" aria-label={t`Revoke ${name}`} onClick={() => setAsking("revoke")}>
          {t`Revoke`}
        </Button>
      </div>
      {stopped && (
        <Notice tone="warning">
          {t`Calls are refused, because the creator’s account was removed or became an approver. Choose Rotate to become the owner and allow calls again.`}
        </Notice>
      )}
      <RefusedCalls credential={credential} />
      <RunHealth health={health} />
      {kind === "webhooks" && <CopyLine text={addressOf(credential)} what="address" />}
      {secret && (
        <>
          <CopyLine text={secret} what="secret" />
          <Notice tone="warning">
            {t`Copy the secret now. It won’t be shown again, but Rotate makes a new one.`}
          </Notice>
        </>
      )}
      {asking === "limit" && (
        <RateLimitDialog
          credential={credential}
          kind={kind}
          defaultLimit={defaultLimit}
          onClose={close}
        />
      )}
      {asking === "rotate" && (
        <ConfirmDialog
          title={t`Rotate “${name}”?`}
          description={t`It gets a new secret and becomes yours. The old secret stops working at once. Its runs and threads are kept.`}
          action={t`Rotate`}
          busy={rotate.isPending}
          onConfirm={() => rotate.mutate()}
          onClose={close}
        />
      )}
      {asking === "revoke" && (
        <ConfirmDialog
          title={t`Revoke “${name}”?`}
          description={t`All calls with it are refused from now on. No caller can ever reach its runs and threads again. Runs in progress continue. To change the secret and keep the threads, choose Rotate instead.`}
          action={t`Revoke`}
          busy={revoke.isPending}
          onConfirm={() => revoke.mutate()}
          onClose={close}
        />
      )}
    </li>
  );
}
