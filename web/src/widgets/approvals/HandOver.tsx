import { t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { useMutation } from "@tanstack/react-query";
import { Forward } from "lucide-react";
import { useState } from "react";
import { api } from "@/api";
import { refresh } from "@/api/queries";
import type { Approval } from "@/api/types";
import { useSession } from "@/stores/session";
import { Badge, Button, FormRow, Input, Section, Textarea, Time, toast } from "@/ui";
import { FormDialog } from "@/widgets/accounts/FormDialog";
import styles from "./ApprovalCard.module.css";
import { awaitedNames } from "./rules";

interface HandOverProps {
  approval: Approval;
  canAnswer: boolean;
}

/** For somebody who may answer, and for an admin, who may stand in for anybody who is away. */
export function HandOverButton({ approval, canAnswer }: HandOverProps) {
  const isAdmin = useSession(
    ({ role, name }) => role === "admin" && !approval.barred.includes(name ?? ""),
  );
  const [isOpen, setOpen] = useState(false);
  if (approval.on_hold || !(canAnswer || isAdmin)) return null;
  return (
    <>
      <Button variant="ghost" size="sm" icon={Forward} onClick={() => setOpen(true)}>
        {t`Hand over…`}
      </Button>
      {isOpen && (
        <HandOverDialog {...{ approval, canAnswer, isAdmin }} onClose={() => setOpen(false)} />
      )}
    </>
  );
}

function HandOverDialog(props: HandOverProps & { isAdmin: boolean; onClose: () => void }) {
  const { approval, canAnswer, isAdmin, onClose } = props;
  const me = useSession((state) => state.name ?? "");
  const [instead_of, setInsteadOf] = useState(canAnswer ? me : (awaitedNames(approval)[0] ?? ""));
  const [to, setTo] = useState("");
  const [comment, setComment] = useState("");
  const save = useMutation({
    mutationFn: () => api.handOver(approval.id, { to, instead_of, comment }),
    onSuccess: (handover) => {
      toast(t`Handed over to ${{ name: handover.to }}`);
      onClose();
    },
    onSettled: () => refresh("approvals"),
  });
  const nameRow = (label: string, hint: string, value: string, set: (name: string) => void) => (
    <FormRow label={label} hint={hint}>
      {(control) => (
        <Input
          {...control}
          required
          autoCapitalize="none"
          value={value}
          onChange={({ target }) => set(target.value)}
        />
      )}
    </FormRow>
  );
  return (
    <FormDialog
      title={t`Hand this approval over`}
      description={
        instead_of === me
          ? t`They answer in your place, and you no longer can. Your unsent edits aren’t passed on.`
          : t`They answer in the other person’s place. The approval’s record shows that you did this.`
      }
      action={t`Hand over`}
      save={save}
      onClose={onClose}
    >
      {nameRow(t`To`, t`The name or email address of their account.`, to, setTo)}
      {isAdmin &&
        nameRow(
          t`Instead of`,
          t`As an admin, you can do this for any assignee.`,
          instead_of,
          setInsteadOf,
        )}
      <FormRow label={t`Reason`} aside={t`Optional`}>
        {(control) => (
          <Textarea
            {...control}
            maxLength={2000}
            value={comment}
            onChange={({ target }) => setComment(target.value)}
          />
        )}
      </FormRow>
    </FormDialog>
  );
}

export function Handovers({ approval: { handovers = [] } }: { approval: Approval }) {
  if (handovers.length === 0) return null;
  return (
    <Section title={t`Handed over`}>
      <ol className={styles.votes}>
        {handovers.map(({ by, instead_of, to, at, comment, voided }, index) => {
          const time = <Time at={at} />;
          const name = <strong>{to}</strong>;
          return (
            <li key={index} className={styles.answer}>
              <p>
                {by === instead_of ? (
                  <Trans>
                    To {name} by {by}, {time}
                  </Trans>
                ) : (
                  <Trans>
                    To {name} instead of {instead_of}, by {by}, {time}
                  </Trans>
                )}
              </p>
              {voided && <Badge>{t`Voided by a resume`}</Badge>}
              {comment && <blockquote>{comment}</blockquote>}
            </li>
          );
        })}
      </ol>
    </Section>
  );
}
