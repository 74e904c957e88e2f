"""Lets in somebody whom the provider vouches for: finds or adds their account, and renews its access."""

import re
from contextlib import suppress
from datetime import timedelta

from sqlmodel import select

from graphwright.accounts import accounts, emails, groups, tokens
from graphwright.accounts.person import OWNER, Person
from graphwright.accounts.tables import AccountRow
from graphwright.audit.log import audit
from graphwright.errors import Conflict, Forbidden
from graphwright.hashing import digest
from graphwright.single_sign_on import mappings
from graphwright.single_sign_on.mappings import Grant
from graphwright.single_sign_on.provider import Identity
from graphwright.storage.columns import new_id, now
from graphwright.storage.database import Database, Transaction
from graphwright_nodes.kit.people import account_name, folded

# We learn of a change at the provider only at a sign-in.
_SESSION_LIFETIME = timedelta(hours=12)


def require_linkable(person: Person) -> None:
    if person.name == OWNER:
        raise Conflict(
            "owner", "The owner keeps a password, so that somebody can sign in without the provider."
        )


def sign_in(database: Database, identity: Identity, linking: Person | None = None) -> str:
    """Returns the secret of a new session. `linking` is a signed-in person who moves to the provider."""
    key = digest([identity.issuer, identity.subject], 64)
    with database.write() as transaction:
        accounts.lock_team(transaction)
        account = transaction.exec(select(AccountRow).filter_by(identity=key)).first()
        if grant := mappings.grant_for(mappings.current(transaction), identity.groups):
            if linking:
                account = _link(transaction, linking, key, account)
            account = account or _add(transaction, identity, key)
            _give(transaction, account, grant)
            emails.follow_provider(transaction, account, _address(identity))
            tokens.renew_after_sign_on(transaction, account.name)
            session, secret = tokens.issue(transaction, account.name, "session")
            session.expires_at = now() + _SESSION_LIFETIME
            return secret
        if account:
            _give(transaction, account, Grant())
            tokens.revoke_all(transaction, account.name, "session", "token")
    why = "None of your groups has a role here" if identity.groups else "The provider named no group of yours"
    raise Forbidden("no-role", f"You have no access to Graphwright. {why}. Ask an admin.")


def _give(transaction: Transaction, account: AccountRow, grant: Grant) -> None:
    accounts.replace_roles(transaction, account.name, grant.roles, is_admin=grant.is_admin)
    groups.follow_provider(transaction, account, grant.groups)


def _address(identity: Identity) -> str | None:
    with suppress(ValueError):
        return emails.address(identity.email or "")
    return None


def _add(transaction: Transaction, identity: Identity, key: str) -> AccountRow:
    address = _address(identity)
    # With a second account, one person could approve their own run, or vote twice.
    if address and emails.holder(transaction, address):
        message = (
            f"Another account already has the address {address}. If it is yours, sign in with its password, "
            "and switch to single sign-on on its page. Otherwise ask an admin."
        )
        raise Conflict("address-taken", message)
    account = accounts.add_account(transaction, _new_name(address, identity.nickname))
    account.identity = key
    audit(transaction, "person.joined", account.name, by=account.id, issuer=identity.issuer)
    return account


def _new_name(address: str | None, nickname: str) -> str:
    """An approval may wait for a name that no account has, so nobody may choose theirs."""
    with suppress(ValueError):
        return account_name(address or "")
    stem = ".".join(re.findall(r"\w+", folded(nickname).partition("@")[0]))[:40]
    return account_name(f"{stem or 'person'}-{new_id()[:6]}")


def _link(transaction: Transaction, person: Person, key: str, known: AccountRow | None) -> AccountRow:
    tokens.require_current(transaction, person)
    account = accounts.require_account(transaction, person.name)
    if known and known is not account:
        message = (
            f"That sign-in already belongs to the account {known.name}. An admin can remove that account."
        )
        raise Conflict("identity-taken", message)
    if account.identity not in (None, key):
        raise Conflict("identity-taken", "Your account already belongs to another sign-in at the provider.")
    # A password would still work after the provider has shut the person out.
    account.identity, account.password_hash = key, None
    tokens.revoke_all(transaction, account.name, "session", "invitation")
    audit(transaction, "person.linked", account.name, by=account.id)
    return account
