import { t } from "@lingui/core/macro";
import { Camera, FileUp, Upload } from "lucide-react";
import { useEffect, useRef } from "react";
import { filesOf, type StoredFile } from "@/model/files";
import { Button, IconButton } from "../Button";
import { useFileTarget } from "../files/dropping";
import { FileInput } from "../files/FileInput";
import styles from "../files/files.module.css";
import { HeldFiles } from "../files/HeldFiles";
import { useUploads } from "../files/uploads";
import { toast } from "../Toast";
import { clearedValue, type EditorProps } from "./editor";

/** Takes one file or several, by drop, paste or pick. It blocks its form until they are uploaded. */
export function FileEditor(props: EditorProps) {
  const { shape, value, onChange, label, id, optional, unsetText } = props;
  const isSingle = shape.kind === "file";
  const files = filesOf(value);
  const change = (next: StoredFile[]) =>
    onChange(isSingle ? (next[0] ?? clearedValue(props).value) : next);
  const uploads = useUploads({ label, files, isSingle, onChange: change });
  const isFull = isSingle && files.length + uploads.uploads.length > 0;
  const take = (chosen: File[]) =>
    isSingle && chosen.length > 1
      ? toast(t`“${label}” takes one file, not ${{ count: chosen.length }}.`, { tone: "danger" })
      : uploads.add(chosen);

  const area = useRef<HTMLDivElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const camera = useRef<HTMLInputElement>(null);
  useFileTarget(area, take, isFull);
  const isMissing = isSingle && value === undefined && !optional;
  const problem = uploads.isUploading
    ? t`Wait until the upload has finished.`
    : uploads.hasFailure
      ? t`Remove the file that wasn’t uploaded.`
      : isMissing
        ? t`Choose a file.`
        : "";
  useEffect(() => picker.current!.setCustomValidity(problem), [problem]);
  const pick = () => picker.current!.click();

  return (
    <div ref={area} className={styles.editor} data-full={isFull}>
      <HeldFiles
        files={files}
        uploads={uploads}
        onRemove={(index) => change(files.toSpliced(index, 1))}
        onFocusLost={() => picker.current!.focus()}
        action={
          isSingle && (
            <IconButton icon={FileUp} label={t`Choose another file`} tabIndex={-1} onClick={pick} />
          )
        }
      />
      <FileInput ref={picker} id={id} aria-label={label} multiple={!isSingle} onFiles={take} />
      {!isFull && (
        <div className={styles.ways}>
          {/* The input before this has the keyboard's focus. */}
          <div className={styles.zone} onClick={pick}>
            <Upload size={15} aria-hidden />
            <span>
              <b>{isSingle ? t`Choose a file` : t`Choose files`}</b>
              <i> {isSingle ? t`or drop or paste it here` : t`or drop or paste them here`}</i>
              {value === undefined && optional && unsetText && <small>{unsetText}</small>}
            </span>
          </div>
          <Button icon={Camera} className={styles.camera} onClick={() => camera.current!.click()}>
            {t`Take a photo`}
          </Button>
          <FileInput ref={camera} hidden accept="image/*" capture="environment" onFiles={take} />
        </div>
      )}
    </div>
  );
}
