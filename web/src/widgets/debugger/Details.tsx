import { t } from "@lingui/core/macro";
import type { Detail } from "@/api/types";
import { Passages } from "@/widgets/knowledge/Passages";
import { Badge, Notice, Section, StatusBadge } from "@/ui";
import { FieldsView, ValueView } from "@/ui/values";
import styles from "./debugger.module.css";

const ELSE_PORT = "else";

/** What a node recorded: the messages or request that it sent, what it printed, how it chose. */
export function Details({ details }: { details: readonly Detail[] }) {
  const retried = details.some(({ attempt = 1 }) => attempt > 1);
  return withJoinedPrints(details).map((detail, index) => (
    <DetailView
      key={index}
      detail={detail}
      suffix={retried ? ` · ${t`attempt ${{ attempt: detail.attempt ?? 1 }}`}` : ""}
    />
  ));
}

/** A long call's prints arrive in parts. */
function withJoinedPrints(details: readonly Detail[]): Detail[] {
  const joined: Detail[] = [];
  for (const detail of details) {
    const last = joined.at(-1);
    if (detail.kind === "print" && last?.kind === "print" && last.attempt === detail.attempt)
      joined.splice(-1, 1, { ...last, text: last.text + detail.text });
    else joined.push(detail);
  }
  return joined;
}

function DetailView({ detail, suffix }: { detail: Detail; suffix: string }) {
  switch (detail.kind) {
    case "model":
      return (
        <Section title={t`Sent to the model` + suffix} aside={<code>{detail.model}</code>}>
          <ValueView field={{ type: "messages" }} value={detail.messages} />
        </Section>
      );
    case "fallback":
      return (
        <Section
          title={t`Asked the fallback “${{ name: detail.connection }}”` + suffix}
          aside={<code>{detail.model}</code>}
        >
          <Notice tone="warning">{detail.reason}</Notice>
        </Section>
      );
    case "attachment":
      return (
        <Section title={t`Attachment` + suffix} aside={detail.name}>
          <Notice tone="warning">{detail.note}</Notice>
        </Section>
      );
    case "http":
      return (
        <Section
          title={t`Request` + suffix}
          aside={
            <Badge tone={detail.status && detail.status < 400 ? "success" : "danger"}>
              {detail.status ?? t`No answer`}
            </Badge>
          }
        >
          <pre className={styles.code}>
            {[
              `${detail.method} ${detail.url}`,
              ...Object.entries(detail.headers).map(([name, value]) => `${name}: ${value}`),
            ].join("\n")}
          </pre>
          {detail.body !== null && <FieldsView values={{ body: detail.body }} />}
        </Section>
      );
    case "tool_call":
      return (
        <Section title={t`Call ${{ number: detail.call + 1 }}`} aside={<code>{detail.name}</code>}>
          {detail.said && <p className={styles.quiet}>{detail.said}</p>}
          <FieldsView values={detail.arguments} />
        </Section>
      );
    case "tool_result":
      return (
        <Section
          title={t`Result of call ${{ number: detail.call + 1 }}`}
          aside={<StatusBadge status={detail.status} />}
        >
          <div className={styles.code}>
            <ValueView value={detail.result} />
          </div>
          {detail.files && <ValueView field={{ type: "files" }} value={detail.files} />}
        </Section>
      );
    case "search":
      return (
        <Section title={t`Searched for` + suffix} aside={detail.knowledge}>
          <pre className={styles.code}>{detail.query}</pre>
          {!!detail.passages?.length && <Passages passages={detail.passages} />}
        </Section>
      );
    case "graph":
      return (
        <Section title={t`Made at run time`}>
          <ValueView value={detail.document} />
        </Section>
      );
    case "kept_call":
      return (
        <Section title={t`Not sent again`} aside={t`The earlier reply was used`}>
          <FieldsView values={detail.request} />
        </Section>
      );
    case "print":
      return (
        <Section title={t`Printed` + suffix}>
          <pre className={styles.code}>{detail.text}</pre>
        </Section>
      );
    case "traceback":
      return (
        <Section title={t`Traceback` + suffix}>
          <pre className={styles.code}>{detail.text}</pre>
        </Section>
      );
    case "function":
      return (
        <Section title={t`Called` + suffix} aside={<code>{detail.function}</code>}>
          <FieldsView values={detail.arguments} />
        </Section>
      );
    case "warnings":
      return (
        <Section title={t`Warnings` + suffix}>
          {detail.warnings.map((warning, index) => (
            <Notice key={index} tone="warning">
              {warning}
            </Notice>
          ))}
        </Section>
      );
    case "route":
      return (
        <Section title={t`Cases checked` + suffix}>
          <ul className={styles.cases}>
            {detail.cases.map(({ port, when, result }, index) => (
              <li key={index}>
                <strong>{port}</strong>
                <code>{when}</code>
                <Badge tone={result ? "success" : "neutral"}>
                  {result === null ? t`not checked` : String(result)}
                </Badge>
              </li>
            ))}
            {!detail.cases.some(({ result }) => result) && (
              <li>
                <strong>{ELSE_PORT}</strong>
                <span>{t`No case was true`}</span>
                <Badge tone="success">{t`taken`}</Badge>
              </li>
            )}
          </ul>
        </Section>
      );
    default:
      return null;
  }
}
