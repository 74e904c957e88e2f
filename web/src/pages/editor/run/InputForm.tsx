import { plural, t } from "@lingui/core/macro";
import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";

import { ApiError } from "@/api";
import type { WorkflowDocument } from "@/model/document";
import { inputNames } from "@/model/runDocument";
import { useCheck } from "@/stores/check";
import { showProblems, useEditor } from "@/stores/editor";
import { Button, Disclosure, FormRow, Input, Notice } from "@/ui";
import { UploadScope, useIsUploading } from "@/ui/files/uploads";
import { useDraft } from "@/stores/useDraft";
import { startRun } from "@/commands/runActions";
import { RUN_FORM } from "@/commands/requestRun";
import styles from "@/widgets/steps/run.module.css";
import { InputFields } from "./InputFields";
import { useInputs } from "./useInputs";

export function InputForm({
  workflowId,
  document,
}: {
  workflowId: string;
  document: WorkflowDocument;
}) {
  const names = inputNames(document);
  const [thread, setThread] = useDraft(`thread.${workflowId}`, "");
  const inputs = useInputs(workflowId, document, names, thread.trim() ? "named" : "new");
  const uploadScope = `run ${workflowId}`;
  const isUploading = useIsUploading(uploadScope);
  const start = useMutation({
    mutationFn: () => startRun(workflowId, inputs.input, thread.trim() || undefined),
  });
  const errors = useCheck(
    (state) => state.diagnostics.filter(({ severity }) => severity === "error").length,
  );
  const breakpoints = useEditor((state) => state.breakpoints.length);

  const refusal = start.error instanceof ApiError ? start.error.refusal : undefined;
  const isAboutField = names.includes(refusal?.field ?? "");
  const explained = isAboutField || refusal?.code === "invalid-workflow";
  return (
    <form
      id={RUN_FORM}
      className={styles.form}
      aria-label={t`New run`}
      onSubmit={(event) => {
        event.preventDefault();
        if (!start.isPending) start.mutate();
      }}
    >
      {names.length === 0 ? (
        <p className={styles.quiet}>{t`This workflow takes no input.`}</p>
      ) : (
        <UploadScope value={uploadScope}>
          <InputFields inputs={inputs} problem={isAboutField ? refusal : undefined} />
        </UploadScope>
      )}
      <Disclosure title={thread ? t`Thread: ${thread}` : t`Thread`}>
        <FormRow
          label={t`Continue a thread`}
          hint={t`Runs on the same thread share their state. Leave this empty to start a new thread. API keys and webhooks have their own threads.`}
        >
          {(control) => (
            <Input
              {...control}
              value={thread}
              onChange={(event) => setThread(event.target.value)}
            />
          )}
        </FormRow>
      </Disclosure>
      {errors > 0 && (
        <Notice
          tone="warning"
          title={plural(errors, {
            one: "Fix # problem before you run",
            other: "Fix # problems before you run",
          })}
          action={
            <Button size="sm" onClick={showProblems}>
              {t`Show problems`}
            </Button>
          }
        />
      )}
      {start.error && !explained && <Notice tone="danger">{start.error.message}</Notice>}
      {refusal?.code === "invalid-workflow" && errors === 0 && (
        <p className={styles.quiet}>{refusal.message}</p>
      )}
      <div className={styles.start}>
        <Button
          type="submit"
          variant="primary"
          icon={Play}
          busy={start.isPending}
          disabled={isUploading}
        >
          {t`Start run`}
        </Button>
        {isUploading && <span className={styles.quiet}>{t`Waiting for the upload`}</span>}
        {breakpoints > 0 && !isUploading && (
          <span className={styles.quiet}>
            {plural(breakpoints, {
              one: "Pauses at # breakpoint",
              other: "Pauses at # breakpoints",
            })}
          </span>
        )}
      </div>
    </form>
  );
}
