"""Announces again the approvals that still wait. Every worker looks for them."""

from datetime import datetime

from sqlmodel import col, select

from graphwright.runs.approval_view import approval_view
from graphwright.runs.deciders import kept_team
from graphwright.runs.locking import lock_run_of
from graphwright.runs.pauses import plan_reminder
from graphwright.runs.tables import PauseRow
from graphwright.storage.database import Database


def send_due(database: Database, at: datetime) -> None:
    """A reminder is queued in the commit that plans the next. So each is sent once, however late it is."""
    due = select(PauseRow).where(PauseRow.status == "pending", col(PauseRow.remind_at) <= at)
    with database.read() as session:
        ids = session.scalars(due.with_only_columns(col(PauseRow.id))).all()
    for id in ids:
        with database.write() as transaction:
            run = lock_run_of(transaction, id)
            if run and (pause := transaction.exec(due.filter_by(id=id)).first()):
                if not run.on_hold:
                    pause.reminders += 1
                    approval = approval_view(transaction, pause, run, kept_team(transaction, run.workspace))
                    transaction.hooks.approval_needs_people(
                        transaction, "reminder", approval.model_dump(mode="json")
                    )
                plan_reminder(pause, at)
