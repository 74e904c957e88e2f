import { t } from "@lingui/core/macro";
import { ArrowUp, CircleStop, Paperclip } from "lucide-react";
import { useRef, type RefObject } from "react";
import { cancelRun } from "@/commands/runActions";
import type { StoredFile } from "@/model/files";
import type { ChatMessage } from "@/model/runChat";
import { isUnderWay } from "@/model/runVisit";
import { useRun } from "@/stores/run";
import { IconButton, isEnter, Textarea, toastError } from "@/ui";
import { useFileTarget } from "@/ui/files/dropping";
import { FileInput } from "@/ui/files/FileInput";
import { HeldFiles } from "@/ui/files/HeldFiles";
import { useUploads } from "@/ui/files/uploads";
import { useDraft } from "@/stores/useDraft";
import styles from "./chat.module.css";

interface ComposerProps {
  workflowId: string;
  busy: boolean;
  /** Files that are dropped anywhere on this are attached. */
  dropArea: RefObject<HTMLElement | null>;
  /** False if another input is invalid, after pointing that out. */
  checkInputs: () => boolean;
  onSend: (message: ChatMessage) => Promise<unknown>;
}

export function Composer({ workflowId, busy, dropArea, checkInputs, onSend }: ComposerProps) {
  const [text, setText] = useDraft(`chat.${workflowId}`, "");
  const stoppable = useRun(({ run }) => (run && isUnderWay(run.status) ? run.id : null));
  const [files, setFiles] = useDraft<StoredFile[]>(`attachments.${workflowId}`, []);
  const uploads = useUploads({ label: "attachments", files, onChange: setFiles });
  useFileTarget(dropArea, uploads.add);
  const picker = useRef<HTMLInputElement>(null);
  const box = useRef<HTMLTextAreaElement>(null);
  const ready = !busy && uploads.uploads.length === 0 && (text.trim() !== "" || files.length > 0);

  function send() {
    if (!ready || !checkInputs()) return;
    setText("");
    setFiles([]);
    // If sending fails, put the message back so that the user can try again.
    onSend({ role: "user", text, attachments: files.length > 0 ? files : undefined }).catch(() => {
      setText(text);
      setFiles(files);
    });
  }

  return (
    <>
      <div className={styles.attached}>
        <HeldFiles
          files={files}
          uploads={uploads}
          onRemove={(index) => setFiles(files.toSpliced(index, 1))}
          onFocusLost={() => box.current!.focus()}
        />
      </div>
      <div className={styles.composer}>
        <FileInput ref={picker} hidden multiple onFiles={uploads.add} />
        <IconButton
          icon={Paperclip}
          label={t`Attach files`}
          onClick={() => picker.current!.click()}
        />
        <Textarea
          ref={box}
          aria-label={t`Message`}
          placeholder={t`Write a message`}
          rows={1}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (!isEnter(event) || event.shiftKey) return;
            event.preventDefault();
            event.stopPropagation();
            send();
          }}
        />
        {stoppable ? (
          <IconButton
            icon={CircleStop}
            variant="secondary"
            label={t`Stop`}
            onClick={() => void cancelRun(stoppable).catch(toastError)}
          />
        ) : (
          <IconButton
            icon={ArrowUp}
            variant="primary"
            label={t`Send`}
            disabled={!ready}
            onClick={send}
          />
        )}
      </div>
    </>
  );
}
