import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { RotateCw, X } from "lucide-react";
import type { ReactNode } from "react";
import type { StoredFile } from "@/model/files";
import { IconButton } from "../Button";
import { formatSize } from "../format";
import { Ticks } from "../Notice";
import { usePaged } from "../usePaged";
import { FileCard } from "./FileCard";
import styles from "./files.module.css";
import { FileName, IconTile } from "./parts";
import { useFileServer } from "./server";
import type { Upload, Uploads } from "./uploads";

interface HeldFilesProps {
  files: readonly StoredFile[];
  uploads: Uploads;
  onRemove: (index: number) => void;
  /** A button that removed itself had the focus. */
  onFocusLost: () => void;
  action?: ReactNode;
}

/** The files that a control holds, and those on their way to it. */
export function HeldFiles({ files, uploads, onRemove, onFocusLost, action }: HeldFilesProps) {
  const held = usePaged(files);
  // A failure is never out of sight.
  const coming = usePaged(uploads.uploads.toSorted((a, b) => +!a.failure - +!b.failure));
  const andRefocus = (act: () => void) => () => {
    act();
    onFocusLost();
  };
  return (
    <>
      {held.shown.map((file, index) => (
        <HeldFile key={index} file={file} among={files}>
          {action}
          <IconButton
            icon={X}
            label={t`Remove ${{ name: file.name }}`}
            onClick={andRefocus(() => onRemove(index))}
          />
        </HeldFile>
      ))}
      {held.more}
      {coming.shown.map((upload) => (
        <UploadCard
          key={upload.key}
          upload={upload}
          onRetry={andRefocus(() => uploads.retry(upload))}
          onCancel={andRefocus(() => uploads.cancel(upload))}
        />
      ))}
      {coming.more}
    </>
  );
}

interface HeldFileProps {
  file: StoredFile;
  among: readonly StoredFile[];
  children: ReactNode;
}

function HeldFile({ file, among, children }: HeldFileProps) {
  const isGone = useQuery(useFileServer().exists(file)).data === false;
  return (
    <FileCard
      file={file}
      among={among}
      problem={isGone ? t`This file is no longer on the server. Upload it again.` : undefined}
      actions={children}
    />
  );
}

interface UploadCardProps {
  upload: Upload;
  onRetry: () => void;
  onCancel: () => void;
}

function UploadCard({ upload: { file, sentBytes, failure }, onRetry, onCancel }: UploadCardProps) {
  const { name } = file;
  return (
    <div className={styles.card} data-failed={failure && true}>
      <div className={styles.line}>
        <div className={styles.about}>
          <IconTile file={file} />
          <span className={styles.words}>
            <FileName name={name} />
            <small>
              {failure
                ? t`Not uploaded`
                : t`${{ sent: formatSize(sentBytes) }} of ${{ size: formatSize(file.size) }}`}
            </small>
          </span>
        </div>
        {failure?.isFinal === false && (
          <IconButton icon={RotateCw} label={t`Upload ${name} again`} onClick={onRetry} />
        )}
        <IconButton
          icon={X}
          label={failure ? t`Remove ${name}` : t`Cancel the upload of ${name}`}
          onClick={onCancel}
        />
      </div>
      {failure ? (
        <p className={styles.failure} role="alert">
          <Ticks text={failure.message} />
        </p>
      ) : (
        <progress aria-label={t`Uploading ${name}`} value={sentBytes} max={file.size || 1} />
      )}
    </div>
  );
}
