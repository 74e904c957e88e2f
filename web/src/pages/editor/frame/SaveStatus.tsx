import { msg, t } from "@lingui/core/macro";
import { useMutation } from "@tanstack/react-query";
import { Check, CircleAlert, CloudOff } from "lucide-react";
import { useEffect } from "react";
import { useLocation } from "wouter";
import { saveAsCopy, settleConflict, undo, useDocument } from "@/stores/document";
import { useServerEdits } from "@/stores/serverEdits";
import { Button, Notice, Spinner, toast, toastError } from "@/ui";
import styles from "./frame.module.css";

const STATUSES = {
  saved: { text: msg`Saved`, tone: undefined, icon: <Check size={14} aria-hidden /> },
  saving: { text: msg`Saving…`, tone: undefined, icon: <Spinner /> },
  offline: {
    text: msg`Offline: edits are kept in this browser`,
    tone: "warning",
    icon: <CloudOff size={14} aria-hidden />,
  },
  problem: { text: msg`Not saved`, tone: "danger", icon: <CircleAlert size={14} aria-hidden /> },
};

export function SaveStatus() {
  const saved = useDocument((state) => state.save.status);
  const isEditing = useServerEdits(({ underWay, question }) => underWay.length > 0 && !question);
  const received = useDocument((state) => state.received);
  useEffect(() => {
    if (received?.isMerged) toast(t`Your edits were merged with a newer save.`);
  }, [received]);
  const status = saved === "saved" && isEditing ? "saving" : saved;
  const { text, tone, icon } =
    STATUSES[
      status === "saved" || status === "saving" || status === "offline" ? status : "problem"
    ];
  return (
    <span className={styles.saveStatus} data-tone={tone} data-save={status} role={tone && "status"}>
      {icon}
      {t(text)}
    </span>
  );
}

/** Asks what to do when the draft can't simply be saved. */
export function SaveProblem() {
  const save = useDocument((state) => state.save);
  const [, navigate] = useLocation();
  const copy = useMutation({
    mutationFn: saveAsCopy,
    onSuccess: ({ id }) => navigate(`/workflows/${id}`),
    onError: toastError,
  });
  const settle = useMutation({ mutationFn: settleConflict, onError: toastError });
  const copyButton = (
    <Button size="sm" busy={copy.isPending} onClick={() => copy.mutate()}>
      {t`Save mine as a copy`}
    </Button>
  );
  const notice = (title: string, text: string, action: React.ReactNode) => (
    <div className={styles.saveProblem}>
      <Notice tone="danger" title={title} action={action}>
        {text}
      </Notice>
    </div>
  );
  switch (save.status) {
    case "conflict":
      return notice(
        t`This workflow was changed somewhere else`,
        t`Your edits here aren’t saved, and nothing was overwritten. Choose which version to keep.`,
        <>
          <Button size="sm" onClick={() => settle.mutate("theirs")}>
            {t`Load the other version`}
          </Button>
          {copyButton}
          <Button size="sm" variant="danger" onClick={() => settle.mutate("mine")}>
            {t`Overwrite it with mine`}
          </Button>
        </>,
      );
    case "deleted":
      return notice(
        t`This workflow was deleted`,
        t`It now exists only in this tab, without its saved tests. Save a copy to keep it.`,
        copyButton,
      );
    case "refused":
      return notice(
        t`The server refused the last change`,
        save.message,
        <Button size="sm" onClick={undo}>
          {t`Undo it`}
        </Button>,
      );
    default:
      return null;
  }
}
