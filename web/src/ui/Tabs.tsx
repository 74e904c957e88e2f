import clsx from "clsx";
import { Tabs as Radix } from "radix-ui";
import type { ReactNode } from "react";
import styles from "./Tabs.module.css";

interface TabsProps<Value extends string> {
  label: string;
  tabs: readonly { value: Value; label: ReactNode; badge?: ReactNode }[];
  value: Value;
  onChange: (value: Value) => void;
  /** Sits at the far end of the tab strip. */
  aside?: ReactNode;
  className?: string;
  /** The content of the chosen tab. */
  children: ReactNode;
}

export function Tabs<Value extends string>({
  label,
  tabs,
  value,
  onChange,
  aside,
  className,
  children,
}: TabsProps<Value>) {
  return (
    <Radix.Root
      className={clsx(styles.tabs, className)}
      value={value}
      onValueChange={(next) => onChange(next as Value)}
    >
      <div className={styles.strip}>
        <Radix.List className={styles.list} aria-label={label}>
          {tabs.map((tab) => (
            <Radix.Trigger key={tab.value} value={tab.value} className={styles.tab}>
              {tab.label}
              {tab.badge}
            </Radix.Trigger>
          ))}
        </Radix.List>
        {aside}
      </div>
      <Radix.Content value={value} className={styles.panel}>
        {children}
      </Radix.Content>
    </Radix.Root>
  );
}
