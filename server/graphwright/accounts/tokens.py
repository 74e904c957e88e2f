"""Sessions, API tokens and invitations. Only hashes of their secrets are stored."""

import secrets
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import ColumnElement
from sqlmodel import Session, col, delete, select, update

from graphwright.accounts.person import NOWHERE, SIGN_OUTS, Person
from graphwright.accounts.roles import in_first_workspace
from graphwright.accounts.tables import AccountRow, AccountTokenRow, WorkspaceRoleRow
from graphwright.audit.log import audit
from graphwright.errors import Conflict, NotSignedIn, Refusal, not_found
from graphwright.hashing import hash_secret
from graphwright.storage.columns import now
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import delete_unlocked, lock

Kind = Literal["session", "token", "invitation", "used_invitation"]

LIFETIMES = {"session": timedelta(days=30), "invitation": timedelta(days=7)}
# Only a sign-in shows that somebody is still known to the identity provider.
_TOKEN_LIFE_AFTER_SIGN_ON = timedelta(days=30)
MAX_TOKENS = 100
_PREFIXES = {"session": "gws_", "token": "gwt_", "invitation": "gwi_"}


class Token(BaseModel):
    """`hint` is the last four characters of the secret. Single sign-on sets and renews `expires_at`."""

    id: str
    name: str
    hint: str
    created_at: datetime
    expires_at: datetime | None


class NewToken(Token):
    secret: str


def unexpired() -> ColumnElement[bool]:
    return col(AccountTokenRow.expires_at).is_(None) | (col(AccountTokenRow.expires_at) > now())


def lock_account(transaction: Transaction, name: str) -> None:
    """Held by whatever changes an account's role, password or tokens, or relies on them."""
    lock(transaction, "account", name)


def issue(
    transaction: Transaction,
    account: str,
    kind: Kind,
    *,
    label: str = "",
    owner_token_hash: str | None = None,
) -> tuple[AccountTokenRow, str]:
    delete_unlocked(transaction, AccountTokenRow, ~unexpired())
    secret = _PREFIXES[kind] + secrets.token_hex(32)
    row = AccountTokenRow(
        account=account,
        kind=kind,
        secret_hash=hash_secret(secret),
        label=label,
        hint=secret[-4:],
        owner_token_hash=owner_token_hash,
        expires_at=now() + LIFETIMES[kind] if kind in LIFETIMES else None,
    )
    transaction.add(row)
    return row, secret


def find_person(session: Session, kind: Kind, secret: str, owner_token_hash: str = "") -> Person | None:
    """Returns the secret's person. A session opened with an earlier owner's token isn't valid."""
    query = select(AccountTokenRow, AccountRow).join(
        AccountRow, col(AccountRow.name) == AccountTokenRow.account
    )
    query = query.where(
        AccountTokenRow.secret_hash == hash_secret(secret), AccountTokenRow.kind == kind, unexpired()
    )
    for row, account in session.exec(query):
        if row.owner_token_hash in (None, owner_token_hash):
            return in_first_workspace(session, account, row.id)
    return None


def signed_out_among(session: Session, people: Iterable[Person]) -> set[Person]:
    """Returns the people whose session or token has ended, or whose role has changed."""
    if not (with_token := {person for person in people if person.token_id}):
        return set()
    query = (
        select(AccountTokenRow.id, AccountRow.is_admin, WorkspaceRoleRow.workspace, WorkspaceRoleRow.role)
        .join(AccountRow, col(AccountRow.name) == AccountTokenRow.account)
        .outerjoin(WorkspaceRoleRow, col(WorkspaceRoleRow.account) == AccountRow.name)
        .where(col(AccountTokenRow.id).in_([person.token_id for person in with_token]), unexpired())
    )
    rows = session.exec(query).all()
    is_admin = {token: admin for token, admin, _, _ in rows}
    roles = {(token, workspace): role for token, _, workspace, role in rows}

    def is_current(person: Person) -> bool:
        token = person.token_id or ""
        if is_admin.get(token) != (person.role == "admin"):
            return False
        is_anywhere = is_admin[token] or person.workspace == NOWHERE
        return is_anywhere or roles.get((token, person.workspace)) == person.role

    return {person for person in with_token if not is_current(person)}


def signed_out() -> Refusal:
    return NotSignedIn("unauthorized", "You have been signed out.")


def require_current(transaction: Transaction, person: Person) -> None:
    lock_account(transaction, person.name)
    if signed_out_among(transaction, [person]):
        raise signed_out()


def revoke_all(transaction: Transaction, account: str, *kinds: Kind, keep: str | None = None) -> None:
    of_account = (col(AccountTokenRow.account) == account) & col(AccountTokenRow.kind).in_(kinds)
    transaction.exec(delete(AccountTokenRow).where(of_account, col(AccountTokenRow.id) != keep))
    transaction.changed.add(SIGN_OUTS)


def mark_used(transaction: Transaction, invitation: str) -> None:
    found = update(AccountTokenRow).filter_by(secret_hash=hash_secret(invitation))
    transaction.exec(found.values(kind="used_invitation", expires_at=None))


def end_session(database: Database, secret: str) -> None:
    with database.write() as transaction:
        found = (col(AccountTokenRow.secret_hash) == hash_secret(secret)) & (
            col(AccountTokenRow.kind) == "session"
        )
        transaction.exec(delete(AccountTokenRow).where(found))
        transaction.changed.add(SIGN_OUTS)


def _token(row: AccountTokenRow) -> Token:
    return Token(
        id=row.id, name=row.label, hint=row.hint, created_at=row.created_at, expires_at=row.expires_at
    )


def tokens(session: Session, account: str) -> list[Token]:
    query = select(AccountTokenRow).filter_by(account=account, kind="token").where(unexpired())
    return [_token(row) for row in session.exec(query.order_by(col(AccountTokenRow.created_at)))]


def renew_after_sign_on(transaction: Transaction, account: str) -> None:
    current = update(AccountTokenRow).filter_by(account=account, kind="token").where(unexpired())
    transaction.exec(current.values(expires_at=now() + _TOKEN_LIFE_AFTER_SIGN_ON))


def _expiry_of_new_token(session: Session, person: Person) -> datetime | None:
    """A token that another makes ends with it, or a chain of them would need no sign-in."""
    account = session.get(AccountRow, person.name)
    if not (account and account.identity):
        return None
    maker = session.get_one(AccountTokenRow, person.token_id)
    return maker.expires_at if maker.kind == "token" else maker.created_at + _TOKEN_LIFE_AFTER_SIGN_ON


def create_token(database: Database, person: Person, name: str) -> NewToken:
    with database.write() as transaction:
        require_current(transaction, person)
        if len(tokens(transaction, person.name)) >= MAX_TOKENS:
            raise Conflict("too-many", f"An account has {MAX_TOKENS} tokens at most. Revoke one first.")
        row, secret = issue(transaction, person.name, "token", label=name)
        row.expires_at = _expiry_of_new_token(transaction, person)
        audit(transaction, "token.created", person.name, name=name, token=row.id)
    return NewToken(**vars(_token(row)), secret=secret)


def revoke_token(database: Database, account: str, id: str) -> None:
    with database.write() as transaction:
        if (token := next((token for token in tokens(transaction, account) if token.id == id), None)) is None:
            raise not_found("token")
        audit(transaction, "token.revoked", account, name=token.name, token=id)
        transaction.exec(delete(AccountTokenRow).where(col(AccountTokenRow.id) == id))
        transaction.changed.add(SIGN_OUTS)
