import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import { SquareFunction, Wrench } from "lucide-react";
import type { ReactElement } from "react";
import { functionsQuery, isReference } from "@/api/project";
import { nameIn, type ChosenFunction } from "@/commands/functions";
import { SearchList, type SearchItem } from "../search/SearchList";
import { ListPopover, ListProblems } from "./ListPopover";
import styles from "./project.module.css";

type OnPick = (chosen: ChosenFunction) => void;

/** The project's functions and tools, grouped by their files. */
export function useFunctionItems(onPick: OnPick): SearchItem[] {
  return (useQuery(functionsQuery).data?.items ?? []).map((listed) => {
    const Icon = listed.kind === "tool" ? Wrench : SquareFunction;
    return {
      id: listed.reference,
      group: listed.file,
      label: nameIn(listed.reference),
      mono: true,
      keywords: `${listed.reference} ${listed.summary}`,
      description: listed.summary,
      aside: listed.reference.split(":")[0],
      icon: <Icon size={16} className={styles.icon} aria-hidden />,
      onSelect: () => onPick(listed),
    };
  });
}

function FunctionList({ onPick }: { onPick: OnPick }) {
  const { data: project, error } = useQuery(functionsQuery);
  const items = useFunctionItems(onPick);
  const typed = (query: string): SearchItem[] => {
    const reference = query.trim();
    if (!isReference(reference) || items.some(({ id }) => id === reference)) return [];
    return [{ id: "+", label: t`Use ${reference}`, onSelect: () => onPick({ reference }) }];
  };
  return (
    <>
      <SearchList
        label={t`Find a function`}
        items={items}
        fromQuery={typed}
        empty={
          project || error ? t`No function matches. You can type one as module:name.` : t`Loading…`
        }
      />
      <ListProblems error={error} files={project?.problems} />
    </>
  );
}

interface FunctionPopoverProps {
  trigger: ReactElement;
  side?: "right";
  onPick: OnPick;
}

export function FunctionPopover({ onPick, ...popover }: FunctionPopoverProps) {
  return (
    <ListPopover label={t`Your functions`} {...popover}>
      {(close) => (
        <FunctionList
          onPick={(chosen) => {
            close();
            onPick(chosen);
          }}
        />
      )}
    </ListPopover>
  );
}
