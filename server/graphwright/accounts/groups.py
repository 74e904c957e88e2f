"""Groups of accounts. A group gives no access; an approval can be assigned to one."""

from collections import defaultdict
from collections.abc import Collection

from pydantic import BaseModel
from sqlmodel import Session, col, delete, select

from graphwright.accounts.accounts import lock_team
from graphwright.accounts.tables import AccountRow, GroupMemberRow, GroupRow
from graphwright.audit.log import audit
from graphwright.errors import Conflict, bad_input, not_found
from graphwright.storage.database import Database, Transaction
from graphwright_nodes.kit.people import APPROVERS, account_name, folded


class AccountGroup(BaseModel):
    """An admin added the `members`. Single sign-on added those `from_provider`."""

    name: str
    members: list[str]
    from_provider: list[str]


def group_name(text: str) -> str:
    if f"@{(name := account_name(folded(text).removeprefix('@')))}" == APPROVERS:
        raise ValueError(f"{APPROVERS} already means everybody with that role")
    return name


def names(session: Session) -> list[str]:
    return sorted(session.exec(select(GroupRow.name)))


def views(session: Session) -> list[AccountGroup]:
    found = {name: AccountGroup(name=name, members=[], from_provider=[]) for name in names(session)}
    for row in session.exec(select(GroupMemberRow).order_by(col(GroupMemberRow.account))):
        if group := found.get(row.group):
            (group.from_provider if row.from_provider else group.members).append(row.account)
    return list(found.values())


def by_account(session: Session) -> dict[str, set[str]]:
    """The groups of each account that is in any."""
    found = defaultdict(set)
    for account, group in session.exec(select(GroupMemberRow.account, GroupMemberRow.group)):
        found[account].add(group)
    return dict(found)


def _require(session: Session, name: str) -> AccountGroup:
    name = folded(name).removeprefix("@")
    if (group := next((each for each in views(session) if each.name == name), None)) is None:
        raise not_found("group")
    return group


def create(database: Database, name: str, members: list[str]) -> AccountGroup:
    with database.write() as transaction:
        lock_team(transaction)
        if transaction.get(GroupRow, name):
            raise Conflict("name-taken", f"There is already a group named `{name}`.", field="name")
        transaction.add(GroupRow(name=name))
        audit(transaction, "group.created", name)
        return _set_members(transaction, _require(transaction, name), members)


def set_members(database: Database, name: str, members: list[str]) -> AccountGroup:
    with database.write() as transaction:
        lock_team(transaction)
        return _set_members(transaction, _require(transaction, name), members)


def delete_group(database: Database, name: str) -> None:
    with database.write() as transaction:
        lock_team(transaction)
        group = _require(transaction, name)
        transaction.exec(delete(GroupMemberRow).filter_by(group=group.name))
        transaction.exec(delete(GroupRow).filter_by(name=group.name))
        audit(transaction, "group.deleted", group.name)
        transaction.hooks.group_changed(transaction, group.name, {*group.members, *group.from_provider})


def follow_provider(transaction: Transaction, account: AccountRow, groups: Collection[str]) -> None:
    """Call it with the team locked. A mapping may name a group that has been deleted."""
    rows = select(GroupMemberRow.group).filter_by(account=account.name, from_provider=True)
    old, new = set(transaction.exec(rows)), set(groups).intersection(names(transaction))
    for group in sorted(old ^ new):
        added, removed = ({account.name}, set[str]()) if group in new else (set[str](), {account.name})
        _change(transaction, group, added, removed, from_provider=True, by=account.id)


def keep_without_provider(transaction: Transaction, account: str) -> None:
    """Its groups stay, and are an admin's to change from now on."""
    joined = by_account(transaction).get(account, ())
    transaction.exec(delete(GroupMemberRow).filter_by(account=account))
    transaction.add_all(GroupMemberRow(group=name, account=account, from_provider=False) for name in joined)


def _set_members(transaction: Transaction, group: AccountGroup, members: list[str]) -> AccountGroup:
    old, new = set(group.members), set(map(folded, members))
    if unknown := new.difference(transaction.exec(select(AccountRow.name))):
        raise bad_input(f"There is no account named `{min(unknown)[:100]}`.", field="members")
    if old != new:
        _change(transaction, group.name, new - old, old - new, from_provider=False)
    return group.model_copy(update={"members": sorted(new)})


def _change(
    transaction: Transaction,
    group: str,
    added: set[str],
    removed: set[str],
    *,
    from_provider: bool,
    by: str | None = None,
) -> None:
    own = delete(GroupMemberRow).filter_by(group=group, from_provider=from_provider)
    transaction.exec(own.where(col(GroupMemberRow.account).in_(removed)))
    transaction.add_all(
        GroupMemberRow(group=group, account=name, from_provider=from_provider) for name in added
    )
    audit(transaction, "group.changed", group, by=by, added=sorted(added), removed=sorted(removed))
    transaction.hooks.group_changed(transaction, group, removed)
