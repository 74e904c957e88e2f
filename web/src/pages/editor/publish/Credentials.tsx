import { msg, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { credentialsQuery, publishing, type CredentialKind } from "@/api/publishing";
import type { WorkflowDocument } from "@/model/document";
import { inputNames } from "@/model/runDocument";
import { Button, FormRow, Input, Loaded, Section, Select, toastError } from "@/ui";
import { SnippetTabs } from "@/ui/Copyable";
import { addressOf, CredentialRow } from "./CredentialRow";
import styles from "./publish.module.css";
import { keySnippets, webhookSnippets } from "./snippets";

const TEXTS = {
  keys: {
    create: msg`Create key`,
    list: msg`The keys`,
    example: msg`The website`,
    about: msg`A key runs the live version of this workflow, and no other workflow. It sees only the runs and threads that it started. It can read a run’s status, and the outputs after the run has succeeded.`,
  },
  webhooks: {
    create: msg`Create webhook`,
    list: msg`The webhooks`,
    example: msg`New orders`,
    about: msg`A webhook runs the live version when another service posts JSON to it. To retry safely, send the header Idempotency-Key with each event’s own id: a repeated id doesn’t start a second run.`,
  },
};

interface CredentialsProps {
  workflow: string;
  kind: CredentialKind;
  /** The document of the live version. */
  document: WorkflowDocument | undefined;
}

export function Credentials({ workflow, kind, document }: CredentialsProps) {
  const { create, list, example, about } = TEXTS[kind];
  const credentials = useQuery(credentialsQuery(workflow, kind));
  const [name, setName] = useState("");
  const [field, setField] = useState("");
  const add = useMutation({
    mutationFn: () =>
      kind === "keys"
        ? publishing.addKey(workflow, name)
        : publishing.addWebhook(workflow, name, field || null),
    onSuccess: () => setName(""),
    onError: toastError,
    gcTime: 0,
  });
  const bodies = [
    { value: "", label: t`Each key of the body is an input` },
    ...(document ? inputNames(document) : []).map((value) => ({
      value,
      label: t`The whole body goes into ${{ field: value }}`,
    })),
  ];
  const newest = credentials.data?.items.at(-1);

  return (
    <div className={styles.columns}>
      <div className={styles.column}>
        <p className={styles.about}>{t(about)}</p>
        <form
          className={styles.adder}
          onSubmit={(event) => {
            event.preventDefault();
            add.mutate();
          }}
        >
          <FormRow label={t`Name`}>
            {(control) => (
              <Input
                {...control}
                maxLength={100}
                placeholder={t(example)}
                value={name}
                onChange={(event) => setName(event.target.value)}
              />
            )}
          </FormRow>
          {kind === "webhooks" && (
            <FormRow label={t`The body`}>
              {(control) => (
                <Select {...control} options={bodies} value={field} onChange={setField} />
              )}
            </FormRow>
          )}
          <Button
            type="submit"
            variant="primary"
            icon={Plus}
            busy={add.isPending}
            disabled={!name.trim()}
          >
            {t(create)}
          </Button>
        </form>
        <Loaded query={credentials}>
          {({ items, default_rate_limit }) => (
            <ul className={styles.rows} aria-label={t(list)}>
              {items.map((item) => (
                <CredentialRow
                  key={item.id}
                  credential={item}
                  kind={kind}
                  defaultLimit={default_rate_limit}
                  secret={item.id === add.data?.id ? add.data.secret : undefined}
                />
              ))}
            </ul>
          )}
        </Loaded>
      </div>
      {kind === "keys" ? (
        <Section title={t`Call it`}>
          <SnippetTabs snippets={keySnippets(location.origin, workflow, document)} />
          <p className={styles.quiet}>
            <Trans>
              Put the key in the environment variable <code>GRAPHWRIGHT_KEY</code>.
            </Trans>
          </p>
        </Section>
      ) : (
        newest && (
          <Section title={t`Call “${{ name: newest.name }}”`}>
            <SnippetTabs snippets={webhookSnippets(addressOf(newest), newest.field, document)} />
            <p className={styles.quiet}>
              <Trans>
                Put the secret in the environment variable <code>WEBHOOK_SECRET</code>. If a service
                can’t set headers, it can send the secret as the password for basic authentication.
              </Trans>
            </p>
          </Section>
        )
      )}
    </div>
  );
}
