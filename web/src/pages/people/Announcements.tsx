import { ph, plural, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Megaphone, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { people, webhookQuery, type ApprovalWebhook } from "@/api/people";
import { useWorkspaces } from "@/stores/useWorkspaces";
import {
  Badge,
  Button,
  ConfirmDialog,
  EmptyState,
  Group,
  IconButton,
  Loaded,
  Time,
  toast,
  toastError,
} from "@/ui";
import rows from "@/ui/rows.module.css";
import { WebhookDialog } from "./WebhookDialog";

export function Announcements() {
  const query = useQuery(webhookQuery);
  const { current, hasSeveral } = useWorkspaces();
  const [editing, setEditing] = useState(false);
  const add = (
    <Button icon={Plus} onClick={() => setEditing(true)}>
      {t`Add a webhook`}
    </Button>
  );
  return (
    <Group
      title={
        hasSeveral && current
          ? t`Announcements of “${{ workspace: current.name }}”`
          : t`Announcements`
      }
    >
      <Loaded query={query}>
        {(webhook) =>
          webhook.host ? (
            <Row webhook={webhook} onReplace={() => setEditing(true)} />
          ) : (
            <EmptyState icon={Megaphone} title={t`New approvals aren’t announced`} action={add}>
              {t`A webhook can send a message to your chat or your own service for each new approval. The message has a link to the approval.`}
            </EmptyState>
          )
        }
      </Loaded>
      {editing && <WebhookDialog last={query.data} onClose={() => setEditing(false)} />}
    </Group>
  );
}

function Row({ webhook, onReplace }: { webhook: ApprovalWebhook; onReplace: () => void }) {
  const { host, site, error, delivered_at, paused_until, stopped, waiting = 0 } = webhook;
  const [confirming, setConfirming] = useState(false);
  const test = useMutation({
    mutationFn: people.testWebhook,
    onSuccess: (tried) =>
      tried.error ? toastError(tried.error) : toast(t`The test was delivered`),
    onError: toastError,
  });
  const remove = useMutation({ mutationFn: people.removeWebhook, onError: toastError });
  return (
    <div className={rows.row}>
      <div className={rows.about}>
        <strong>{host}</strong>
        {error && <Badge tone="danger">{stopped ? t`Stopped` : t`Failing`}</Badge>}{" "}
        {waiting > 0 && (
          <Badge tone="warning">
            {plural(waiting, { one: "# to deliver", other: "# to deliver" })}
          </Badge>
        )}
        <p>
          {error ?? t`Links lead to ${{ site: site ?? "" }}.`}
          {stopped && <> {t`Nothing is announced until you replace it, or a test is delivered.`}</>}
          {paused_until && !stopped && (
            <>
              {" "}
              <Trans>Sending continues {ph({ time: <Time at={paused_until} ahead /> })}.</Trans>
            </>
          )}
          {delivered_at && (
            <>
              {" "}
              <Trans>Last delivered {ph({ time: <Time at={delivered_at} /> })}.</Trans>
            </>
          )}
        </p>
      </div>
      <Button busy={test.isPending} onClick={() => test.mutate()}>
        {t`Send a test`}
      </Button>
      <Button onClick={onReplace}>{t`Replace`}</Button>
      <IconButton icon={Trash2} label={t`Remove the webhook`} onClick={() => setConfirming(true)} />
      {confirming && (
        <ConfirmDialog
          title={t`Stop announcing approvals?`}
          description={t`The address is erased. Messages that are still waiting won’t be sent.`}
          action={t`Remove`}
          busy={remove.isPending}
          onConfirm={() => remove.mutate()}
          onClose={() => setConfirming(false)}
        />
      )}
    </div>
  );
}
