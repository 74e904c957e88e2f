import { plural, t } from "@lingui/core/macro";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { eraseRun, erasureQuery, type Erasure, type ErasurePreview } from "@/api/erasure";
import { refresh } from "@/api/queries";
import type { Run } from "@/api/types";
import { showRun } from "@/commands/showRun";
import { useRun } from "@/stores/run";
import { ConfirmDialog, IconButton, Loading, Notice, Segments, toast } from "@/ui";
import { shortId, threadLabel } from "@/ui/format";
import { usePaged } from "@/ui/usePaged";
import styles from "./EraseButton.module.css";

type Extent = "run" | "thread";

/** `extent` is what the dialog proposes. */
export function EraseButton({ run, extent }: { run: Run; extent: Extent }) {
  const [isOpen, setOpen] = useState(false);
  if (!run.finished_at) return null;
  return (
    <>
      <IconButton
        icon={Trash2}
        label={extent === "run" ? t`Erase this run` : t`Erase this conversation`}
        onClick={() => setOpen(true)}
      />
      {isOpen && <EraseDialog run={run} proposed={extent} onClose={() => setOpen(false)} />}
    </>
  );
}

function EraseDialog(props: { run: Run; proposed: Extent; onClose: () => void }) {
  const { run, proposed, onClose } = props;
  const [extent, setExtent] = useState(proposed);
  const previews = {
    run: useQuery(erasureQuery(run.id, false)),
    thread: useQuery(erasureQuery(run.id, true)),
  };
  const preview = previews[extent];
  const erase = useMutation({
    mutationFn: () => eraseRun(run.id, extent === "thread"),
    onSuccess: (erasure) => {
      report(erasure);
      refresh("runs");
      refresh("threads");
      if (useRun.getState().runId === run.id) showRun(null);
    },
  });
  const isLoading = previews.run.isPending || previews.thread.isPending;
  const count = preview.data?.runs.length ?? 1;
  const error = erase.error ?? preview.error;
  return (
    <ConfirmDialog
      title={
        extent === "run"
          ? t`Erase run ${{ id: shortId(run.id) }}?`
          : t`Erase thread ${{ thread: threadLabel(run.thread) }}?`
      }
      description={t`Input, steps, results and files are erased for good. The audit log keeps who approved and when. Backups are not changed.`}
      action={plural(count, { one: "Erase", other: "Erase # runs" })}
      busy={erase.isPending}
      disabled={isLoading || preview.isError}
      onConfirm={() => erase.mutate()}
      onClose={onClose}
    >
      {isLoading ? (
        <Loading />
      ) : (
        <>
          {previews.thread.data?.runs.length !== 1 && (
            <Segments
              label={t`What to erase`}
              options={[
                { value: "run", label: t`Only this run` },
                { value: "thread", label: t`The whole thread` },
              ]}
              value={extent}
              onChange={(next) => {
                erase.reset();
                setExtent(next);
              }}
            />
          )}
          {error ? (
            <Notice tone="danger">{error.message}</Notice>
          ) : (
            preview.data && <Copies copies={preview.data} />
          )}
        </>
      )}
    </ConfirmDialog>
  );
}

function linksTo({ later_runs, forks, cache_hits, tests }: ErasurePreview) {
  return [
    ...tests.map(({ name, workflow }) => ({
      href: workflow && `/workflows/${workflow}?panel=tests`,
      text: workflow ? t`Saved test “${name}”` : t`A saved test in another workspace`,
    })),
    ...forks.map((id) => ({ href: `/runs/${id}`, text: t`Fork ${{ id: shortId(id) }}` })),
    ...later_runs.map((id) => ({
      href: `/runs/${id}`,
      text: t`Later run ${{ id: shortId(id) }} of this thread`,
    })),
    ...cache_hits.map((id) => ({
      href: `/runs/${id}`,
      text: t`Run ${{ id: shortId(id) }}, which took a result from the cache`,
    })),
  ];
}

function Copies({ copies }: { copies: ErasurePreview }) {
  const { shown, more } = usePaged(linksTo(copies));
  if (shown.length === 0) return <Notice>{t`No saved test or other run took a copy.`}</Notice>;
  return (
    <Notice tone="warning" title={t`These hold a copy, and are not erased`}>
      <ul className={styles.copies}>
        {shown.map(({ href, text }, index) => (
          <li key={index}>
            {href ? (
              <a href={href} target="_blank" rel="noreferrer">
                {text}
              </a>
            ) : (
              text
            )}
          </li>
        ))}
      </ul>
      {more}
    </Notice>
  );
}

function report(erasure: Erasure): void {
  const [runs, copies, files] = [erasure.runs.length, linksTo(erasure).length, erasure.files_kept];
  const sentences = [
    plural(runs, { one: "The run is erased.", other: "# runs are erased." }),
    copies > 0 &&
      plural(copies, {
        one: "One run or test still holds a copy.",
        other: "# runs or tests still hold a copy.",
      }),
    files > 0 &&
      plural(files, {
        one: "One file stays, because it is used elsewhere.",
        other: "# files stay, because they are used elsewhere.",
      }),
  ];
  toast(sentences.filter(Boolean).join(" "));
  if (erasure.unfinished.length > 0)
    toast(t`Some of the erased data is still on disk. The server will remove it later.`, {
      tone: "danger",
    });
}
