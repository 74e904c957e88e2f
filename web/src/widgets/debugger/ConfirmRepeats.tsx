import { plural, t } from "@lingui/core/macro";
import type { Outlook, Repeats } from "@/api/types";
import { withFileNames } from "@/model/files";
import { plainText } from "@/model/values";
import { graphTitle } from "@/model/runDocument";
import { useRun } from "@/stores/run";
import { Badge, Button, Dialog, Notice } from "@/ui";
import { formatList } from "@/ui/format";
import styles from "./debugger.module.css";

interface ConfirmRepeatsProps {
  outlook: Pick<Outlook, "repeats"> & Partial<Pick<Outlook, "skipped" | "lost_edits">>;
  action: string;
  onConfirm: () => void;
  onClose: () => void;
}

/** Asks before a resume, a fork or a trial may make a call again, or leaves something out. */
export function ConfirmRepeats({ outlook, action, onConfirm, onClose }: ConfirmRepeatsProps) {
  const document = useRun((state) => state.document);
  const { repeats, skipped = [], lost_edits = [] } = outlook;
  const { count } = repeats;
  const passed = formatList(skipped.map(({ node }) => `\`${node}\``));
  const restarted = formatList(lost_edits.map((path) => graphTitle(document, path)));
  return (
    <Dialog
      title={
        count > 0
          ? plural(count, { one: "# call may be made again", other: "# calls may be made again" })
          : t`Before the run goes on`
      }
      description={
        count > 0 && t`Such a call changes something outside. The earlier one is not undone.`
      }
      width={580}
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>{t`Back`}</Button>
          <Button variant="danger" onClick={onConfirm}>{t`${action} anyway`}</Button>
        </>
      }
    >
      {skipped.length > 0 && (
        <Notice
          tone="warning"
          title={skipped.some((node) => node.is_approval) && t`A new approval is not asked`}
        >
          {t`The run has already passed the place of ${passed}. To include it, fork from an earlier step.`}
        </Notice>
      )}
      {lost_edits.length > 0 && (
        <Notice tone="warning">{t`The inputs of ${restarted} have changed, so the values that were set there no longer apply.`}</Notice>
      )}
      {count > 0 && <EarlierCalls repeats={repeats} />}
    </Dialog>
  );
}

function EarlierCalls({ repeats: { calls, count } }: { repeats: Repeats }) {
  const document = useRun((state) => state.document);
  const outcomes = {
    done: <Badge tone="danger">{t`Was made`}</Badge>,
    unknown: <Badge tone="warning">{t`May have been made`}</Badge>,
    refused: <Badge>{t`Was refused`}</Badge>,
  };
  return (
    <ul className={styles.calls} aria-label={t`Earlier calls`} tabIndex={0}>
      {calls.map(({ node, kind, request, outcome }, index) => (
        <li key={index}>
          <strong>{graphTitle(document, node)}</strong>
          {outcomes[outcome]}
          <pre className={styles.code}>{describeRequest(kind, request)}</pre>
        </li>
      ))}
      {count > calls.length && <li>{t`And ${{ more: count - calls.length }} more`}</li>}
    </ul>
  );
}

const SHOWN_CHARACTERS = 400;

function describeRequest(kind: string, request: Repeats["calls"][number]["request"]): string {
  const text = (part: (typeof request)[string] | undefined) =>
    part === undefined ? "" : plainText(withFileNames(part));
  const { method, connection, url, body, file, multipart, program, node, input } = request;
  // The rest of a program's request is a hash of its state.
  const shown =
    kind === "program" ? [program, node, input].map(text).filter(Boolean).join(" · ") : request;
  const whole =
    kind === "http"
      ? `${text(method)} ${connection ? `${text(connection)}: ` : ""}${text(url)}\n${text(multipart ?? file ?? body)}`.trim()
      : text(shown);
  return whole.length > SHOWN_CHARACTERS ? `${whole.slice(0, SHOWN_CHARACTERS)}…` : whole;
}
