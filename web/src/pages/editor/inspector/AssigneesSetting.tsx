import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { peopleQuery, roleIn } from "@/api/people";
import { useSession } from "@/stores/session";
import { Chip } from "../forms/Chip";
import forms from "../forms/forms.module.css";
import { asText, type SettingProps } from "./nodeForm";
import { Notice, Select } from "@/ui";
import { formatList } from "@/ui/format";
import styles from "./Inspector.module.css";
import { APPROVERS, assigneeLabel } from "@/widgets/accounts/roles";

export function AssigneesSetting({ id, value, onChange }: SettingProps) {
  const { data: accounts } = useQuery(peopleQuery);
  const workspace = useSession((state) => state.workspace);
  const names = Array.isArray(value) ? value.map(asText) : [];
  const known = [
    ...(accounts ?? []).flatMap((account) => {
      const role = roleIn(account, workspace);
      return role ? [{ value: account.name, label: `${account.name} (${role})` }] : [];
    }),
    { value: APPROVERS, label: assigneeLabel(APPROVERS) },
  ];
  // The server ignores case in names.
  const normalized = (name: string) => name.normalize("NFKC").trim().toLowerCase();
  const unknownNames = accounts
    ? names.filter((name) => !known.some((option) => option.value === normalized(name)))
    : [];
  return (
    <div className={styles.assignees}>
      {names.length > 0 && (
        <div className={forms.chips}>
          {names.map((name, index) => (
            <Chip
              key={index}
              removeLabel={t`Remove ${{ name: assigneeLabel(name) }}`}
              isWrong={unknownNames.includes(name)}
              onRemove={() => onChange(names.toSpliced(index, 1))}
            >
              <span>{assigneeLabel(name)}</span>
            </Chip>
          ))}
        </div>
      )}
      <Select
        id={id}
        value=""
        placeholder={t`Add someone…`}
        options={known.filter((option) => !names.map(normalized).includes(option.value))}
        onChange={(name) => onChange([...names, name])}
      />
      {unknownNames.length > 0 && (
        <Notice tone="warning">
          {t`There is no account here for ${{ names: formatList(unknownNames) }}. An admin can add them under People.`}
        </Notice>
      )}
    </div>
  );
}
