"""Reports the approvals that too few people are left to decide."""

from typing import cast

from sqlmodel import col, select

from graphwright.accounts.person import Person, Role
from graphwright.runs import events
from graphwright.runs.approval_view import approval_view
from graphwright.runs.deciders import is_assignee, team_of
from graphwright.runs.tables import PauseRow, RunRow
from graphwright.storage.database import Transaction


def report_newly_stuck(transaction: Transaction, account: str, name: str, workspace: str, role: str) -> None:
    """The arguments tell of an account as it was, before its role in the workspace ended."""
    team, former = team_of(transaction, workspace), Person(account, name, cast(Role, role), None, workspace)
    pending = select(PauseRow, RunRow).where(PauseRow.kind == "approval", PauseRow.status == "pending")
    pending = pending.where(col(RunRow.id) == PauseRow.run, PauseRow.workspace == workspace)
    for pause, run in transaction.exec(pending).all():
        if is_assignee(former, pause):
            transaction.changed.add(events.APPROVALS)
            approval = approval_view(transaction, pause, run, team)
            if approval.missing > approval_view(transaction, pause, run, {**team, name: former}).missing:
                transaction.hooks.approval_needs_people(
                    transaction, "stuck", approval.model_dump(mode="json")
                )
