import { msg, plural, t } from "@lingui/core/macro";
import { useMutation } from "@tanstack/react-query";
import {
  Ellipsis,
  FileText,
  FileUp,
  FileX,
  Languages,
  RotateCw,
  Trash2,
  Undo2,
} from "lucide-react";
import { useState } from "react";
import { isPending, knowledge, type KnowledgeDocument } from "@/api/knowledge";
import {
  Button,
  ConfirmDialog,
  IconButton,
  Menu,
  MenuItem,
  MenuSeparator,
  Spinner,
  Ticks,
  Time,
  toastError,
} from "@/ui";
import { formatSize } from "@/ui/format";
import { ChunksDialog } from "./ChunksDialog";
import { EncodingDialog } from "./EncodingDialog";
import styles from "./knowledge.module.css";

const STATUS_LABELS = {
  queued: msg`Queued`,
  reading: msg`Reading`,
  indexing: msg`Indexing`,
  embedding: msg`Embedding`,
  failed: msg`Failed`,
};

interface DocumentRowProps {
  base: string;
  document: KnowledgeDocument;
  onReplace: () => void;
}

export function DocumentRow({ base, document, onReplace }: DocumentRowProps) {
  const { id, name, status, chunks, encoding, needs_encoding } = document;
  const [dialog, setDialog] = useState<"chunks" | "encoding" | "delete" | null>(null);
  const close = () => setDialog(null);
  const retry = useMutation({ mutationFn: () => knowledge.retry(base, id), onError: toastError });
  const remove = useMutation({
    mutationFn: (pending: boolean) => knowledge.removeDocument(base, id, pending),
    onError: toastError,
    onSettled: close,
  });
  const hasEarlier = status !== "ready" && chunks > 0;
  return (
    <li className={styles.row}>
      {status === "ready" && <FileText size={16} aria-hidden />}
      {status === "failed" && <FileX size={16} data-tone="danger" aria-hidden />}
      {isPending(document) && <Spinner size={16} />}
      <div className={styles.about}>
        {chunks > 0 ? (
          <button className={styles.target} onClick={() => setDialog("chunks")}>
            {name}
          </button>
        ) : (
          <strong>{name}</strong>
        )}
        <DocumentStatus document={document} />
        {hasEarlier && <p>{t`Searches still find the previous version.`}</p>}
        {needs_encoding && (
          <Button className={styles.mend} onClick={() => setDialog("encoding")}>
            {t`Choose the encoding…`}
          </Button>
        )}
      </div>
      <Menu trigger={<IconButton icon={Ellipsis} label={t`Actions for ${name}`} />}>
        {chunks > 0 && (
          <MenuItem icon={FileText} onSelect={() => setDialog("chunks")}>
            {t`See the chunks`}
          </MenuItem>
        )}
        <MenuItem icon={FileUp} onSelect={onReplace}>
          {t`Replace…`}
        </MenuItem>
        {encoding && !needs_encoding && (
          <MenuItem icon={Languages} onSelect={() => setDialog("encoding")}>
            {t`Change the encoding…`}
          </MenuItem>
        )}
        {!isPending(document) && !needs_encoding && (
          <MenuItem icon={RotateCw} onSelect={() => retry.mutate()}>
            {status === "failed" ? t`Try again` : t`Index again`}
          </MenuItem>
        )}
        {hasEarlier && (
          <MenuItem icon={Undo2} onSelect={() => remove.mutate(true)}>
            {t`Keep the previous version`}
          </MenuItem>
        )}
        <MenuSeparator />
        <MenuItem icon={Trash2} danger onSelect={() => setDialog("delete")}>
          {t`Delete`}
        </MenuItem>
      </Menu>
      {dialog === "chunks" && <ChunksDialog base={base} document={document} onClose={close} />}
      {dialog === "encoding" && <EncodingDialog base={base} document={document} onClose={close} />}
      {dialog === "delete" && (
        <ConfirmDialog
          title={t`Delete “${name}”?`}
          description={t`Searches will no longer find it. This can’t be undone.`}
          action={t`Delete`}
          busy={remove.isPending}
          onConfirm={() => remove.mutate(false)}
          onClose={close}
        />
      )}
    </li>
  );
}

function DocumentStatus({ document }: { document: KnowledgeDocument }) {
  const { name, status, progress, error, warning, chunks, size, updated_at } = document;
  if (error) {
    return (
      <p data-tone="danger" role="alert">
        <Ticks text={error} />
      </p>
    );
  }
  if (status === "queued" || status === "reading") return <p>{t(STATUS_LABELS[status])}…</p>;
  if (status !== "ready") {
    return (
      <p className={styles.progress}>
        {t(STATUS_LABELS[status])}
        <progress aria-label={t`Progress of ${name}`} value={progress} />
        {Math.floor(progress * 100)}%
      </p>
    );
  }
  return (
    <>
      <p>
        {plural({ count: chunks }, { one: "# chunk", other: "# chunks" })} · {formatSize(size)} ·{" "}
        <Time at={updated_at} />
      </p>
      {warning && (
        <p data-tone="warning">
          <Ticks text={warning} />
        </p>
      )}
    </>
  );
}
