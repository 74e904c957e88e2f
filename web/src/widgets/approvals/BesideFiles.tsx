import { t } from "@lingui/core/macro";
import { Columns2, Maximize2, Minimize2 } from "lucide-react";
import { useRef, useState, type ReactNode } from "react";
import { fileKey, type StoredFile } from "@/model/files";
import { Button, IconButton } from "@/ui";
import { WideDialog } from "@/ui/Dialog";
import { OpenViewer } from "@/ui/files/FileCard";
import { preloadable } from "@/ui/preloadable";
import styles from "./BesideFiles.module.css";

const FileViewer = preloadable(async () => (await import("@/ui/files/FileViewer")).default);

interface BesideFilesProps {
  title: string;
  files: readonly StoredFile[];
  /** Whether there is room for the viewer. If not, a button opens both in a dialog. */
  isWide?: boolean;
  /** The approval's card. It gets the button, if there is one. */
  children: (enlarge: ReactNode) => ReactNode;
}

/** Shows an approval's files beside its card, or above it on a narrow screen. */
export function BesideFiles({ title, files, isWide, children }: BesideFilesProps) {
  const [isEnlarged, setEnlarged] = useState(false);
  const [chosen, setChosen] = useState<string>();
  const pane = useRef<HTMLDivElement>(null);
  const button = useRef<HTMLButtonElement>(null);
  const file = files.find((one) => fileKey(one) === chosen) ?? files[0];
  const show = (one: StoredFile) => {
    setChosen(fileKey(one));
    setEnlarged(isEnlarged || !isWide);
    pane.current?.scrollIntoView({ block: "nearest" });
  };
  const close = () => {
    setEnlarged(false);
    // The button that opened the dialog has been made anew.
    setTimeout(() => button.current?.focus());
  };
  const enlarge = { ref: button, onClick: () => setEnlarged(true) };
  const action = isEnlarged ? (
    <IconButton icon={Minimize2} label={t`Close`} onClick={close} />
  ) : (
    <IconButton icon={Maximize2} label={t`Fill the window`} {...enlarge} />
  );

  if (!isWide && !isEnlarged)
    return (
      <OpenViewer value={{ files, show }}>
        {children(
          file && (
            <Button icon={Columns2} className={styles.enlarge} {...enlarge}>
              {files.length > 1 ? t`Review beside the files` : t`Review beside the file`}
            </Button>
          ),
        )}
      </OpenViewer>
    );
  const both = (
    <div className={styles.room} data-files={Boolean(file)} data-enlarged={isEnlarged}>
      <div className={styles.both}>
        {file && (
          <div ref={pane} className={styles.pane}>
            <FileViewer files={files} file={file} onShow={show} actions={action} />
          </div>
        )}
        <div className={styles.side}>
          <OpenViewer value={{ files, shown: file, show }}>{children(null)}</OpenViewer>
        </div>
      </div>
    </div>
  );
  return isEnlarged ? (
    <WideDialog title={title} width={1600} onClose={close}>
      {both}
    </WideDialog>
  ) : (
    both
  );
}
