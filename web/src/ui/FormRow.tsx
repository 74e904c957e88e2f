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
  /** Says what the value is, above the control; a hint goes below it. */
  description?: ReactNode;
  hint?: ReactNode;
  error?: ReactNode;
  /** Sits at the far end of the label's line. */
  aside?: ReactNode;
  /** Puts a small control, such as a switch, on the label's line. */
  inline?: boolean;
  /** As a function, it gets the props that tie a control to the label and the hint. */
  children: ReactNode | ((control: ControlProps) => ReactNode);
}

export function FormRow({
  label,
  description,
  hint,
  error,
  aside,
  inline,
  children,
}: FormRowProps) {
  const id = useId();
  const note = error || hint;
  const control = {
    id,
    "aria-describedby": clsx(description && `${id}-about`, note && `${id}-note`) || undefined,
    "aria-invalid": error ? true : undefined,
  };
  return (
    <div className={clsx(styles.row, inline && styles.inline)}>
      <div className={styles.head}>
        <label htmlFor={id}>{label}</label>
        {aside}
      </div>
      {description && (
        <div id={`${id}-about`} className={clsx(styles.note, styles.about)}>
          {description}
        </div>
      )}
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
