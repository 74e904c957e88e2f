import { t } from "@lingui/core/macro";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { madeByQuery } from "@/api/people";
import { ConfirmDialog, FormRow, Loaded, Notice, Section, Switch } from "@/ui";
import styles from "./people.module.css";

interface StopBuildingDialogProps {
  name: string;
  /** The workspaces in which they stop. Without it, all. */
  stopsIn?: (workspace: string) => boolean;
  title: string;
  description: string;
  action: string;
  onConfirm: (takeOver: boolean) => Promise<unknown>;
  onClose: () => void;
}

/** Confirms a change after which a person may not build, and asks about their keys and webhooks. */
export function StopBuildingDialog({
  name,
  stopsIn = () => true,
  onConfirm,
  ...dialog
}: StopBuildingDialogProps) {
  const made = useQuery({
    ...madeByQuery(name),
    select: (all) => all.filter(({ workspace }) => stopsIn(workspace)),
  });
  const [takeOver, setTakeOver] = useState(false);
  const confirm = useMutation({ mutationFn: onConfirm, onSuccess: dialog.onClose });
  return (
    <ConfirmDialog
      {...dialog}
      busy={confirm.isPending}
      disabled={!made.data}
      onConfirm={() => confirm.mutate(takeOver)}
    >
      <Loaded query={made}>
        {(credentials) =>
          credentials.length === 0 ? (
            <p>{t`They have no working API keys or webhooks.`}</p>
          ) : (
            <>
              <Section title={t`Their API keys and webhooks`}>
                <ul className={styles.made}>
                  {credentials.map(({ id, kind, name, workflow_name }) => (
                    <li key={id}>
                      <strong>{name}</strong>
                      <span>
                        {kind === "key"
                          ? t`Key for “${{ workflow: workflow_name }}”`
                          : t`Webhook for “${{ workflow: workflow_name }}”`}
                      </span>
                    </li>
                  ))}
                </ul>
              </Section>
              <FormRow inline label={t`Take them over`}>
                {(control) => <Switch {...control} checked={takeOver} onChange={setTakeOver} />}
              </FormRow>
              <Notice tone={takeOver ? "warning" : "neutral"}>
                {takeOver
                  ? t`They become yours and keep working. ${name} may still know the secrets, so rotate them under each workflow’s Versions.`
                  : t`They stop working at once. To use one again, rotate it to get a new secret.`}
              </Notice>
            </>
          )
        }
      </Loaded>
      {confirm.error && <Notice tone="danger">{confirm.error.message}</Notice>}
    </ConfirmDialog>
  );
}
