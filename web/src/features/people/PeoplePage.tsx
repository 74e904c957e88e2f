import { useMutation, useQuery } from "@tanstack/react-query";
import { Ellipsis, Link2, Trash2, UserPlus } from "lucide-react";
import { useState } from "react";
import { people, peopleQuery, type Account, type Role } from "@/api/people";
import { useSession } from "@/stores/session";
import {
  Badge,
  Button,
  ConfirmDialog,
  IconButton,
  Loaded,
  Menu,
  MenuItem,
  Page,
  Select,
  Time,
  toast,
  toastError,
} from "@/ui";
import { sentenceCase } from "@/ui/format";
import rows from "@/ui/rows.module.css";
import { Announcements } from "./Announcements";
import { InviteDialog, LinkDialog } from "./InviteDialog";
import styles from "./people.module.css";
import { ROLE_ABOUT, ROLE_OPTIONS } from "./roles";

export default function PeoplePage() {
  const accounts = useQuery(peopleQuery);
  const [inviting, setInviting] = useState(false);
  return (
    <Page
      title="People"
      description="Everyone signs in as themselves, so each approval’s record says who gave it."
      actions={
        <Button variant="primary" icon={UserPlus} onClick={() => setInviting(true)}>
          Invite someone
        </Button>
      }
    >
      <Loaded query={accounts}>
        {(all) => (
          <>
            <ul className={rows.list} aria-label="Accounts">
              {all.map((account) => (
                <Row key={account.name} account={account} />
              ))}
            </ul>
            <Announcements />
          </>
        )}
      </Loaded>
      {inviting && <InviteDialog onClose={() => setInviting(false)} />}
    </Page>
  );
}

function Row({ account }: { account: Account }) {
  const { name, role, has_password, invited_until } = account;
  const isMe = useSession((state) => state.name === name);
  const isOwner = name === "owner";
  return (
    <li className={rows.row}>
      <div className={rows.about}>
        <strong>{name}</strong>
        {isMe && <Badge>You</Badge>}
        {!isOwner && !has_password && (
          <Badge tone={invited_until ? "accent" : "warning"}>
            {invited_until ? "Invited" : "Invitation expired"}
          </Badge>
        )}
        <p>
          {invited_until ? (
            <>
              Their link expires <Time at={invited_until} ahead />.
            </>
          ) : (
            ROLE_ABOUT[role]
          )}
        </p>
      </div>
      {isMe || isOwner ? (
        <span className={styles.fixedRole}>{sentenceCase(role)}</span>
      ) : (
        <Controls account={account} />
      )}
    </li>
  );
}

function Controls({ account: { name, role, has_password } }: { account: Account }) {
  const [confirming, setConfirming] = useState(false);
  const setRole = useMutation({
    mutationFn: (next: Role) => people.setRole(name, next),
    onSuccess: (saved) =>
      toast(`${name} is now ${saved.role === "builder" ? "a" : "an"} ${saved.role}`),
    onError: toastError,
  });
  const link = useMutation({ mutationFn: () => people.inviteAgain(name), onError: toastError });
  const remove = useMutation({ mutationFn: () => people.remove(name), onError: toastError });
  return (
    <>
      <Select
        aria-label={`Role of ${name}`}
        className={styles.role}
        value={setRole.isPending ? setRole.variables : role}
        options={ROLE_OPTIONS}
        onChange={(next) => setRole.mutate(next)}
      />
      <Menu trigger={<IconButton icon={Ellipsis} label={`More for ${name}`} />}>
        <MenuItem icon={Link2} onSelect={() => link.mutate()}>
          {has_password ? "Link to reset the password" : "New invitation link"}
        </MenuItem>
        <MenuItem icon={Trash2} danger onSelect={() => setConfirming(true)}>
          Remove
        </MenuItem>
      </Menu>
      {link.data && <LinkDialog invitation={link.data} onClose={link.reset} />}
      {confirming && (
        <ConfirmDialog
          title={`Remove ${name}?`}
          description="They are signed out at once, and their API tokens stop working. Their answers stay on record. An approval that needs them keeps waiting."
          action="Remove"
          busy={remove.isPending}
          onConfirm={() => remove.mutate()}
          onClose={() => setConfirming(false)}
        />
      )}
    </>
  );
}
