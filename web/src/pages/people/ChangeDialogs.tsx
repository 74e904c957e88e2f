/** Each of these says what a change to an account will end, before it is made. */
import { plural, t } from "@lingui/core/macro";
import { useMutation } from "@tanstack/react-query";
import { builds, people, roleIn, type Account, type Role } from "@/api/people";
import { useWorkspaces } from "@/stores/useWorkspaces";
import { ConfirmDialog, Notice, toast } from "@/ui";
import { roleDescription } from "@/widgets/accounts/roles";
import { LinkDialog } from "./InviteDialog";
import { StopBuildingDialog } from "./StopBuildingDialog";

interface ChangeProps {
  account: Account;
  onClose: () => void;
}

const roleTexts = (name: string, role: Role | null) =>
  ({
    admin: {
      title: t`Make ${name} an admin?`,
      action: t`Make admin`,
      done: t`${name} is now an admin`,
    },
    builder: {
      title: t`Make ${name} a builder?`,
      action: t`Make builder`,
      done: t`${name} is now a builder`,
    },
    approver: {
      title: t`Make ${name} an approver?`,
      action: t`Make approver`,
      done: t`${name} is now an approver`,
    },
    member: {
      title: t`Make ${name} a member?`,
      action: t`Make member`,
      done: t`${name} is now a member`,
    },
    none: {
      title: t`Take ${name} out of this workspace?`,
      action: t`Take out`,
      done: t`${name} is no longer in this workspace`,
    },
  })[role ?? "none"];

export function RoleDialog({ account, role, onClose }: ChangeProps & { role: Role | null }) {
  const { name, api_tokens } = account;
  const { id, hasSeveral } = useWorkspaces();
  const old = roleIn(account, id);
  const leavesOthers = old === "admin" && hasSeveral;
  const { done, ...texts } = roleTexts(name, role);
  const save = (takeOver: boolean) =>
    people.setRole(name, role, id, takeOver).then(() => toast(done));
  const confirm = useMutation({ mutationFn: () => save(false), onSuccess: onClose });
  const description = [
    (old !== null || (role === "admin" && Object.keys(account.workspaces).length > 0)) &&
      t`They are signed out everywhere at once.`,
    role === "admin" && hasSeveral && t`An admin builds in every workspace.`,
    role !== "admin" &&
      hasSeveral &&
      !leavesOthers &&
      t`Their roles in other workspaces stay as they are.`,
    old === "admin" && t`They can no longer manage people.`,
    leavesOthers && t`They lose access to every other workspace.`,
    old === "approver" && t`They can no longer answer approvals that are for “Any approver”.`,
    (role === "approver" || role === "member") &&
      t`They will see and answer only the approvals that are assigned to them.`,
    api_tokens > 0 &&
      plural(api_tokens, {
        one: "Their API token gets the new role’s rights.",
        other: "Their # API tokens get the new role’s rights.",
      }),
  ];
  const dialog = { ...texts, description: description.filter(Boolean).join(" "), onClose };
  const stopsIn = (workspace: string) => (workspace === id ? !builds(role) : leavesOthers);
  if ((builds(old) && stopsIn(id)) || leavesOthers)
    return <StopBuildingDialog {...dialog} name={name} stopsIn={stopsIn} onConfirm={save} />;
  return (
    <ConfirmDialog
      {...dialog}
      tone={role ? "primary" : "danger"}
      busy={confirm.isPending}
      onConfirm={() => confirm.mutate()}
    >
      {role && <Notice title={t`The new role`}>{roleDescription(role)}</Notice>}
      {confirm.error && <Notice tone="danger">{confirm.error.message}</Notice>}
    </ConfirmDialog>
  );
}

export function NewLinkDialog({ account, onClose }: ChangeProps) {
  const { name, has_password, invited_until, api_tokens } = account;
  const link = useMutation({ mutationFn: () => people.inviteAgain(name) });
  if (link.data) return <LinkDialog invitation={link.data} onClose={onClose} />;
  const description = [
    has_password
      ? t`Their password works until someone uses the new link. Then they are signed out everywhere.`
      : t`The person who opens the new link chooses the account’s password.`,
    api_tokens > 0 &&
      plural(api_tokens, {
        one: "Their API token then stops working too.",
        other: "Their # API tokens then stop working too.",
      }),
    account.single_sign_on && t`After that, single sign-on no longer opens this account.`,
    invited_until && t`The link that they have now stops working at once.`,
  ];
  return (
    <ConfirmDialog
      title={has_password ? t`Reset the password of ${name}?` : t`Invite ${name} again?`}
      description={description.filter(Boolean).join(" ")}
      action={t`Make the link`}
      tone="primary"
      busy={link.isPending}
      onConfirm={() => link.mutate()}
      onClose={onClose}
    >
      {link.error && <Notice tone="danger">{link.error.message}</Notice>}
    </ConfirmDialog>
  );
}
