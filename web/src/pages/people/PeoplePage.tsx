import { ph, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { useQuery } from "@tanstack/react-query";
import { AtSign, Ellipsis, Link2, ScrollText, Trash2, UserPlus } from "lucide-react";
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
import { EmailDialog } from "./EmailDialog";
import { Groups } from "./Groups";
import { InviteDialog } from "./InviteDialog";
import styles from "./people.module.css";
import { roleDescription, roleName, roleOptions } from "@/widgets/accounts/roles";
import { SingleSignOn } from "./SingleSignOn";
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
            <Groups />
            <SingleSignOn />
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
  const { name, email, has_password, invited_until, single_sign_on } = account;
  const { id, all } = useWorkspaces();
  const role = roleIn(account, id);
  const otherRoles = all.flatMap((each) => {
    const there = each.id !== id && account.workspaces[each.id];
    return there ? [t`${{ role: roleName(there) }} in “${{ workspace: each.name }}”`] : [];
  });
  const facts = [
    ...(email && email !== name ? [email] : []),
    ...account.groups.map((group) => `@${group}`),
    ...otherRoles,
  ];
  const isMe = useSession((state) => state.name === name);
  const isOwner = name === "owner";
  return (
    <li className={rows.row}>
      <div className={rows.about}>
        <strong>{name}</strong>
        {isMe && <Badge>{t`You`}</Badge>}
        {single_sign_on && <Badge>{t`Single sign-on`}</Badge>}
        {!isOwner && !has_password && !single_sign_on && (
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
        {facts.length > 0 && <p>{facts.join(" · ")}</p>}
      </div>
      {isMe || isOwner ? (
        <OwnControls account={account} role={role} />
      ) : (
        <Controls account={account} role={role} />
      )}
    </li>
  );
}

/** Nobody changes the owner's role, or their own. */
function OwnControls({ account, role }: { account: Account; role: Role | null }) {
  const [editing, setEditing] = useState(false);
  return (
    <>
      <span className={styles.fixedRole}>{roleName(role)}</span>
      <IconButton
        icon={AtSign}
        label={t`Email address of ${{ name: account.name }}`}
        disabled={account.single_sign_on}
        onClick={() => setEditing(true)}
      />
      {editing && <EmailDialog account={account} onClose={() => setEditing(false)} />}
    </>
  );
}

function Controls({ account, role }: { account: Account; role: Role | null }) {
  const { name, has_password, single_sign_on } = account;
  const { hasSeveral } = useWorkspaces();
  const mayHaveNone = role === null || (hasSeveral && role !== "admin");
  const none = { value: NONE, label: roleName(null) } as const;
  const [asking, setAsking] = useState<"remove" | "link" | "email" | Role | typeof NONE | null>(
    null,
  );
  const close = () => setAsking(null);
  return (
    <>
      <Select
        aria-label={t`Role of ${name}`}
        className={styles.role}
        disabled={single_sign_on}
        title={single_sign_on ? t`Their groups at the identity provider decide this.` : undefined}
        value={role ?? NONE}
        options={mayHaveNone ? [none, ...roleOptions()] : roleOptions()}
        onChange={(next) => setAsking(next)}
      />
      <Menu trigger={<IconButton icon={Ellipsis} label={t`More for ${name}`} />}>
        {!single_sign_on && (
          <MenuItem icon={AtSign} onSelect={() => setAsking("email")}>{t`Email address`}</MenuItem>
        )}
        <MenuItem icon={Link2} onSelect={() => setAsking("link")}>
          {single_sign_on
            ? t`Link to switch to a password`
            : has_password
              ? t`Link to reset the password`
              : t`New invitation link`}
        </MenuItem>
        <MenuItem icon={Trash2} danger onSelect={() => setAsking("remove")}>
          {t`Remove`}
        </MenuItem>
      </Menu>
      {asking === "email" && <EmailDialog account={account} onClose={close} />}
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
      {asking && asking !== "remove" && asking !== "link" && asking !== "email" && (
        <RoleDialog account={account} role={asking === NONE ? null : asking} onClose={close} />
      )}
    </>
  );
}
