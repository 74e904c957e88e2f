import { t } from "@lingui/core/macro";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { singleSignOn } from "@/api/singleSignOn";
import { Button, ConfirmDialog, Notice } from "@/ui";

export function SwitchToSignOn() {
  const [isAsking, setAsking] = useState(false);
  const link = useMutation({
    mutationFn: () => singleSignOn.link(location.pathname),
    onSuccess: ({ url }) => location.assign(url),
  });
  return (
    <>
      <Button onClick={() => setAsking(true)}>{t`Switch to single sign-on`}</Button>
      {isAsking && (
        <ConfirmDialog
          title={t`Switch to single sign-on?`}
          description={t`You keep this account and its approvals. Your password stops working, and your groups at the identity provider decide your roles from now on.`}
          action={t`Continue`}
          tone="primary"
          busy={link.isPending}
          onConfirm={() => link.mutate()}
          onClose={() => setAsking(false)}
        >
          {link.error && <Notice tone="danger">{link.error.message}</Notice>}
        </ConfirmDialog>
      )}
    </>
  );
}
