import { t } from "@lingui/core/macro";
import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { CircleAlert, SquareFunction, Wrench } from "lucide-react";
import { Popover } from "radix-ui";
import { useState, type ReactElement } from "react";
import { functionsQuery, isReference } from "@/api/project";
import { nameIn, type ChosenFunction } from "@/commands/functions";
import { Ticks } from "@/ui";
import floating from "@/ui/Floating.module.css";
import { stayOpenWhileComposing } from "@/ui/keys";
import { SearchList, type SearchItem } from "../search/SearchList";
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
  const problems = [
    ...(error ? [{ file: "", line: null, message: error.message }] : []),
    ...(project?.problems ?? []),
  ];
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
      {problems.length > 0 && (
        <ul className={styles.problems} aria-label={t`Files that can’t be read`}>
          {problems.map(({ file, line, message }) => (
            <li key={file}>
              <CircleAlert size={14} aria-hidden />
              <span>
                <strong>{line ? t`${file}, line ${line}` : file}</strong> <Ticks text={message} />
              </span>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

interface FunctionPopoverProps {
  trigger: ReactElement;
  side?: "right";
  onPick: OnPick;
}

export function FunctionPopover({ trigger, side, onPick }: FunctionPopoverProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <Popover.Root open={isOpen} onOpenChange={setOpen}>
      <Popover.Trigger asChild>{trigger}</Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label={t`Your functions`}
          className={clsx(floating.surface, styles.list)}
          side={side}
          align="start"
          sideOffset={side ? 10 : 4}
          collisionPadding={8}
          onEscapeKeyDown={stayOpenWhileComposing}
          onCloseAutoFocus={(event) =>
            document.activeElement !== document.body && event.preventDefault()
          }
        >
          <FunctionList
            onPick={(chosen) => {
              setOpen(false);
              onPick(chosen);
            }}
          />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
