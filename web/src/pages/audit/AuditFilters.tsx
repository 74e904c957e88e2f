import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { workflowNamesQuery } from "@/api/queries";
import { useWorkspaces } from "@/stores/useWorkspaces";
import type { Option } from "@/ui";
import { FilterBar, FilterInput, FilterSelect } from "@/ui/FilterBar";
import { approvalStatusLabel } from "@/widgets/approvals/wording";
import { isFiltered, STATUSES, type Filters } from "./filters";
import { areaOptions } from "./wording";

interface AuditFiltersProps {
  list: "log" | "approvals";
  filters: Filters;
  onChange: (filters: Partial<Filters>) => void;
}

const asOption = ({ id, name }: { id: string; name: string }) => ({ value: id, label: name });

export function AuditFilters({ list, filters, onChange }: AuditFiltersProps) {
  const workflows = useQuery(workflowNamesQuery).data ?? [];
  const workspaces = useWorkspaces();
  const bind = (name: keyof Filters) => ({
    value: filters[name],
    onChange: (value: string) => onChange({ ...filters, [name]: value }),
  });
  const all: Option<string> = { value: "", label: t`All` };
  return (
    <FilterBar
      label={t`Filter records`}
      canClear={isFiltered(filters)}
      onClear={() => onChange({})}
    >
      <FilterSelect
        label={t`Workflow`}
        options={[all, ...workflows.map(asOption)]}
        {...bind("workflow")}
      />
      {workspaces.hasSeveral && (
        <FilterSelect
          label={t`Workspace`}
          options={[all, ...workspaces.all.map(asOption)]}
          {...bind("workspace")}
        />
      )}
      {list === "log" ? (
        <FilterSelect label={t`About`} options={[all, ...areaOptions()]} {...bind("action")} />
      ) : (
        <FilterSelect
          label={t`Status`}
          options={[
            all,
            ...STATUSES.map((value) => ({ value, label: approvalStatusLabel(value) })),
          ]}
          {...bind("status")}
        />
      )}
      <FilterInput label={list === "log" ? t`Done by` : t`Person`} {...bind("person")} />
      <FilterInput label={t`From`} type="date" {...bind("from")} />
      <FilterInput label={t`To`} type="date" {...bind("to")} />
    </FilterBar>
  );
}
