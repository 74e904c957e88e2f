import { plural, t } from "@lingui/core/macro";
import { ChevronsUpDown, Layers } from "lucide-react";
import { useSession } from "@/stores/session";
import { useWorkspaces } from "@/stores/useWorkspaces";
import { goToWorkspace } from "@/stores/workspaceUrl";
import { Badge, Button, Menu, MenuItem, MenuLabel } from "@/ui";
import { roleName } from "@/widgets/accounts/roles";
import styles from "./Switcher.module.css";

interface SwitcherProps {
  /** The page to open in the other workspace. */
  section: string;
  className?: string;
}

export function Switcher({ section, className }: SwitcherProps) {
  const { id, all, current } = useWorkspaces();
  const elsewhere = useSession((state) => state.pendingElsewhere);
  if (all.every((each) => each.id === id)) return null;
  const waiting = Object.values(elsewhere).reduce((sum, count) => sum + count, 0);
  const name = current?.name ?? t`Choose a workspace`;
  const trigger = (
    <Button className={styles.button} aria-label={t`Workspace: ${name}`}>
      <Layers size={16} aria-hidden />
      <span className={styles.name}>{name}</span>
      {waiting > 0 && <Badge tone="warning">{waiting}</Badge>}
      <ChevronsUpDown size={14} aria-hidden />
    </Button>
  );
  return (
    <div className={className}>
      <Menu trigger={trigger} align="start">
        <MenuLabel>{t`Workspaces`}</MenuLabel>
        {all.map((each) => {
          const count = elsewhere[each.id] ?? 0;
          const details = [
            each.role !== "admin" && roleName(each.role),
            count > 0 &&
              plural(count, { one: "# approval to answer", other: "# approvals to answer" }),
          ];
          return (
            <MenuItem
              key={each.id}
              checked={each.id === id}
              detail={details.filter(Boolean).join(" · ")}
              onSelect={() => each.id !== id && goToWorkspace(each.id, current ? section : "/")}
            >
              {each.name}
            </MenuItem>
          );
        })}
      </Menu>
    </div>
  );
}
