import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { ChevronDown, Workflow } from "lucide-react";
import { programsQuery } from "@/api/programs";
import { isReference } from "@/api/project";
import { Ticks } from "@/ui";
import forms from "../forms/forms.module.css";
import { ListPopover, ListProblems } from "../project/ListPopover";
import styles from "../project/project.module.css";
import { SearchList, type SearchItem } from "../search/SearchList";
import { asText, rowKey, useNodeForm, type SettingProps } from "./nodeForm";

/** Chooses a LangGraph program of the project. */
export function ProgramSetting({ id, label, path, value, onChange }: SettingProps) {
  const reference = asText(value);
  const { data: project } = useQuery({ ...programsQuery, enabled: !reference });
  const problems = useNodeForm().problems.get(rowKey(path));
  const isWrong = problems?.some(({ severity }) => severity === "error");
  const prompt = t`Choose a program`;
  return (
    <>
      <ListPopover
        label={t`Your programs`}
        trigger={
          <button
            id={id}
            type="button"
            className={forms.picker}
            aria-label={`${label}: ${reference || prompt}`}
            data-wrong={(reference && isWrong) || undefined}
          >
            {reference ? <code>{reference}</code> : <span>{prompt}</span>}
            <ChevronDown size={14} aria-hidden />
          </button>
        }
      >
        {(close) => (
          <ProgramList
            onPick={(chosen) => {
              close();
              onChange(chosen);
            }}
          />
        )}
      </ListPopover>
      {project?.folder === null && !reference && (
        <p className={forms.hint}>
          <Ticks
            text={t`To list your own programs here, start Graphwright with ${{ flag: "`--project DIR`" }}.`}
          />
        </p>
      )}
    </>
  );
}

function ProgramList({ onPick }: { onPick: (reference: string) => void }) {
  const { data: project, error } = useQuery(programsQuery);
  const items = (project?.items ?? []).map(({ reference, name, file }): SearchItem => ({
    id: reference,
    label: reference,
    mono: true,
    keywords: [name, file].join(" "),
    aside: name ?? file,
    icon: <Workflow size={16} className={styles.icon} aria-hidden />,
    onSelect: () => onPick(reference),
  }));
  const typed = (query: string): SearchItem[] => {
    const reference = query.trim();
    if (!isReference(reference) || items.some(({ id }) => id === reference)) return [];
    return [{ id: "+", label: t`Use ${reference}`, onSelect: () => onPick(reference) }];
  };
  return (
    <>
      <SearchList
        label={t`Find a program`}
        items={items}
        fromQuery={typed}
        empty={
          project || error ? t`No program matches. You can type one as module:name.` : t`Loading…`
        }
      />
      <ListProblems error={error} files={project?.problems} />
    </>
  );
}
