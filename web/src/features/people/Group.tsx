import type { ReactNode } from "react";
import styles from "./people.module.css";

interface GroupProps {
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Group({ title, action, children }: GroupProps) {
  return (
    <section className={styles.group} aria-label={title}>
      <div className={styles.heading}>
        <h2>{title}</h2>
        {action}
      </div>
      <div className={styles.list}>{children}</div>
    </section>
  );
}
