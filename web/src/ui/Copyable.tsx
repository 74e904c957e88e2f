import { msg, t } from "@lingui/core/macro";
import { Copy } from "lucide-react";
import { useState } from "react";
import { IconButton } from "./Button";
import styles from "./Copyable.module.css";
import { Tabs } from "./Tabs";
import { toast } from "./Toast";

const WORDS = {
  address: { label: msg`Copy the address`, done: msg`Copied the address.` },
  code: { label: msg`Copy the code`, done: msg`Copied the code.` },
  link: { label: msg`Copy the link`, done: msg`Copied the link.` },
  secret: { label: msg`Copy the secret`, done: msg`Copied the secret.` },
  snippet: { label: msg`Copy the snippet`, done: msg`Copied the snippet.` },
  text: { label: msg`Copy the text`, done: msg`Copied the text.` },
  token: { label: msg`Copy the token`, done: msg`Copied the token.` },
};

export interface CopyProps {
  text: string;
  what: keyof typeof WORDS;
}

export function CopyButton({ text, what }: CopyProps) {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      toast(t(WORDS[what].done));
    } catch {
      toast(t`The browser doesn’t allow this page to copy. Select the text and copy it yourself.`, {
        tone: "danger",
      });
    }
  };
  return (
    <IconButton icon={Copy} size="sm" label={t(WORDS[what].label)} onClick={() => void copy()} />
  );
}

export function CopyLine({ text, what }: CopyProps) {
  return (
    <div className={styles.line}>
      <code>{text}</code>
      <CopyButton text={text} what={what} />
    </div>
  );
}

export function SnippetTabs({ snippets }: { snippets: Record<string, string> }) {
  const [chosen, choose] = useState(Object.keys(snippets)[0] ?? "");
  const text = snippets[chosen] ?? "";
  return (
    <Tabs
      label={t`Snippets`}
      className={styles.snippets}
      tabs={Object.keys(snippets).map((name) => ({ value: name, label: name }))}
      value={chosen}
      onChange={choose}
      aside={<CopyButton text={text} what="snippet" />}
    >
      <pre>{text}</pre>
    </Tabs>
  );
}
