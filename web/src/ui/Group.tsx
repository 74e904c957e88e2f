import type { ReactNode } from "react";
import rows from "./rows.module.css";

interface GroupProps {
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Group({ title, action, children }: GroupProps) {
  return (
    <section className={rows.group} aria-label={title}>
      <div className={rows.heading}>
        <h2>{title}</h2>
        {action}
      </div>
      <div className={rows.list}>{children}</div>
    </section>
  );
}
