"""Reports the approvals that too few people are left to decide."""

from collections.abc import Collection
from functools import cache, partial
from typing import cast

from sqlmodel import col, select

from graphwright.accounts import groups
from graphwright.accounts.person import Person, Role
from graphwright.runs import events
from graphwright.runs.approval_view import approval_view
from graphwright.runs.deciders import Decider, Team, is_assignee, team_of
from graphwright.runs.tables import PauseRow, RunRow
from graphwright.runs.views import WITHOUT_INPUT
from graphwright.storage.database import Transaction

_PENDING = (
    select(PauseRow, RunRow)
    .where(PauseRow.kind == "approval", PauseRow.status == "pending", col(RunRow.id) == PauseRow.run)
    .options(WITHOUT_INPUT)
)


def after_role_ended(transaction: Transaction, account: str, name: str, workspace: str, role: str) -> None:
    """The arguments tell of an account as it was, before its role in the workspace ended."""
    person = Person(account, name, cast(Role, role), None, workspace)
    former = Decider(person, frozenset(groups.by_account(transaction).get(name, ())))
    team = team_of(transaction, workspace)
    for pause, run in transaction.exec(_PENDING.where(PauseRow.workspace == workspace)).all():
        if is_assignee(former, pause):
            transaction.changed.add(events.APPROVALS)
            _report_if_worse(transaction, pause, run, team, {name: former})


def after_group_changed(transaction: Transaction, group: str, left: Collection[str]) -> None:
    transaction.changed.add(events.APPROVALS)
    team_in = cache(partial(team_of, transaction))
    for pause, run in transaction.exec(_PENDING).all() if left else ():
        if f"@{group}" in pause.assignees:
            team = team_in(run.workspace)
            former = {n: Decider(team[n].person, team[n].groups | {group}) for n in left if n in team}
            _report_if_worse(transaction, pause, run, team, former)


def _report_if_worse(
    transaction: Transaction, pause: PauseRow, run: RunRow, team: Team, former: Team
) -> None:
    approval = approval_view(transaction, pause, run, team)
    if approval.missing > approval_view(transaction, pause, run, {**team, **former}).missing:
        transaction.hooks.approval_needs_people(transaction, "stuck", approval.model_dump(mode="json"))
