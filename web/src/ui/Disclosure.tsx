import { ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import styles from "./Page.module.css";

/** A part that is folded away until it is asked for. */
export function Disclosure({ title, children }: { title: string; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <div className={styles.section}>
      <button
        type="button"
        className={styles.disclose}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        {title}
        <ChevronRight size={13} aria-hidden />
      </button>
      {open && children}
    </div>
  );
}
