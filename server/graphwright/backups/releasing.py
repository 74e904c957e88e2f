"""Ending the hold on all restored data."""

from sqlmodel import col, delete, select

from graphwright.notifications import webhook
from graphwright.runs.hold import release_run
from graphwright.runs.tables import HoldRow, RunRow
from graphwright.storage.columns import now
from graphwright.storage.database import Database
from graphwright.storage.locks import to_change
from graphwright.triggers import schedules


def release_all(database: Database) -> None:
    with database.write() as transaction:
        if not transaction.exec(to_change(select(HoldRow))).first():
            return
        for run in transaction.exec(to_change(select(RunRow).where(col(RunRow.on_hold)))).all():
            release_run(transaction, run)
        transaction.exec(delete(HoldRow))
        schedules.skip_missed(transaction, now())
        webhook.retry_all_now(transaction)
