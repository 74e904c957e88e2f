import { CircleAlert, CircleCheck, CirclePause, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./Badge";
import styles from "./Feedback.module.css";

const ICONS = {
  neutral: Info,
  accent: Info,
  success: CircleCheck,
  warning: TriangleAlert,
  danger: CircleAlert,
  paused: CirclePause,
};

interface NoticeProps {
  tone?: Tone;
  title?: ReactNode;
  action?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone = "neutral", title, action, children }: NoticeProps) {
  const Icon = ICONS[tone];
  return (
    <div className={styles.notice} data-tone={tone} role={tone === "danger" ? "alert" : "status"}>
      <Icon size={15} aria-hidden />
      <div>
        {title && <strong>{title}</strong>}
        {children && (
          <div>{typeof children === "string" ? <Ticks text={children} /> : children}</div>
        )}
        {action && <div className={styles.actions}>{action}</div>}
      </div>
    </div>
  );
}

/** A message from the server, with its `names` set as code. */
export function Ticks({ text }: { text: string }) {
  return text.split(/`([^`\n]+)`/).map((part, index) =>
    index % 2 ? (
      <code key={index} className={styles.name}>
        {part}
      </code>
    ) : (
      part
    ),
  );
}
