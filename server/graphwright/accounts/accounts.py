"""Inviting people, changing their roles and removing them."""

from datetime import datetime
from urllib.parse import urlencode

from pydantic import BaseModel
from sqlmodel import Session, col, func, select

from graphwright.accounts import throttle, tokens
from graphwright.accounts.person import OWNER, Role, new_account_id
from graphwright.accounts.tables import AccountRow, AccountTokenRow
from graphwright.audit.log import audit
from graphwright.errors import Conflict, not_found
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import lock
from graphwright_nodes.kit.people import account_name


class Account(BaseModel):
    """`invited_until` is when the account's unused invitation expires."""

    id: str
    name: str
    role: Role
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


def lock_team(transaction: Transaction, *, shared: bool = False) -> None:
    """Held by whatever adds an account, changes its role or removes it."""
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
    counts = select(AccountTokenRow.account, func.count()).filter_by(kind="token")
    api_tokens = dict(session.exec(counts.group_by(AccountTokenRow.account)).all())
    query = select(AccountRow).order_by(col(AccountRow.created_at))
    return [
        Account.model_validate(
            {
                **vars(row),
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
    owner = transaction.get(AccountRow, OWNER) or AccountRow(id=OWNER, name=OWNER, role="admin")
    transaction.add(owner)
    return owner


def _new_invitation(transaction: Transaction, name: str) -> tuple[Account, str]:
    tokens.revoke_all(transaction, name, "invitation")
    _, code = tokens.issue(transaction, name, "invitation")
    return view(transaction, name), code


def invite(database: Database, name: str, role: Role) -> tuple[Account, str]:
    """Returns the new account and its invitation code."""
    with database.write() as transaction:
        lock_team(transaction)
        if find(transaction, name):
            raise Conflict("name-taken", f"There is already an account named `{name}`.", field="name")
        transaction.add(AccountRow(id=new_account_id(name), name=name, role=role))
        audit(transaction, "person.invited", name, role=role)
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


def set_role(database: Database, name: str, role: Role, new_owner: str | None) -> Account:
    """Approvers can't own API keys or webhooks, so those move to `new_owner`, or stop working."""
    with database.write() as transaction:
        row = _lock_non_owner(transaction, name)
        if row.role != role:
            old_role, row.role = row.role, role
            audit(transaction, "person.role_changed", row.name, role=role, before=old_role)
            transaction.hooks.role_ended(transaction, row.id, row.name, old_role)
            tokens.revoke_all(transaction, row.name, "session")
        if role == "approver":
            transaction.hooks.builder_removed(transaction, row.id, new_owner)
        return view(transaction, row.name)


def remove(database: Database, name: str, new_owner: str | None) -> None:
    """The account's API keys and webhooks move to `new_owner`, or stop working."""
    with database.write() as transaction:
        row = _lock_non_owner(transaction, name)
        tokens.revoke_all(transaction, row.name, "session", "token", "invitation", "used_invitation")
        transaction.hooks.builder_removed(transaction, row.id, new_owner)
        audit(transaction, "person.removed", row.name, role=row.role)
        transaction.delete(row)
        transaction.hooks.role_ended(transaction, row.id, row.name, row.role)
