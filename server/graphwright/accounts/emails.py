"""The email addresses of accounts. A name may be an address too, and each belongs to one account."""

import re

from sqlmodel import Session, col, select

from graphwright.accounts import accounts
from graphwright.accounts.tables import AccountRow
from graphwright.audit.log import audit
from graphwright.errors import Conflict
from graphwright.storage.database import Database, Transaction
from graphwright_nodes.kit.people import folded

_ADDRESS = re.compile(r"[^\s@<>,]{1,64}@[^\s@<>,]{1,189}")


def address(text: str) -> str:
    # Unicode's normal form would make another mailbox's address, such as one with a wide letter, equal ours.
    if not (_ADDRESS.fullmatch(found := text.strip().lower()) and found.isprintable()) or (
        found != folded(text) or found.isascii() != text.strip().isascii()
    ):
        raise ValueError("this must be an email address, such as ann@example.com")
    return found


def holder(session: Session, text: str) -> AccountRow | None:
    """The account with this name or address."""
    if not (text := folded(text)).isprintable():
        return None
    is_theirs = (col(AccountRow.name) == text) | (col(AccountRow.email) == text)
    return session.exec(select(AccountRow).where(is_theirs)).first()


def name_for(session: Session, text: str) -> str:
    """The name of the account that `text` stands for. Without one, it is the name that it would have."""
    return account.name if (account := holder(session, text)) else folded(text)


def starter_of(session: Session, account_id: str) -> dict[str, str | None]:
    """What a run keeps of the account that starts it."""
    name = account_id.partition("#")[0]
    account = session.get(AccountRow, name)
    return {"name": name, "email": (account and account.email) or (name if "@" in name else None)}


def set_email(database: Database, name: str, email: str | None) -> accounts.Account:
    with database.write() as transaction:
        accounts.lock_team(transaction)
        account = accounts.require_account(transaction, name)
        accounts.require_local(account, "address")
        if email and (other := holder(transaction, email)) and other is not account:
            raise Conflict(
                "address-taken", f"The account {other.name} already has that address.", field="email"
            )
        _store(transaction, account, email)
        return accounts.view(transaction, account.name)


def follow_provider(transaction: Transaction, account: AccountRow, email: str | None) -> None:
    """Call it with the team locked. An address that another account has stays with that account."""
    other = holder(transaction, email) if email else None
    _store(transaction, account, email if other is None or other is account else None, by=account.id)


def _store(transaction: Transaction, account: AccountRow, email: str | None, by: str | None = None) -> None:
    if account.email != email:
        account.email = email
        audit(transaction, "person.email_set", account.name, by=by, email=email)
