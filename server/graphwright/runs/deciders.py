"""Who may answer an approval, and whether enough of them are left."""

from collections.abc import Collection, Iterable

from sqlmodel import Session

from graphwright.accounts.accounts import lock_team
from graphwright.accounts.person import OWNER, Person
from graphwright.accounts.roles import people_in
from graphwright.runs.tables import PauseRow, RunRow
from graphwright.storage.database import Transaction
from graphwright_nodes.kit.people import APPROVERS

# Those who have a role in one workspace, by name.
Team = dict[str, Person]


def team_of(session: Session, workspace: str) -> Team:
    team = {person.name: person for person in people_in(session, workspace)}
    return {OWNER: Person(OWNER, OWNER, "admin", workspace=workspace), **team}


def kept_team(transaction: Transaction, workspace: str) -> Team:
    """No role changes until the transaction ends, so a later change sees the approvals that it stores."""
    lock_team(transaction, shared=True)
    return team_of(transaction, workspace)


def assignee_names(person: Person) -> list[str]:
    return [person.name, APPROVERS] if person.role == "approver" else [person.name]


def is_assignee(person: Person, pause: PauseRow) -> bool:
    if not pause.assignees:
        return person.builds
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
