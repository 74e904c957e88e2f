"""Who may answer an approval, and whether enough of them are left."""

from collections.abc import Collection, Iterable
from typing import cast

from sqlmodel import Session, select

from graphwright.accounts.accounts import lock_team
from graphwright.accounts.person import OWNER, Person, Role
from graphwright.accounts.tables import AccountRow
from graphwright.runs.tables import PauseRow, RunRow
from graphwright.storage.database import Transaction
from graphwright_nodes.kit.people import APPROVERS

# Every account by its name.
Team = dict[str, Person]


def team_of(session: Session) -> Team:
    accounts = session.exec(select(AccountRow.id, AccountRow.name, AccountRow.role))
    team = {name: Person(id, name, cast(Role, role)) for id, name, role in accounts}
    return {OWNER: Person(OWNER, OWNER, "admin"), **team}


def kept_team(transaction: Transaction) -> Team:
    """No role changes until the transaction ends, so a later change sees the approvals that it stores."""
    lock_team(transaction, shared=True)
    return team_of(transaction)


def assignee_names(person: Person) -> list[str]:
    return [person.name, APPROVERS] if person.role == "approver" else [person.name]


def is_assignee(person: Person, pause: PauseRow) -> bool:
    if not pause.assignees:
        return person.role != "approver"
    return any(name in pause.assignees for name in assignee_names(person))


def barred_from(pause: PauseRow, run: RunRow) -> list[str]:
    return run.started_by if pause.bar_starter else []


def missing_people(team: Iterable[Person], pause: PauseRow, run: RunRow, agreed: Collection[str]) -> int:
    """How many votes would still lack if all who may answer agreed. `agreed` may hold removed accounts."""

    def seat(account: str) -> str:
        """An assignee's name has one vote, whichever accounts have had it."""
        name = account.partition("#")[0]
        return name if name in pause.assignees else account

    barred = barred_from(pause, run)
    able = [person.id for person in team if is_assignee(person, pause) and person.id not in barred]
    return max(0, int(pause.request.get("required", 1)) - len(set(map(seat, [*agreed, *able]))))
