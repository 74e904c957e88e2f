import type { ReactNode } from "react";
import styles from "./Feedback.module.css";

export type Tone = "neutral" | "accent" | "success" | "warning" | "danger" | "paused";

export function Badge({
  tone = "neutral",
  title,
  children,
}: {
  tone?: Tone;
  title?: string;
  children: ReactNode;
}) {
  return (
    <span className={styles.badge} data-tone={tone} title={title}>
      {children}
    </span>
  );
}
