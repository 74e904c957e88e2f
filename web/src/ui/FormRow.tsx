import clsx from "clsx";
import { useId, type ReactNode } from "react";
import styles from "./FormRow.module.css";

export interface ControlProps {
  id: string;
  "aria-describedby"?: string;
  "aria-invalid"?: boolean;
}

interface FormRowProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: ReactNode;
  /** Sits at the far end of the label's line. */
  aside?: ReactNode;
  /** Puts a small control, such as a switch, on the label's line. */
  inline?: boolean;
  /** As a function, it gets the props that tie a control to the label and the hint. */
  children: ReactNode | ((control: ControlProps) => ReactNode);
}

export function FormRow({ label, hint, error, aside, inline, children }: FormRowProps) {
  const id = useId();
  const note = error || hint;
  const control = {
    id,
    "aria-describedby": note ? `${id}-note` : undefined,
    "aria-invalid": error ? true : undefined,
  };
  return (
    <div className={clsx(styles.row, inline && styles.inline)}>
      <div className={styles.head}>
        <label htmlFor={id}>{label}</label>
        {aside}
      </div>
      {typeof children === "function" ? children(control) : children}
      {note && (
        <div
          id={`${id}-note`}
          className={clsx(styles.note, error && styles.error)}
          role={error ? "alert" : undefined}
        >
          {note}
        </div>
      )}
    </div>
  );
}
