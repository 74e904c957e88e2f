"""Choosing a password, and signing in with it."""

import secrets
import threading
import unicodedata
from collections.abc import Callable
from functools import cache, partial

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from sqlmodel import Session

from graphwright.accounts import accounts, groups, throttle, tokens
from graphwright.accounts.person import Person
from graphwright.accounts.tables import AccountRow
from graphwright.audit.log import audit
from graphwright.errors import NotSignedIn, Refusal, bad_input
from graphwright.storage.columns import now
from graphwright.storage.database import Database, Transaction
from graphwright_nodes.kit.people import folded

MIN_LENGTH, MAX_LENGTH = 12, 1000

_hasher = PasswordHasher()
# Each hash takes 64 MiB.
_hashing = threading.Semaphore(2)


def _normalized(password: str) -> str:
    """Different keyboards encode the same accented letter in different ways."""
    return unicodedata.normalize("NFKC", password)


def _hash(password: str) -> str:
    if len(_normalized(password)) < MIN_LENGTH:
        raise bad_input(f"A password needs at least {MIN_LENGTH} characters.", field="password")
    with _hashing:
        return _hasher.hash(_normalized(password))


@cache
def _dummy_hash() -> str:
    return _hash(secrets.token_hex())


def _verify(database: Database, name: str, password: str, address: str) -> AccountRow | None:
    """Returns the account if the password is right. An unknown name takes just as long."""
    throttle.count_attempt(database, folded(name), address, now())
    account = database.fetch(accounts.find, name)
    stored = (account and account.password_hash) or _dummy_hash()
    try:
        with _hashing:
            _hasher.verify(stored, _normalized(password))
    except VerifyMismatchError:
        return None
    return account


def _is_unchanged(transaction: Transaction, account: AccountRow) -> bool:
    """We verify a password outside any transaction, so it may have been reset in the meantime."""
    tokens.lock_account(transaction, account.name)
    current = transaction.get(AccountRow, account.name)
    return current is not None and current.password_hash == account.password_hash


def sign_in(database: Database, name: str, password: str, address: str) -> tuple[str, str]:
    """Returns the account's name and the secret of a new session."""
    if account := _verify(database, name, password, address):
        with database.write() as transaction:
            if _is_unchanged(transaction, account):
                throttle.clear_attempts(transaction, account.name)
                return account.name, tokens.issue(transaction, account.name, "session")[1]
    raise NotSignedIn("unauthorized", "That name or password is wrong.")


def invited_account(session: Session, code: str, refuse: Callable[..., Refusal]) -> accounts.Account:
    """Refuses a link that no longer works, and says why."""
    if person := tokens.find_person(session, "invitation", code):
        return accounts.view(session, person.name)
    if tokens.find_person(session, "used_invitation", code):
        message = "A password was already chosen with this link. Sign in with that password."
        raise refuse(f"{message} If you didn't choose it, tell an admin.", used=True)
    raise refuse("This link has expired, or a newer one replaced it. Ask an admin for a new one.", used=False)


def accept_invitation(database: Database, code: str, password: str) -> tuple[str, str]:
    """Sets the password and signs in. Revokes all earlier sessions, tokens and invitations."""
    refuse = partial(NotSignedIn, "unauthorized")
    name = database.fetch(invited_account, code, refuse).name
    hashed = _hash(password)
    with database.write() as transaction:
        accounts.lock_team(transaction)
        tokens.lock_account(transaction, name)
        invited_account(transaction, code, refuse)
        _store_hash(transaction, name, hashed)
        audit(
            transaction, "person.invitation_accepted", name, by=accounts.require_account(transaction, name).id
        )
        _leave_provider(transaction, name)
        tokens.mark_used(transaction, code)
        tokens.revoke_all(transaction, name, "session", "token", "invitation")
        return name, tokens.issue(transaction, name, "session")[1]


def change(database: Database, person: Person, current: str, new: str, address: str) -> None:
    """Also ends the account's other sessions. The owner's first password needs no `current`."""
    hashed = _hash(new)
    account = database.fetch(accounts.require_account, person.name)
    accounts.require_local(account, "password")
    is_right = not account.password_hash or _verify(database, person.name, current, address)
    with database.write() as transaction:
        tokens.require_current(transaction, person)
        if not (is_right and _is_unchanged(transaction, account)):
            raise bad_input("That isn't your current password.", field="current")
        _store_hash(transaction, person.name, hashed)
        audit(transaction, "person.password_changed", person.name)
        tokens.revoke_all(transaction, person.name, "session", "invitation", keep=person.token_id)


def _leave_provider(transaction: Transaction, name: str) -> None:
    if (account := accounts.require_account(transaction, name)).identity:
        account.identity = None
        groups.keep_without_provider(transaction, name)


def _store_hash(transaction: Transaction, name: str, hashed: str) -> None:
    accounts.require_account(transaction, name).password_hash = hashed
    throttle.clear_attempts(transaction, name)
