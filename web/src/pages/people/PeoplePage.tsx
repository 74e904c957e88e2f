import { ph, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { useQuery } from "@tanstack/react-query";
import { Ellipsis, Link2, ScrollText, Trash2, UserPlus } from "lucide-react";
import { useState } from "react";
import { people, peopleQuery, roleIn, type Account, type Role } from "@/api/people";
import { useSession } from "@/stores/session";
import { useWorkspaces } from "@/stores/useWorkspaces";
import {
  Badge,
  Button,
  IconButton,
  LinkButton,
  Loaded,
  Menu,
  MenuItem,
  Page,
  Select,
  Time,
} from "@/ui";
import rows from "@/ui/rows.module.css";
import { Announcements } from "./Announcements";
import { NewLinkDialog, RoleDialog } from "./ChangeDialogs";
import { InviteDialog } from "./InviteDialog";
import styles from "./people.module.css";
import { roleDescription, roleName, roleOptions } from "@/widgets/accounts/roles";
import { StopBuildingDialog } from "./StopBuildingDialog";
import { Workspaces } from "./Workspaces";

const NONE = "none";

export default function PeoplePage() {
  const accounts = useQuery(peopleQuery);
  const { current, hasSeveral } = useWorkspaces();
  const [inviting, setInviting] = useState(false);
  return (
    <Page
      title={t`People`}
      description={
        hasSeveral && current
          ? t`Everybody on this server, with their role in “${{ workspace: current.name }}”.`
          : t`Each person has their own account, so every approval shows who answered it.`
      }
      actions={
        <>
          <LinkButton href="/audit" icon={ScrollText}>{t`Audit log`}</LinkButton>
          <Button variant="primary" icon={UserPlus} onClick={() => setInviting(true)}>
            {t`Invite someone`}
          </Button>
        </>
      }
    >
      <Loaded query={accounts}>
        {(all) => (
          <>
            <ul className={rows.list} aria-label={t`Accounts`}>
              {all.map((account) => (
                <Row key={account.id} account={account} />
              ))}
            </ul>
            <Workspaces accounts={all} />
            <Announcements />
          </>
        )}
      </Loaded>
      {inviting && <InviteDialog onClose={() => setInviting(false)} />}
    </Page>
  );
}

function Row({ account }: { account: Account }) {
  const { name, has_password, invited_until } = account;
  const { id, all } = useWorkspaces();
  const role = roleIn(account, id);
  const otherRoles = all.flatMap((each) => {
    const there = each.id !== id && account.workspaces[each.id];
    return there ? [t`${{ role: roleName(there) }} in “${{ workspace: each.name }}”`] : [];
  });
  const isMe = useSession((state) => state.name === name);
  const isOwner = name === "owner";
  return (
    <li className={rows.row}>
      <div className={rows.about}>
        <strong>{name}</strong>
        {isMe && <Badge>{t`You`}</Badge>}
        {!isOwner && !has_password && (
          <Badge tone={invited_until ? "accent" : "warning"}>
            {invited_until ? t`Invited` : t`Invitation expired`}
          </Badge>
        )}
        <p>
          {invited_until ? (
            <Trans>Their link expires {ph({ time: <Time at={invited_until} ahead /> })}.</Trans>
          ) : (
            roleDescription(role)
          )}
        </p>
        {otherRoles.length > 0 && <p>{otherRoles.join(" · ")}</p>}
      </div>
      {isMe || isOwner ? (
        <span className={styles.fixedRole}>{roleName(role)}</span>
      ) : (
        <Controls account={account} role={role} />
      )}
    </li>
  );
}

function Controls({ account, role }: { account: Account; role: Role | null }) {
  const { name, has_password } = account;
  const { hasSeveral } = useWorkspaces();
  const mayHaveNone = role === null || (hasSeveral && role !== "admin");
  const none = { value: NONE, label: roleName(null) } as const;
  const [asking, setAsking] = useState<"remove" | "link" | Role | typeof NONE | null>(null);
  const close = () => setAsking(null);
  return (
    <>
      <Select
        aria-label={t`Role of ${name}`}
        className={styles.role}
        value={role ?? NONE}
        options={mayHaveNone ? [none, ...roleOptions()] : roleOptions()}
        onChange={(next) => setAsking(next)}
      />
      <Menu trigger={<IconButton icon={Ellipsis} label={t`More for ${name}`} />}>
        <MenuItem icon={Link2} onSelect={() => setAsking("link")}>
          {has_password ? t`Link to reset the password` : t`New invitation link`}
        </MenuItem>
        <MenuItem icon={Trash2} danger onSelect={() => setAsking("remove")}>
          {t`Remove`}
        </MenuItem>
      </Menu>
      {asking === "link" && <NewLinkDialog account={account} onClose={close} />}
      {asking === "remove" && (
        <StopBuildingDialog
          name={name}
          title={t`Remove ${name}?`}
          description={t`They are signed out at once, and their API tokens stop working. Their past answers are kept. An approval that needs their answer keeps waiting.`}
          action={t`Remove`}
          onConfirm={(takeOver) => people.remove(name, takeOver)}
          onClose={close}
        />
      )}
      {asking && asking !== "remove" && asking !== "link" && (
        <RoleDialog account={account} role={asking === NONE ? null : asking} onClose={close} />
      )}
    </>
  );
}
