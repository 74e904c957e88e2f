import clsx from "clsx";
import { lazy, Suspense } from "react";
import styles from "./CodeInput.module.css";

export type CodeKind = "expression" | "template" | "code";

export interface ScopeName {
  name: string;
  /** Shown beside the name, such as its type. */
  detail?: string;
  description?: string;
  /** Offered after `name[`. */
  keys?: string[];
}

export interface CodeInputProps {
  kind: CodeKind;
  label: string;
  value: string;
  names: readonly ScopeName[];
  placeholder?: string;
  rows?: number;
  readOnly?: boolean;
  invalid?: boolean;
  /** Takes all the height that it needs. */
  unbounded?: boolean;
  onChange: (value: string) => void;
}

const loadEditor = () => import("./CodeMirrorInput");
const CodeMirrorInput = lazy(loadEditor);

/** CodeMirror is a third of the editor's script, so the canvas doesn't wait for it. */
export function preloadCodeInput(): void {
  loadEditor().catch(() => undefined);
}

export function CodeInput(props: CodeInputProps) {
  const { kind, value, rows = 1, invalid, readOnly, unbounded } = props;
  return (
    <div
      className={clsx(styles.frame, unbounded && styles.unbounded)}
      style={{ "--rows": rows } as React.CSSProperties}
      data-kind={kind}
      data-invalid={invalid || undefined}
      data-readonly={readOnly || undefined}
    >
      <Suspense
        fallback={
          <div className={styles.standIn} data-loading>
            {value}
          </div>
        }
      >
        <CodeMirrorInput {...props} />
      </Suspense>
    </div>
  );
}
