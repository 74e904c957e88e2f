import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { workflowNamesQuery } from "@/api/queries";
import { Button, FormRow, Input, Select } from "@/ui";
import { statusLabel } from "@/ui/Status";
import { STATUSES, type Filters } from "./filters";
import styles from "./runs.module.css";

export function RunFilters({
  filters,
  onChange,
}: {
  filters: Filters;
  onChange: (filters: Partial<Filters>) => void;
}) {
  const workflows = useQuery(workflowNamesQuery).data ?? [];
  // The owner filter is set by a thread's link, so it is cleared when the thread changes.
  const set = (name: keyof Filters) => (value: string) =>
    onChange({
      ...filters,
      ...(["thread", "workflow"].includes(name) && { owner: "" }),
      [name]: value,
    });
  const input = (name: keyof Filters, label: string, type: string, max?: string) => (
    <FormRow label={label}>
      {(control) => (
        <Input
          {...control}
          type={type}
          max={max}
          placeholder={t`Any`}
          value={filters[name]}
          onChange={(event) => set(name)(event.target.value)}
        />
      )}
    </FormRow>
  );
  return (
    <div className={styles.filters} role="search" aria-label={t`Filter runs`}>
      <FormRow label={t`Workflow`}>
        {(control) => (
          <Select
            {...control}
            value={filters.workflow}
            onChange={set("workflow")}
            options={[
              { value: "", label: t`All` },
              ...workflows.map(({ id, name }) => ({ value: id, label: name })),
            ]}
          />
        )}
      </FormRow>
      <FormRow label={t`Status`}>
        {(control) => (
          <Select
            {...control}
            value={filters.status}
            onChange={set("status")}
            options={[
              { value: "", label: t`Any` },
              ...[...STATUSES, "on_hold" as const].map((value) => ({
                value,
                label: statusLabel(value),
              })),
            ]}
          />
        )}
      </FormRow>
      {input("thread", t`Thread`, "text")}
      {input("from", t`From`, "date", "9998-12-31")}
      {input("to", t`To`, "date", "9998-12-31")}
      <Button
        variant="ghost"
        disabled={!Object.values(filters).some(Boolean)}
        onClick={() => onChange({})}
      >
        {t`Clear`}
      </Button>
    </div>
  );
}
