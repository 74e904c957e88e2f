import { t } from "@lingui/core/macro";
import { useState } from "react";
import { sameJson } from "@/json";
import { adoptDraft, useDocument } from "@/stores/document";
import { ownerlessDrafts } from "@/stores/drafts";
import { discardUnsent, useOutbox } from "@/stores/outbox";
import { scrubTo } from "@/stores/run";
import { Button } from "@/ui";
import { LeftEdits } from "@/widgets/drafts/LeftEdits";
import styles from "./frame.module.css";

/** Asks about unsaved edits that another tab, or no account, left in the browser: one at a time. */
export function OtherEdits({ workflowId }: { workflowId: string }) {
  const [ownerless, setOwnerless] = useState(() =>
    ownerlessDrafts(workflowId).filter(
      ({ document }) => !sameJson(document, useDocument.getState().document),
    ),
  );
  const ofOtherTab = useOutbox(({ unsent }) =>
    unsent.find(({ workflow, reason }) => workflow === workflowId && reason === "refused"),
  );
  const isSaved = useDocument((state) => state.save.status === "saved");
  const draft = ofOtherTab ?? ownerless[0];
  if (!draft) return null;
  const forget = () => {
    discardUnsent(draft);
    setOwnerless(ownerless.filter((other) => other !== draft));
  };
  const restore = () => {
    scrubTo(null);
    adoptDraft(draft);
    forget();
  };
  return (
    <div className={styles.saveProblem}>
      <LeftEdits
        key={draft.key}
        draft={draft}
        title={t`This browser holds unsaved edits to this workflow`}
        text={
          ofOtherTab
            ? t`They were made in another tab, and couldn’t be saved. They are kept until you choose, here or in that tab.`
            : t`The edits were made before an upgrade, and their author is not known. They are kept until you restore or discard them.`
        }
        action={
          <Button size="sm" disabled={!isSaved} onClick={restore}>
            {t`Restore them as mine`}
          </Button>
        }
        onDone={forget}
      />
    </div>
  );
}
