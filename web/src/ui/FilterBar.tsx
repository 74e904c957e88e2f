import { t } from "@lingui/core/macro";
import type { ReactNode } from "react";
import { Button } from "./Button";
import styles from "./FilterBar.module.css";
import { FormRow } from "./FormRow";
import { Input, Select, type Option } from "./Input";

interface FilterBarProps {
  label: string;
  canClear: boolean;
  onClear: () => void;
  children: ReactNode;
}

/** The filters above a list. The first is the widest. */
export function FilterBar({ label, canClear, onClear, children }: FilterBarProps) {
  return (
    <div className={styles.filters} role="search" aria-label={label}>
      {children}
      <Button variant="ghost" disabled={!canClear} onClick={onClear}>
        {t`Clear`}
      </Button>
    </div>
  );
}

interface FilterProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

export function FilterSelect({ label, ...select }: FilterProps & { options: Option<string>[] }) {
  return <FormRow label={label}>{(control) => <Select {...control} {...select} />}</FormRow>;
}

export function FilterInput({ label, type, value, onChange }: FilterProps & { type?: "date" }) {
  return (
    <FormRow label={label}>
      {(control) => (
        <Input
          {...control}
          type={type ?? "text"}
          max={type && "9998-12-31"}
          placeholder={t`Any`}
          value={value}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </FormRow>
  );
}
