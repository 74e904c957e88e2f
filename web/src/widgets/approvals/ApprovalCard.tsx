import { ph, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { Check, UserCheck } from "lucide-react";
import { useRef, useState, type ReactNode } from "react";
import type { Approval } from "@/api/types";
import type { JsonObject } from "@/model/document";
import { filesIn } from "@/model/files";
import { isDocument } from "@/model/graphs";
import { changedValues } from "@/model/values";
import { Button, FormRow, Notice, Textarea, Time } from "@/ui";
import { useDraft } from "@/stores/useDraft";
import { cancelUploads, UploadScope, useIsUploading } from "@/ui/files/uploads";
import { FieldsForm, FieldsView } from "@/ui/values";
import styles from "./ApprovalCard.module.css";
import { caughtUp, unseenEdits, type AnswerDraft } from "./answerDraft";
import { FoldedAside } from "./Aside";
import { BesideFiles } from "./BesideFiles";
import { HandOverButton, Handovers } from "./HandOver";
import { InterruptAnswer } from "./InterruptAnswer";
import { interruptValues, isInterrupt, withFirstAnswer } from "./interrupts";
import { AskedAgain, EditedByOthers, Refusals, TooFewPeople } from "./Notices";
import { Question } from "./Question";
import { describeRules, useCannotAnswer } from "./rules";
import { isRefusedEdit, REJECTED, useAnswer } from "./useAnswer";
import { useWording } from "./useWording";
import { Votes } from "./Votes";
import { approvalTitle, choiceLabel } from "./wording";

interface ApprovalCardProps {
  approval: Approval;
  /** Whether there is room to show its files beside it. */
  isWide?: boolean;
  onAnswered?: (choice: string) => void;
}

/** Asks for the answer to a pending approval. Key it by the approval's id. */
export function ApprovalCard({ approval, isWide, onAnswered }: ApprovalCardProps) {
  const { id, fields, choices, expires_at, revision, votes, on_hold } = approval;
  const form = useRef<HTMLFormElement>(null);
  const blank: AnswerDraft = { edits: {}, comment: "", revision };
  const [stored, setDraft, forgetDraft] = useDraft(`approval.${id}`, blank);
  const draft = withFirstAnswer(approval, stored);
  const asksForValue = isInterrupt(approval);
  // The choice that an invalid edit has held back.
  const [heldBack, setHeldBack] = useState<string>();
  const uploadScope = `approval ${id}`;
  const isUploading = useIsUploading(uploadScope);
  const answer = useAnswer(approval, draft, (choice) => {
    cancelUploads(uploadScope);
    setDraft(blank);
    forgetDraft();
    onAnswered?.(choice);
  });
  const cannotAnswer = useCannotAnswer(approval);
  const isSent = answer.isSuccess && answer.variables.votesBefore === votes.length;
  // Someone else may edit the values. The person must see the new values before answering.
  const unseen = answer.isPending ? [] : unseenEdits(draft, votes);
  const canEdit = !cannotAnswer && unseen.length === 0;
  const edit = canEdit ? approval.edit : [];
  const values = { ...approval.values, ...draft.edits };
  // A document that can be edited keeps its picture, which follows the edit.
  const shown = Object.entries(asksForValue ? interruptValues(approval) : approval.values)
    .map(([name, value]) => [name, edit.includes(name) ? (values[name] ?? null) : value] as const)
    .filter(([name, value]) => !edit.includes(name) || isDocument(value));
  const wording = useWording(approval, canEdit && !asksForValue ? draft.edits : undefined);
  const { setAside = {} } = caughtUp(draft, votes);
  const rules = describeRules(approval);
  const refused = heldBack ?? (isRefusedEdit(answer.error) ? answer.variables?.choice : undefined);

  function change(edited: JsonObject) {
    setHeldBack(undefined);
    setDraft({ ...draft, edits: changedValues(approval.values, edited) });
  }

  function send(choice: string, withEdits: boolean) {
    setHeldBack(undefined);
    answer.mutate({ choice, withEdits, votesBefore: votes.length });
  }

  function choose(choice: string) {
    if (choice === REJECTED) send(choice, form.current?.checkValidity() ?? true);
    else if (form.current?.reportValidity()) send(choice, true);
    else setHeldBack(choice);
  }

  const card = (enlarge: ReactNode) => (
    // Enter doesn't submit this form. The person must press the button of a choice.
    <form
      ref={form}
      className={styles.card}
      aria-label={t`Approval: ${{ title: approvalTitle(approval) }}`}
      onSubmit={(event) => event.preventDefault()}
    >
      <div className={styles.head} data-tone="warning">
        <UserCheck size={15} aria-hidden />
        <strong>{approvalTitle(approval)}</strong>
        <span>
          {on_hold ? (
            t`On hold`
          ) : expires_at ? (
            <Trans>Expires {ph({ time: <Time at={expires_at} ahead /> })}</Trans>
          ) : (
            t`Needs an answer`
          )}
        </span>
      </div>
      <div className={styles.body}>
        <AskedAgain approval={approval} />
        <Question wording={wording} />
        <Refusals wording={wording} />
        {enlarge}
        {approval.tool?.description && <p className={styles.tool}>{approval.tool.description}</p>}
        {shown.length > 0 && (
          <FieldsView
            values={Object.fromEntries(shown)}
            fields={asksForValue ? undefined : fields}
            prose
          />
        )}
        {asksForValue && canEdit && (
          <InterruptAnswer
            key={`answer ${revision}`}
            field={fields.answer}
            value={values.answer ?? null}
            onChange={(value) => change({ answer: value })}
          />
        )}
        <FieldsForm
          key={revision}
          names={asksForValue ? [] : edit}
          fields={fields}
          original={approval.values}
          values={values}
          onChange={change}
        />
        {!cannotAnswer && Object.keys(setAside).length > 0 && (
          <FoldedAside title={t`Your unsent edit was set aside, because someone else edited first`}>
            <FieldsView values={setAside} fields={fields} prose />
          </FoldedAside>
        )}
        <Handovers approval={approval} />
        <Votes approval={approval} />
        <div className={styles.deciders}>
          {rules && <p className={styles.terms}>{rules}</p>}
          <HandOverButton approval={approval} canAnswer={!cannotAnswer} />
        </div>
        {!cannotAnswer && (
          <FormRow
            label={approval.tool ? t`Note to the model` : t`Comment`}
            aside={
              approval.tool
                ? t`For example, why you reject the call`
                : asksForValue
                  ? t`Optional. The program doesn’t get it.`
                  : t`Optional`
            }
          >
            {(control) => (
              <Textarea
                {...control}
                rows={asksForValue ? 1 : undefined}
                value={draft.comment}
                onChange={(event) => setDraft({ ...draft, comment: event.target.value })}
              />
            )}
          </FormRow>
        )}
      </div>
      <div className={styles.foot}>
        {cannotAnswer && <Notice>{cannotAnswer}</Notice>}
        <TooFewPeople approval={approval} />
        {!cannotAnswer && on_hold && (
          <Notice tone="warning" title={t`This can’t be answered yet`}>
            {t`It was restored from a backup, and is on hold until an admin releases it.`}
          </Notice>
        )}
        {!cannotAnswer && (
          <EditedByOthers
            approval={approval}
            unseen={unseen}
            onRead={() => {
              setDraft(caughtUp(draft, votes));
              answer.reset();
            }}
          />
        )}
        {canEdit && answer.error && <Notice tone="danger">{answer.error.message}</Notice>}
        {canEdit && refused && refused !== choices[0] && (
          <div>
            <Button size="sm" onClick={() => send(refused, false)}>
              {t`Answer “${{ choice: choiceLabel(refused) }}” without my edits`}
            </Button>
          </div>
        )}
        {!cannotAnswer && (
          <div className={styles.choices}>
            {choices.map((choice, index) => (
              <Button
                key={choice}
                variant={index === 0 ? "primary" : "secondary"}
                icon={choice === "approved" ? Check : undefined}
                disabled={answer.isPending || isSent || !canEdit || on_hold || isUploading}
                busy={answer.isPending && answer.variables.choice === choice}
                onClick={(event) => {
                  // The second half of a double click may land on the next approval.
                  if (event.detail < 2) choose(choice);
                }}
              >
                {choiceLabel(choice)}
              </Button>
            ))}
          </div>
        )}
      </div>
    </form>
  );
  return (
    <UploadScope value={uploadScope}>
      <BesideFiles
        title={approvalTitle(approval)}
        files={filesIn(canEdit ? values : approval.values)}
        isWide={isWide}
      >
        {card}
      </BesideFiles>
    </UploadScope>
  );
}
