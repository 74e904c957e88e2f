import { t } from "@lingui/core/macro";
import { useMutation } from "@tanstack/react-query";
import { MessagesSquare } from "lucide-react";
import { Fragment, useRef, useState } from "react";
import { startRun } from "@/commands/runActions";
import { showRun } from "@/commands/showRun";
import { Sources } from "@/widgets/knowledge/Passages";
import { useSources } from "@/widgets/knowledge/useSources";
import { Attention } from "@/widgets/run/Attention";
import { CallersThread } from "@/widgets/run/CallersThread";
import { useInputs } from "../run/useInputs";
import type { WorkflowDocument } from "@/model/document";
import { chatField, isCallers, type ChatMessage } from "@/model/runChat";
import { inputNames, nodeTitle } from "@/model/runDocument";
import { withUnsaved } from "@/model/runTranscript";
import { isOpen, isUnderWay } from "@/model/runVisit";
import { useDocument } from "@/stores/document";
import { useRun } from "@/stores/run";
import { Button, Disclosure, EmptyState, Loading, Notice, Spinner } from "@/ui";
import { FileList } from "@/ui/files/FileCard";
import { UploadScope } from "@/ui/files/uploads";
import { Markdown } from "@/ui/Markdown";
import { useFollowEnd } from "@/ui/useFollowEnd";
import styles from "./chat.module.css";
import { Composer } from "./Composer";
import { OtherInputs } from "./OtherInputs";
import { Threads } from "./Threads";
import { useLaterTurn, useUnsavedResults } from "./useOtherTurns";
import { useTranscript } from "./useTranscript";

export function ChatPanel({ workflowId }: { workflowId: string }) {
  const document = useDocument((state) => state.document);
  const field = chatField(document);
  if (!document || !field) {
    return (
      <EmptyState icon={MessagesSquare} title={t`This workflow has no chat`}>
        {t`To chat with it, add a messages field and make that field an input.`}
      </EmptyState>
    );
  }
  return <Chat workflowId={workflowId} document={document} field={field} />;
}

function Chat({
  workflowId,
  document,
  field,
}: {
  workflowId: string;
  document: WorkflowDocument;
  field: string;
}) {
  const runId = useRun((state) => state.runId);
  const run = useRun((state) => state.run);
  const loadError = useRun((state) => state.loadError);
  const unsaved = useUnsavedResults(run, field);
  const saved = useTranscript(field);
  const transcript = saved && withUnsaved(saved, unsaved);
  const laterTurn = useLaterTurn(run, field);
  const later = laterTurn.data;
  const others = inputNames(document).filter((name) => name !== field);
  const inputs = useInputs(
    run ? `${workflowId}.${run.id}` : `${workflowId}.chat`,
    document,
    others,
    run ? { previousInput: run.input ?? {} } : "new",
  );
  const inputsForm = useRef<HTMLFormElement>(null);
  const panel = useRef<HTMLDivElement>(null);
  const followEnd = useFollowEnd();

  // Until the new run has loaded, show the earlier messages and the new one.
  const [sent, setSent] = useState<ChatMessage[]>([]);
  const send = useMutation({
    mutationFn: ({ text, attachments }: ChatMessage) =>
      startRun(
        workflowId,
        {
          ...inputs.input,
          [field]: [{ role: "user", content: text, ...(attachments && { attachments }) }],
        },
        run?.thread,
      ),
    onMutate: (message) => setSent([...(transcript ?? []), message]),
  });
  const messages = send.isPending
    ? sent
    : (transcript ?? (send.data === runId && !loadError ? sent : undefined));
  const sources = useSources(runId, messages);
  const busy =
    send.isPending || laterTurn.isLoading || (runId !== null && (!run || isUnderWay(run.status)));

  return (
    <div ref={panel} className={styles.chat}>
      <Threads workflowId={workflowId} />
      <div
        ref={followEnd}
        className={styles.scroll}
        role="log"
        aria-label={t`Conversation`}
        aria-busy={busy}
        tabIndex={0}
      >
        <div className={styles.messages}>
          {!runId && !send.isPending && (
            <EmptyState icon={MessagesSquare} title={t`Start a conversation`}>
              {document.description ||
                t`Each message starts a run on the same thread, so the workflow remembers what was said.`}
            </EmptyState>
          )}
          {messages
            ? messages.map((message, index) => (
                <Fragment key={index}>
                  <Bubble message={message} />
                  <Sources passages={sources?.get(message.id)} />
                </Fragment>
              ))
            : !loadError && <Loading />}
          {loadError && !run && <Notice tone="danger">{loadError.message}</Notice>}
          {run && !send.isPending && <Attention run={run} />}
          <Working />
          {later && saved && (
            <LaterMessages
              messages={withUnsaved(
                newSince(saved, later.messages),
                unsaved.filter(({ after }) => after),
              )}
            />
          )}
          {send.error && <Notice tone="danger">{send.error.message}</Notice>}
        </div>
      </div>
      {later ? (
        <div className={styles.readOnly}>
          <Notice
            action={
              <Button size="sm" onClick={() => showRun(later.runId)}>
                {t`Go to the latest turn`}
              </Button>
            }
          >
            {t`The open run isn’t the latest turn of this conversation.`}
          </Notice>
        </div>
      ) : run && isCallers(run) ? (
        <div className={styles.readOnly}>
          <CallersThread run={run} action={t`Start a new chat`} />
        </div>
      ) : (
        <>
          {others.length > 0 && (run || !runId) && <OtherInputs ref={inputsForm} inputs={inputs} />}
          <UploadScope value={`chat ${workflowId}`}>
            <Composer
              dropArea={panel}
              workflowId={workflowId}
              busy={busy}
              checkInputs={() => inputsForm.current?.reportValidity() ?? true}
              onSend={send.mutateAsync}
            />
          </UploadScope>
        </>
      )}
    </div>
  );
}

function newSince(earlier: ChatMessage[], now: ChatMessage[]): ChatMessage[] {
  const known = new Set(earlier.map(({ id }) => id));
  return now.filter(({ id }) => !known.has(id));
}

function LaterMessages({ messages }: { messages: ChatMessage[] }) {
  return (
    messages.length > 0 && (
      <>
        <p className={styles.divider}>{t`Later turns`}</p>
        {messages.map((message, index) => (
          <Bubble key={index} message={message} />
        ))}
      </>
    )
  );
}

function Bubble({ message }: { message: ChatMessage }) {
  const { role, text, attachments = [] } = message;
  if (attachments.length === 0) return <Words message={message} />;
  const files = <FileList files={attachments} isCompact={role === "tool"} />;
  return (
    <div className={styles.withFiles} data-role={role}>
      {role === "user" && files}
      {text && <Words message={message} />}
      {role !== "user" && files}
    </div>
  );
}

function Words({ message: { role, text, name, unsaved } }: { message: ChatMessage }) {
  if (role === "user") return <p className={styles.user}>{text}</p>;
  if (role === "assistant") return text && <Markdown text={text} />;
  return (
    <div>
      <Disclosure
        title={
          role === "tool" ? (name ? t`Result of ${name}` : t`Result of a tool`) : t`System message`
        }
      >
        <p className={styles.aside}>{text}</p>
      </Disclosure>
      {unsaved && (
        <p className={styles.unsaved}>
          {t`This result wasn’t saved, because a step didn’t finish. The model won’t see it in later turns.`}
        </p>
      )}
    </div>
  );
}

function Working() {
  const title = useRun(({ live, document, run }) => {
    const visit =
      run?.status === "running" &&
      [...live.visits.values()].findLast(
        (one) => isOpen(one) && one.status !== "waiting" && one.status !== "paused",
      );
    return visit && nodeTitle(document, visit.node);
  });
  return (
    title && (
      <p className={styles.working}>
        <Spinner size={12} /> {title}
      </p>
    )
  );
}
