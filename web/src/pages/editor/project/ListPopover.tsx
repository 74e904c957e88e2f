import { t } from "@lingui/core/macro";
import clsx from "clsx";
import { CircleAlert } from "lucide-react";
import { Popover } from "radix-ui";
import { useState, type ReactElement, type ReactNode } from "react";
import type { FileProblem } from "@/api/project";
import { Ticks } from "@/ui";
import floating from "@/ui/Floating.module.css";
import { stayOpenWhileComposing } from "@/ui/keys";
import styles from "./project.module.css";

interface ListPopoverProps {
  label: string;
  trigger: ReactElement;
  side?: "right";
  children: (close: () => void) => ReactNode;
}

/** Holds a list of things from the project. */
export function ListPopover({ label, trigger, side, children }: ListPopoverProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <Popover.Root open={isOpen} onOpenChange={setOpen}>
      <Popover.Trigger asChild>{trigger}</Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label={label}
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
          {children(() => setOpen(false))}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

/** Why a list may be incomplete. */
export function ListProblems({
  error,
  files = [],
}: {
  error: Error | null;
  files?: FileProblem[];
}) {
  const problems = [...(error ? [{ file: "", line: null, message: error.message }] : []), ...files];
  return (
    problems.length > 0 && (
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
    )
  );
}
