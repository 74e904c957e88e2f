import { t } from "@lingui/core/macro";
import { sameValue } from "@/model/values";
import { ChevronRight, History, Lock } from "lucide-react";
import { useDeferredValue, useMemo } from "react";
import { behaviourOf, splitPath } from "@/model/graphs";
import { useDocument } from "@/stores/document";
import { openGraph } from "@/stores/editor";
import { scrubTo, useRun } from "@/stores/run";
import { useView } from "@/stores/view";
import { Button, LinkButton } from "@/ui";
import styles from "./CanvasBar.module.css";
import { ItemPickers } from "./ItemPicker";

/** Says where in the workflow the canvas is, and which version of it is shown. */
export function CanvasBar() {
  return (
    <div className={styles.bar}>
      <Breadcrumbs />
      <ItemPickers />
      <VersionNotice />
    </div>
  );
}

function Breadcrumbs() {
  const trail = useView((view) => view.location?.trail);
  const ids = splitPath(useView((view) => view.path));
  const name = useDocument((state) => state.document?.name);
  if (!trail?.length) return null;
  return (
    <nav className={styles.chip} aria-label={t`Breadcrumbs`}>
      {[name, ...trail.map((node) => node.title || node.id)].map((title, depth) => (
        <span key={depth} className={styles.crumb}>
          {depth > 0 && <ChevronRight size={14} aria-hidden />}
          {depth === trail.length ? (
            <strong aria-current="location">{title}</strong>
          ) : (
            <button type="button" onClick={() => openGraph(ids.slice(0, depth).join("/"))}>
              {title}
            </button>
          )}
        </span>
      ))}
    </nav>
  );
}

function useIsRunOutdated(): boolean {
  const draft = useDeferredValue(useDocument((state) => state.document));
  const used = useRun((state) => state.document);
  return useMemo(
    () => Boolean(draft && used && !sameValue(behaviourOf(draft), behaviourOf(used))),
    [draft, used],
  );
}

function VersionNotice() {
  const lock = useView((view) => view.lock);
  const savedId = useView((view) => view.location?.savedId);
  const isEmbedded = useDocument((state) =>
    Object.hasOwn(state.document?.workflows ?? {}, savedId ?? ""),
  );
  const isOutdated = useIsRunOutdated();
  const showPinnedDocument = () => scrubTo(useRun.getState().live.seq);

  if (lock === "planned") {
    return (
      <div className={styles.notice} role="status">
        <Lock size={14} aria-hidden />
        <span>{t`This run made this graph. It is read-only.`}</span>
      </div>
    );
  }
  if (lock === "saved" && isEmbedded) {
    return (
      <div className={styles.notice} role="status">
        <Lock size={14} aria-hidden />
        <span>{t`This saved workflow is part of the file. It is read-only.`}</span>
      </div>
    );
  }
  if (lock === "saved") {
    return (
      <div className={styles.notice} role="status">
        <Lock size={14} aria-hidden /> {t`This saved workflow is read-only here.`}
        <LinkButton size="sm" href={`/workflows/${encodeURIComponent(savedId ?? "")}`}>
          {t`Edit it`}
        </LinkButton>
      </div>
    );
  }
  if (lock === "replay") {
    return (
      <div className={styles.notice} data-replay role="status">
        <History size={14} aria-hidden />{" "}
        {isOutdated ? t`Replaying the version that this run used` : t`Replaying this run`}
        <Button size="sm" onClick={() => scrubTo(null)}>
          {t`Back to editing`}
        </Button>
      </div>
    );
  }
  return (
    isOutdated && (
      <div className={styles.notice} role="status">
        <History size={14} aria-hidden /> {t`Edited since this run`}
        <Button size="sm" onClick={showPinnedDocument}>
          {t`Show what ran`}
        </Button>
      </div>
    )
  );
}
