import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { everyMember, groupsQuery } from "@/api/groups";
import { peopleQuery, roleIn } from "@/api/people";
import { useSession } from "@/stores/session";
import { Chip } from "../forms/Chip";
import forms from "../forms/forms.module.css";
import { CodeSetting } from "./CodeSetting";
import { asText, type SettingProps } from "./nodeForm";
import { Notice, Segments, Select } from "@/ui";
import { formatList } from "@/ui/format";
import styles from "./Inspector.module.css";
import { APPROVERS, assigneeLabel } from "@/widgets/accounts/roles";

export function AssigneesSetting(props: SettingProps) {
  const { value, onChange } = props;
  const isExpression = typeof value === "string";
  // Looking at the other kind and coming back loses nothing.
  const [other, setOther] = useState<unknown>();
  function switchKind() {
    const fits = other !== undefined && (typeof other === "string") !== isExpression;
    setOther(value);
    onChange(fits ? other : isExpression ? [] : "");
  }
  return (
    <div className={styles.assignees}>
      <Segments
        size="sm"
        label={t`How they are chosen`}
        value={isExpression ? "expression" : "list"}
        options={[
          { value: "list", label: t`People and groups` },
          { value: "expression", label: t`From the run` },
        ]}
        onChange={switchKind}
      />
      {isExpression ? (
        <>
          <CodeSetting {...props} schema={{ ...props.schema, "x-role": "expression" }} />
          <p className={forms.lead}>
            {t`It gives a name, an email address, an @group, or a list of those. If it names nobody, the node fails.`}
          </p>
        </>
      ) : (
        <ListedAssignees {...props} />
      )}
    </div>
  );
}

// The server ignores case in names.
const normalized = (name: string) => name.normalize("NFKC").trim().toLowerCase();

function ListedAssignees({ id, value, onChange }: SettingProps) {
  const { data: accounts } = useQuery(peopleQuery);
  const { data: groups } = useQuery(groupsQuery);
  const workspace = useSession((state) => state.workspace);
  const names = Array.isArray(value) ? value.map(asText) : [];
  const known = [
    ...(accounts ?? []).flatMap((account) => {
      const role = roleIn(account, workspace);
      return role ? [{ value: account.name, label: `${account.name} (${role})` }] : [];
    }),
    ...(groups ?? []).map(({ name }) => ({ value: `@${name}`, label: `@${name}` })),
    { value: APPROVERS, label: assigneeLabel(APPROVERS) },
  ];
  const emptyGroups = (groups ?? []).filter((group) => everyMember(group).length === 0);
  const namesNobody = (name: string) =>
    !known.some((option) => option.value === normalized(name)) ||
    emptyGroups.some((group) => `@${group.name}` === normalized(name));
  const wrong = accounts && groups ? names.filter(namesNobody) : [];
  const wrongGroups = wrong.filter((name) => normalized(name).startsWith("@"));
  const wrongNames = wrong.filter((name) => !wrongGroups.includes(name));
  return (
    <>
      {names.length > 0 && (
        <div className={forms.chips}>
          {names.map((name, index) => (
            <Chip
              key={index}
              removeLabel={t`Remove ${{ name: assigneeLabel(name) }}`}
              isWrong={wrong.includes(name)}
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
      {wrongNames.length > 0 && (
        <Notice tone="warning">
          {t`There is no account here for ${{ names: formatList(wrongNames) }}. An admin can add them under People.`}
        </Notice>
      )}
      {wrongGroups.length > 0 && (
        <Notice tone="warning">
          {t`Nobody is in ${{ names: formatList(wrongGroups) }}. An admin manages groups under People.`}
        </Notice>
      )}
    </>
  );
}
