import { t } from "@lingui/core/macro";
import type { ReactNode } from "react";
import { Button, Dialog, Notice } from "@/ui";

interface FormDialogProps {
  title: string;
  description?: string;
  width?: number;
  action: string;
  save: { mutate: () => void; isPending: boolean; error: Error | null };
  onClose: () => void;
  children: ReactNode;
}

export function FormDialog({ action, save, children, ...dialog }: FormDialogProps) {
  return (
    <Dialog
      {...dialog}
      onSubmit={() => save.mutate()}
      footer={
        <>
          <Button onClick={dialog.onClose}>{t`Cancel`}</Button>
          <Button type="submit" variant="primary" busy={save.isPending}>
            {action}
          </Button>
        </>
      }
    >
      {children}
      {save.error && <Notice tone="danger">{save.error.message}</Notice>}
    </Dialog>
  );
}
