"""Inviting people, changing their roles and removing them."""

from collections import defaultdict
from datetime import datetime
from urllib.parse import urlencode

from pydantic import BaseModel, Field
from sqlmodel import Session, col, delete, func, select

from graphwright.accounts import throttle, tokens
from graphwright.accounts.person import BUILDING_ROLES, OWNER, Role, WorkspaceRole, new_account_id
from graphwright.accounts.roles import roles_of
from graphwright.accounts.tables import AccountRow, AccountTokenRow, GroupMemberRow, WorkspaceRoleRow
from graphwright.audit.log import audit
from graphwright.errors import Conflict, not_found
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import lock
from graphwright.storage.workspaces import DEFAULT_WORKSPACE, keep_workspace
from graphwright_nodes.kit.people import account_name


class Account(BaseModel):
    """`invited_until` is when the account's unused invitation expires."""

    id: str
    name: str
    role: Role | None = Field(description="`admin`, or the role in the default workspace, if any.")
    workspaces: dict[str, WorkspaceRole] = Field(description="The roles, by workspace. An admin needs none.")
    email: str | None
    groups: list[str]
    single_sign_on: bool = Field(description="If so, each sign-in sets its roles and its address.")
    has_password: bool
    invited_until: datetime | None
    api_tokens: int
    created_at: datetime


def find(session: Session, name: str) -> AccountRow | None:
    try:
        return session.get(AccountRow, account_name(name))
    except ValueError:
        return None


def require_account(session: Session, name: str) -> AccountRow:
    if (row := find(session, name)) is None:
        raise not_found("account")
    return row


def require_local(account: AccountRow, what: str) -> None:
    if account.identity:
        message = f"{account.name} uses single sign-on, so the identity provider decides their {what}."
        raise Conflict("single-sign-on", message)


def lock_team(transaction: Transaction, *, shared: bool = False) -> None:
    """Held by whatever adds an account, changes its role, address or groups, or removes it."""
    lock(transaction, "team", shared=shared)


def _lock_non_owner(transaction: Transaction, name: str) -> AccountRow:
    lock_team(transaction)
    if (row := require_account(transaction, name)).name == OWNER:
        message = "The owner is always an admin, and only `graphwright recover-owner` resets their password."
        raise Conflict("owner", message)
    tokens.lock_account(transaction, row.name)
    return row


def views(session: Session, name: str | None = None) -> list[Account]:
    """Returns every account, or only the one with this name."""
    invitations = select(AccountTokenRow.account, AccountTokenRow.expires_at).where(
        AccountTokenRow.kind == "invitation", tokens.unexpired()
    )
    invited = dict(session.exec(invitations).all())
    counts = select(AccountTokenRow.account, func.count()).filter_by(kind="token").where(tokens.unexpired())
    api_tokens = dict(session.exec(counts.group_by(AccountTokenRow.account)).all())
    roles: dict[str, dict[str, str]] = defaultdict(dict)
    for held in session.exec(select(WorkspaceRoleRow).filter_by(**({"account": name} if name else {}))):
        roles[held.account][held.workspace] = held.role
    groups: dict[str, set[str]] = defaultdict(set)
    for member in session.exec(select(GroupMemberRow).filter_by(**({"account": name} if name else {}))):
        groups[member.account].add(member.group)
    query = select(AccountRow).order_by(col(AccountRow.created_at))
    return [
        Account.model_validate(
            {
                **vars(row),
                "role": "admin" if row.is_admin else roles[row.name].get(DEFAULT_WORKSPACE),
                "workspaces": roles[row.name],
                "groups": sorted(groups[row.name]),
                "single_sign_on": bool(row.identity),
                "has_password": bool(row.password_hash),
                "invited_until": invited.get(row.name),
                "api_tokens": api_tokens.get(row.name, 0),
            }
        )
        for row in session.exec(query.where(AccountRow.name == name) if name else query)
    ]


def view(session: Session, name: str) -> Account:
    return views(session, require_account(session, name).name)[0]


def any_password(session: Session) -> bool:
    query = select(AccountRow.name).where(col(AccountRow.password_hash).is_not(None)).limit(1)
    return session.exec(query).first() is not None


def invitation_link(site: str, name: str, code: str) -> str:
    # Browsers don't send a URL's fragment, so the code appears in no proxy's log.
    return f"{site.rstrip('/')}/#{urlencode({'invitation': code, 'name': name})}"


def ensure_owner(transaction: Transaction) -> AccountRow:
    tokens.lock_account(transaction, OWNER)
    owner = transaction.get(AccountRow, OWNER) or AccountRow(id=OWNER, name=OWNER, is_admin=True)
    transaction.add(owner)
    return owner


def _new_invitation(transaction: Transaction, name: str) -> tuple[Account, str]:
    tokens.revoke_all(transaction, name, "invitation")
    _, code = tokens.issue(transaction, name, "invitation")
    return view(transaction, name), code


def add_account(transaction: Transaction, name: str) -> AccountRow:
    """It has no role anywhere, until `set_role` gives it one."""
    lock_team(transaction)
    if find(transaction, name):
        raise Conflict("name-taken", f"There is already an account named `{name}`.", field="name")
    if holder := transaction.exec(select(AccountRow.name).filter_by(email=name)).first():
        raise Conflict("name-taken", f"That is the address of the account `{holder}`.", field="name")
    transaction.add(row := AccountRow(id=new_account_id(name), name=name))
    return row


def invite(
    database: Database, name: str, role: Role, workspace: str = DEFAULT_WORKSPACE
) -> tuple[Account, str]:
    """Returns the new account and its invitation code."""
    with database.write() as transaction:
        row = add_account(transaction, name)
        _store_role(transaction, row, workspace, role)
        audit(transaction, "person.invited", name, workspace=None if row.is_admin else workspace, role=role)
        return _new_invitation(transaction, name)


def invite_again(database: Database, name: str) -> tuple[Account, str]:
    """For a lost link or a forgotten password. The old password works until the link is used."""
    with database.write() as transaction:
        name = _lock_non_owner(transaction, name).name
        audit(transaction, "person.link_created", name)
        return _new_invitation(transaction, name)


def recover_owner(database: Database) -> str:
    """Revokes the owner's password, sessions and API tokens. Returns a new invitation code."""
    with database.write() as transaction:
        ensure_owner(transaction).password_hash = None
        tokens.revoke_all(transaction, OWNER, "session", "token")
        throttle.clear_attempts(transaction, OWNER)
        audit(transaction, "person.owner_recovered", OWNER)
        return _new_invitation(transaction, OWNER)[1]


def set_role(
    transaction: Transaction, name: str, workspace: str, role: Role | None, new_owner: str | None = None
) -> None:
    """Gives the account this role in the workspace, or with None takes its role there away.

    `admin` replaces all its roles, and anything else ends being an admin. Where the account can no longer
    build, its API keys and webhooks move to `new_owner`, or stop working. If a role ends, so do its sessions.
    """
    row = _lock_non_owner(transaction, name)
    require_local(row, "roles")
    before = roles_of(transaction, row.name, is_admin=row.is_admin)
    if (old := before.get(workspace)) == role:
        return
    _store_role(transaction, row, workspace, role)
    place = None if row.is_admin else workspace
    audit(transaction, "person.role_changed", row.name, workspace=place, role=role, before=old)
    _end_roles(transaction, row, before, roles_of(transaction, row.name, is_admin=row.is_admin), new_owner)


def _store_role(transaction: Transaction, row: AccountRow, workspace: str, role: Role | None) -> None:
    keep_workspace(transaction, workspace)
    row.is_admin = role == "admin"
    replaced = delete(WorkspaceRoleRow).filter_by(account=row.name)
    transaction.exec(replaced if row.is_admin else replaced.filter_by(workspace=workspace))
    if role and not row.is_admin:
        transaction.add(WorkspaceRoleRow(account=row.name, workspace=workspace, role=role))


def replace_roles(
    transaction: Transaction, name: str, roles: dict[str, WorkspaceRole], *, is_admin: bool
) -> None:
    """For single sign-on. It is one change, so that no role ends only on the way to the next."""
    row = _lock_non_owner(transaction, name)
    before = roles_of(transaction, row.name, is_admin=row.is_admin)
    row.is_admin = is_admin
    transaction.exec(delete(WorkspaceRoleRow).filter_by(account=row.name))
    for workspace, role in () if is_admin else sorted(roles.items()):
        keep_workspace(transaction, workspace)
        transaction.add(WorkspaceRoleRow(account=row.name, workspace=workspace, role=role))
    after = roles_of(transaction, row.name, is_admin=is_admin)
    for workspace in [DEFAULT_WORKSPACE] if is_admin else {**before, **after}:
        if (new := after.get(workspace)) != (old := before.get(workspace)):
            place, facts = (
                None if is_admin else workspace,
                {"role": new, "before": old, "single_sign_on": True},
            )
            audit(
                transaction, "person.role_changed", name, by=row.id, workspace=place, workflow=None, **facts
            )
    _end_roles(transaction, row, before, after, None)


def _end_roles(
    transaction: Transaction,
    row: AccountRow,
    before: dict[str, Role],
    after: dict[str, Role],
    new_owner: str | None,
) -> None:
    ended = {workspace: role for workspace, role in before.items() if after.get(workspace) != role}
    if ended:
        tokens.revoke_all(transaction, row.name, "session")
    for workspace in ended:
        if after.get(workspace) not in BUILDING_ROLES:
            transaction.hooks.builder_removed(transaction, row.id, workspace, new_owner)
    for workspace, role in ended.items():
        transaction.hooks.role_ended(transaction, row.id, row.name, workspace, role)


def change_role(
    database: Database, name: str, workspace: str, role: Role | None, new_owner: str | None
) -> Account:
    with database.write() as transaction:
        if role is None and _lock_non_owner(transaction, name).is_admin:
            raise Conflict("admin", "An admin is in every workspace. Give them another role first.")
        set_role(transaction, name, workspace, role, new_owner)
        return view(transaction, name)


def remove(database: Database, name: str, new_owner: str | None) -> None:
    """The account's API keys and webhooks move to `new_owner`, or stop working."""
    with database.write() as transaction:
        row = _lock_non_owner(transaction, name)
        roles = roles_of(transaction, row.name, is_admin=row.is_admin)
        tokens.revoke_all(transaction, row.name, "session", "token", "invitation", "used_invitation")
        audit(
            transaction,
            "person.removed",
            row.name,
            role="admin" if row.is_admin else roles.get(DEFAULT_WORKSPACE),
        )
        for member in transaction.exec(select(GroupMemberRow).filter_by(account=row.name)).all():
            transaction.delete(member)
            transaction.hooks.group_changed(transaction, member.group, [row.name])
        transaction.delete(row)
        _end_roles(transaction, row, roles, {}, new_owner)
