import { msg, t } from "@lingui/core/macro";
import { BookOpen, History, Inbox, Plug, Users, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { builds, type Role } from "@/api/people";
import { HoldBanner } from "@/widgets/hold/HoldBanner";
import { useSession } from "@/stores/session";
import { Badge, Spinner } from "@/ui";
import { Logo } from "@/ui/Logo";
import { AccountMenu } from "@/widgets/accounts/AccountMenu";
import { Switcher } from "@/widgets/workspaces/Switcher";
import styles from "./Shell.module.css";

const LINKS = [
  { href: "/", label: msg`Workflows`, icon: Workflow },
  { href: "/inbox", label: msg`Inbox`, icon: Inbox },
  { href: "/runs", label: msg`Runs`, icon: History },
  { href: "/knowledge", label: msg`Knowledge`, icon: BookOpen },
  { href: "/connections", label: msg`Connections`, icon: Plug },
  { href: "/people", label: msg`People`, icon: Users },
];

function linksFor(role: Role | null) {
  if (!builds(role)) return LINKS.filter(({ href }) => role && href === "/inbox");
  return LINKS.filter(({ href }) => href !== "/people" || role === "admin");
}

/** The frame around every page but the editor: a sidebar, or on a phone a bar at the bottom. */
export function Shell({ children }: { children: ReactNode }) {
  const [location] = useLocation();
  const pending = useSession((state) => state.pendingApprovals);
  const online = useSession((state) => state.online);
  const role = useSession((state) => state.role);
  const section = `/${location.split("/")[1] ?? ""}`;
  return (
    <div className={styles.shell}>
      <nav className={styles.nav} aria-label={t`Main`}>
        <div className={styles.brand}>
          <Logo size={22} />
          Graphwright
        </div>
        <Switcher section={section} className={styles.switcher} />
        {linksFor(role).map(({ href, label, icon: Icon }) => (
          <Link
            key={href}
            href={href}
            className={styles.place}
            aria-current={href === section ? "page" : undefined}
          >
            <Icon size={16} aria-hidden />
            {t(label)}
            {href === "/inbox" && pending > 0 && (
              <span className={styles.count}>
                <Badge tone="warning">{pending}</Badge>
              </span>
            )}
          </Link>
        ))}
        <div className={styles.account}>
          <AccountMenu named />
        </div>
      </nav>
      <main className={styles.main}>
        {!online && (
          <div className={styles.offline} role="status">
            <Spinner /> {t`The server can’t be reached. Reconnecting…`}
          </div>
        )}
        {builds(role) && <HoldBanner />}
        {children}
      </main>
    </div>
  );
}
