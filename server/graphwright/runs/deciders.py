"""Who may answer an approval, and whether enough of them are left."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from sqlmodel import Session

from graphwright.accounts import groups
from graphwright.accounts.accounts import lock_team
from graphwright.accounts.person import OWNER, Person
from graphwright.accounts.roles import people_in
from graphwright.runs.tables import PauseRow, RunRow
from graphwright.storage.database import Transaction
from graphwright_nodes.kit.people import APPROVERS


@dataclass(frozen=True)
class Decider:
    person: Person
    groups: frozenset[str]

    @property
    def names(self) -> set[str]:
        """Each assignee that stands for this person."""
        return {*own_names(self.person), *(f"@{group}" for group in self.groups)}


# Those who have a role in one workspace, by name.
Team = dict[str, Decider]


def team_of(session: Session, workspace: str) -> Team:
    people = [Person(OWNER, OWNER, "admin", workspace=workspace), *people_in(session, workspace)]
    joined = groups.by_account(session)
    return {person.name: Decider(person, frozenset(joined.get(person.name, ()))) for person in people}


def kept_team(transaction: Transaction, workspace: str) -> Team:
    """No role or group changes until the transaction ends, so a later change sees what this one stores."""
    lock_team(transaction, shared=True)
    return team_of(transaction, workspace)


def own_names(person: Person) -> list[str]:
    return [person.name, APPROVERS] if person.role == "approver" else [person.name]


def named_in(pause: PauseRow) -> list[str]:
    """Those who hold a vote by their own name, even if no account has it."""
    names = dict.fromkeys([*pause.assignees, *pause.delegates])
    return [name for name in names if not name.startswith("@") and name not in pause.excused]


def is_assignee(decider: Decider, pause: PauseRow) -> bool:
    if decider.person.name in pause.excused:
        return False
    if decider.person.name in pause.delegates:
        return True
    return not decider.names.isdisjoint(pause.assignees) if pause.assignees else decider.person.builds


def barred_from(pause: PauseRow, run: RunRow) -> list[str]:
    return run.started_by if pause.bar_starter else []


def voter_names(accounts: Iterable[str]) -> set[str]:
    """A name has one vote, whichever accounts have had it."""
    return {account.partition("#")[0] for account in accounts}


def missing_people(team: Team, pause: PauseRow, run: RunRow, agreed: Collection[str]) -> int:
    """How many votes would still lack if all who may answer agreed. `agreed` may hold removed accounts."""
    barred = barred_from(pause, run)
    able = {name for name, each in team.items() if is_assignee(each, pause) and each.person.id not in barred}
    return max(0, int(pause.request.get("required", 1)) - len(able | voter_names(agreed)))
