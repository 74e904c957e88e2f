import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { workflowNamesQuery } from "@/api/queries";
import { FilterBar, FilterInput, FilterSelect } from "@/ui/FilterBar";
import { statusLabel } from "@/ui/Status";
import { STATUSES, type Filters } from "./filters";

export function RunFilters({
  filters,
  onChange,
}: {
  filters: Filters;
  onChange: (filters: Partial<Filters>) => void;
}) {
  const workflows = useQuery(workflowNamesQuery).data ?? [];
  // The owner filter is set by a thread's link, so it is cleared when the thread changes.
  const bind = (name: keyof Filters) => ({
    value: filters[name],
    onChange: (value: string) =>
      onChange({
        ...filters,
        ...(["thread", "workflow"].includes(name) && { owner: "" }),
        [name]: value,
      }),
  });
  return (
    <FilterBar
      label={t`Filter runs`}
      canClear={Object.values(filters).some(Boolean)}
      onClear={() => onChange({})}
    >
      <FilterSelect
        label={t`Workflow`}
        options={[
          { value: "", label: t`All` },
          ...workflows.map(({ id, name }) => ({ value: id, label: name })),
        ]}
        {...bind("workflow")}
      />
      <FilterSelect
        label={t`Status`}
        options={[
          { value: "", label: t`Any` },
          ...[...STATUSES, "on_hold" as const].map((value) => ({
            value,
            label: statusLabel(value),
          })),
        ]}
        {...bind("status")}
      />
      <FilterInput label={t`Thread`} {...bind("thread")} />
      <FilterInput label={t`From`} type="date" {...bind("from")} />
      <FilterInput label={t`To`} type="date" {...bind("to")} />
    </FilterBar>
  );
}
