import { t } from "@lingui/core/macro";
import { BookOpen, ChevronsLeft, ChevronsRight, Download } from "lucide-react";
import { useEffect, useState } from "react";
import { isRefusal } from "@/api";
import { exportDraft, type ExportedFile } from "@/api/export";
import { saveExport } from "@/commands/exporting";
import { useCheck } from "@/stores/check";
import { useDocument } from "@/stores/document";
import { selectedNodePath, showProblems, useEditor } from "@/stores/editor";
import { usePreferences } from "@/stores/preferences";
import { Button, IconButton, Loading, Notice, Switch } from "@/ui";
import { CopyButton } from "@/ui/Copyable";
import { formatList } from "@/ui/format";
import styles from "./CodePanel.module.css";
import { PythonView } from "../code/PythonView";

const NARROW = 380;
const WIDE = 700;

interface Answer {
  /** The last successful export. It stays on screen while the draft can't be exported. */
  file?: ExportedFile;
  error?: Error;
}

/** Exports the last checked draft. The checker already waits until the user stops typing. */
function usePython(split: boolean): Answer {
  const draft = useCheck((state) => state.checked);
  const [answer, setAnswer] = useState<Answer>({});
  useEffect(() => {
    if (!draft) return;
    let isCurrent = true;
    exportDraft(draft, useDocument.getState().id, "python", { split }).then(
      (file) => isCurrent && setAnswer({ file }),
      (error: Error) => isCurrent && setAnswer(({ file }) => ({ file, error })),
    );
    return () => void (isCurrent = false);
  }, [draft, split]);
  return answer;
}

/** The side panel is narrower than a line of code. */
function WidthButton() {
  const [before] = useState(() => Math.min(usePreferences.getState().panelWidth, NARROW));
  const isWide = usePreferences(({ panelWidth }) => panelWidth >= WIDE);
  return (
    <IconButton
      icon={isWide ? ChevronsRight : ChevronsLeft}
      size="sm"
      label={isWide ? t`Narrow the panel` : t`Widen the panel`}
      onClick={() => usePreferences.setState({ panelWidth: isWide ? before : WIDE })}
    />
  );
}

export function CodePanel() {
  const split = usePreferences((preferences) => preferences.splitExport);
  const { file, error } = usePython(split);
  const selected = useEditor(selectedNodePath);
  const lines = Object.entries(file?.nodes ?? {}).find(([path]) => path === selected)?.[1];
  const hasErrors = isRefusal(error, "invalid-workflow");
  const neededFiles = [file?.helpers ?? [], file?.passages ?? []].flat();
  if (!file && !error) return <Loading />;
  return (
    <div className={styles.panel}>
      {error ? (
        <div className={styles.head}>
          <Notice
            tone="warning"
            title={file ? t`This code is from before your last edit` : t`There is no code yet`}
            action={
              hasErrors && (
                <Button size="sm" onClick={showProblems}>
                  {t`Show the problems`}
                </Button>
              )
            }
          >
            {error.message}
          </Notice>
        </div>
      ) : (
        file && (
          <div className={styles.head}>
            <div className={styles.file}>
              <code title={file.filename}>{file.filename}</code>
              <WidthButton />
              <CopyButton text={file.text} what="code" />
              {file.passages && (
                <Button size="sm" icon={BookOpen} onClick={() => void saveExport("passages")}>
                  {t`Passages`}
                </Button>
              )}
              <Button
                size="sm"
                icon={Download}
                onClick={() => void saveExport("python", { split })}
              >
                {t`Download`}
              </Button>
            </div>
            <div className={styles.split}>
              <label>
                <Switch
                  checked={split}
                  onChange={(splitExport) => usePreferences.setState({ splitExport })}
                />
                {t`Helpers in a second file`}
              </label>
              {file.helpers && (
                <Button
                  size="sm"
                  icon={Download}
                  title={file.helpers}
                  onClick={() => void saveExport("helpers")}
                >{t`Helpers`}</Button>
              )}
            </div>
            <p>
              {t`Exported code runs outside the sandbox, with access to your files and network.`}{" "}
              {neededFiles.length > 0 &&
                t`Keep ${{ files: formatList(neededFiles) }} in the same folder.`}
            </p>
          </div>
        )
      )}
      {file && <PythonView text={file.text} first={lines?.[0]} last={lines?.[1]} />}
    </div>
  );
}
