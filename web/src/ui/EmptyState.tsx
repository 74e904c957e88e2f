import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import styles from "./Feedback.module.css";

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, action, children }: EmptyStateProps) {
  return (
    <div className={styles.empty}>
      <span className={styles.emblem}>
        <Icon size={18} aria-hidden />
      </span>
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action && <div className={styles.actions}>{action}</div>}
    </div>
  );
}
