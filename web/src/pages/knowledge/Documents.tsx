import { msg, t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { FileUp, FileX, Upload as UploadIcon, X } from "lucide-react";
import { useRef, useState, type DragEvent } from "react";
import { knowledgeOptionsQuery, type KnowledgeDocument } from "@/api/knowledge";
import { Button, EmptyState, IconButton, Spinner, Ticks } from "@/ui";
import { usePaged } from "@/ui/usePaged";
import { DocumentRow } from "./DocumentRow";
import styles from "./knowledge.module.css";
import { useUploads, type Upload } from "./useUploads";

const ACCEPTED = msg`PDF, Word, PowerPoint, Excel, CSV, HTML, email or text, up\u00a0to\u00a010\u00a0MB\u00a0each.`;

export function Documents({ base, documents }: { base: string; documents: KnowledgeDocument[] }) {
  const { uploads, add, dismiss } = useUploads(base);
  const { shown, more } = usePaged(documents, { followGrowth: true });
  const endings = useQuery(knowledgeOptionsQuery).data?.endings;
  const [isOver, setIsOver] = useState(false);
  const picker = useRef<HTMLInputElement>(null);
  const replacing = useRef<string>(undefined);

  function pick(replaces?: string) {
    replacing.current = replaces;
    picker.current!.multiple = !replaces;
    picker.current!.click();
  }

  function drag(event: DragEvent) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    setIsOver(event.type === "dragover");
    if (event.type === "drop") for (const file of event.dataTransfer.files) add(file);
  }

  function replaceSameName({ key, file }: Upload) {
    dismiss(key);
    add(file, documents.find(({ name }) => name === file.name.normalize().trim())?.id);
  }

  const isEmpty = documents.length + uploads.length === 0;
  const addButton = (
    <Button variant={isEmpty ? "primary" : "secondary"} icon={UploadIcon} onClick={() => pick()}>
      {t`Add files`}
    </Button>
  );
  return (
    <section
      className={styles.column}
      aria-label={t`Documents`}
      onDragOver={drag}
      onDragLeave={drag}
      onDrop={drag}
    >
      <div className={styles.heading}>
        <h2>{t`Documents`}</h2>
        {!isEmpty && addButton}
      </div>
      <input
        ref={picker}
        type="file"
        hidden
        accept={endings?.join()}
        onChange={({ target }) => {
          for (const file of target.files ?? []) add(file, replacing.current);
          target.value = "";
        }}
      />
      <div className={styles.card} data-over={isOver || undefined}>
        {isEmpty ? (
          <EmptyState icon={FileUp} title={t`Drop files here`} action={addButton}>
            {t(ACCEPTED)}
          </EmptyState>
        ) : (
          <ul>
            {uploads.map((upload) => (
              <UploadRow
                key={upload.key}
                upload={upload}
                onReplace={() => replaceSameName(upload)}
                onDismiss={() => dismiss(upload.key)}
              />
            ))}
            {shown.map((document) => (
              <DocumentRow
                key={document.id}
                base={base}
                document={document}
                onReplace={() => pick(document.id)}
              />
            ))}
          </ul>
        )}
      </div>
      {more}
      {!isEmpty && (
        <p className={styles.meta}>
          {t`Drop more files here.`} {t(ACCEPTED)}
        </p>
      )}
    </section>
  );
}

interface UploadRowProps {
  upload: Upload;
  onReplace: () => void;
  onDismiss: () => void;
}

function UploadRow({ upload: { file, error, isNameTaken }, onReplace, onDismiss }: UploadRowProps) {
  return (
    <li className={styles.row}>
      {error ? <FileX size={16} data-tone="danger" aria-hidden /> : <Spinner size={16} />}
      <div className={styles.about}>
        <strong>{file.name}</strong>
        {error ? (
          <p data-tone="danger" role="alert">
            <Ticks text={error} />
          </p>
        ) : (
          <p>{t`Uploading…`}</p>
        )}
      </div>
      {isNameTaken && <Button onClick={onReplace}>{t`Replace`}</Button>}
      {error && (
        <IconButton icon={X} label={t`Dismiss ${{ name: file.name }}`} onClick={onDismiss} />
      )}
    </li>
  );
}
