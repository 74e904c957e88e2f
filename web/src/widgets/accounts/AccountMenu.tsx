import { msg, t } from "@lingui/core/macro";
import { CircleUser, KeyRound, LogOut, Monitor, Moon, ScrollText, Sun } from "lucide-react";
import { useLocation } from "wouter";
import { signOut, useSession } from "@/stores/session";
import { Button, IconButton, Menu, MenuItem, MenuLabel, MenuSeparator, toastError } from "@/ui";
import { setTheme, useTheme } from "@/ui/theme";
import styles from "./AccountMenu.module.css";

const THEMES = [
  ["system", Monitor, msg`System`],
  ["light", Sun, msg`Light`],
  ["dark", Moon, msg`Dark`],
] as const;

export function AccountMenu({ named = false }: { named?: boolean }) {
  const name = useSession((state) => state.name ?? t`Account`);
  const isAdmin = useSession((state) => state.role === "admin");
  const [, navigate] = useLocation();
  const current = useTheme((state) => state.theme);
  const trigger = named ? (
    <Button variant="ghost" className={styles.button} aria-label={t`${name}: account and theme`}>
      <CircleUser size={16} aria-hidden />
      <span>{name}</span>
    </Button>
  ) : (
    <IconButton icon={CircleUser} label={t`Account and theme`} />
  );
  return (
    <Menu trigger={trigger} align={named ? "start" : "end"}>
      <MenuLabel>{t`Theme`}</MenuLabel>
      {THEMES.map(([theme, icon, label]) => (
        <MenuItem
          key={theme}
          icon={icon}
          checked={theme === current}
          onSelect={() => setTheme(theme)}
        >
          {t(label)}
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuItem icon={KeyRound} onSelect={() => navigate("/account")}>
        {t`Password and tokens`}
      </MenuItem>
      {isAdmin && (
        <MenuItem icon={ScrollText} onSelect={() => navigate("/audit")}>
          {t`Audit log`}
        </MenuItem>
      )}
      <MenuItem icon={LogOut} onSelect={() => void signOut().catch(toastError)}>
        {t`Sign out`}
      </MenuItem>
    </Menu>
  );
}
