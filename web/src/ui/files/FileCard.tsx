import { t } from "@lingui/core/macro";
import { createContext, useContext, useState, type ReactNode } from "react";
import { fileKey, fileKind, type StoredFile } from "@/model/files";
import { preloadable, Unseen } from "../preloadable";
import { usePaged } from "../usePaged";
import styles from "./files.module.css";
import { AudioPlayer, DownloadLink, fileFacts, FileName, IconTile, Thumbnail } from "./parts";

const ViewerDialog = preloadable(async () => (await import("./ViewerDialog")).default, Unseen);
const Glimpse = preloadable(
  async () => (await import("./Glimpse")).default,
  () => <div className={styles.glimpse} />,
);

/** A viewer that is on screen already. A card opens its file there, and not in a dialog. */
export const OpenViewer = createContext<{
  files: readonly StoredFile[];
  shown?: StoredFile;
  show: (file: StoredFile) => void;
} | null>(null);

interface FileCardProps {
  file: StoredFile;
  /** The files that the viewer can switch to. */
  among?: readonly StoredFile[];
  /** Also shows the top of its content. */
  hasGlimpse?: boolean;
  problem?: string;
  /** They take the place of the download link. */
  actions?: ReactNode;
}

export function FileCard({ file, among = [file], hasGlimpse, problem, actions }: FileCardProps) {
  const [opened, setOpened] = useState<StoredFile>();
  const viewer = useContext(OpenViewer);
  const isBeside = viewer?.files.some((other) => fileKey(other) === fileKey(file));
  const open = () => (isBeside ? viewer?.show(file) : setOpened(file));
  const kind = fileKind(file);
  const isLarge = hasGlimpse && !isBeside && kind !== "audio" && kind !== "other";
  return (
    <div
      className={styles.card}
      data-shown={viewer?.shown && fileKey(viewer.shown) === fileKey(file)}
      data-failed={problem ? true : undefined}
    >
      {isLarge && <Glimpse file={file} onClick={open} />}
      <div className={styles.line}>
        <div className={styles.about}>
          {isLarge ? <IconTile file={file} /> : <Thumbnail file={file} />}
          <span className={styles.words}>
            <button
              type="button"
              aria-label={t`Preview ${{ name: file.name }}`}
              title={file.name}
              onClick={open}
            >
              <FileName name={file.name} />
            </button>
            <small>{fileFacts(file)}</small>
          </span>
        </div>
        {actions ?? <DownloadLink file={file} />}
      </div>
      {problem && (
        <p className={styles.failure} role="alert">
          {problem}
        </p>
      )}
      {hasGlimpse && kind === "audio" && <AudioPlayer file={file} />}
      {opened && (
        <ViewerDialog
          files={among}
          file={opened}
          onShow={setOpened}
          onClose={() => setOpened(undefined)}
        />
      )}
    </div>
  );
}

const MOST_GLIMPSES = 2;

export function FileList({
  files,
  isCompact,
}: {
  files: readonly StoredFile[];
  isCompact?: boolean;
}) {
  const { shown, more } = usePaged(files);
  const hasGlimpse = !isCompact && files.length <= MOST_GLIMPSES;
  return (
    <div className={styles.list}>
      {shown.map((file, index) => (
        <FileCard key={index} file={file} among={files} hasGlimpse={hasGlimpse} />
      ))}
      {more}
    </div>
  );
}
