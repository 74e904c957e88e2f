"""Restored data is on hold, because work that is unfinished in a backup may be done by now."""

from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import ColumnElement, func
from sqlmodel import Session, col, delete, select, update

from graphwright.accounts.person import Person
from graphwright.errors import Conflict, Forbidden
from graphwright.hooks import Job
from graphwright.runs import events, status
from graphwright.runs.event_types import RunReleased, RunResumed
from graphwright.runs.tables import UNFINISHED, HoldRow, RunRow
from graphwright.runs.views import open_pauses
from graphwright.storage.columns import now
from graphwright.storage.database import Transaction


class Hold(BaseModel):
    """`since` is null unless restored data is on hold. `runs` counts the runs on hold."""

    since: datetime | None
    runs: int


def held_since(session: Session) -> datetime | None:
    return session.exec(select(HoldRow.since)).first()


def view(session: Session, among: ColumnElement[bool]) -> Hold:
    since = held_since(session)
    runs = session.exec(select(func.count()).where(col(RunRow.on_hold), among)).one() if since else 0
    return Hold(since=since, runs=runs)


def set_hold(transaction: Transaction, on_hold: bool) -> None:
    """Call it only while no server uses the database."""
    transaction.exec(delete(HoldRow))
    transaction.exec(update(RunRow).where(col(RunRow.status).in_(UNFINISHED)).values(on_hold=on_hold))
    if on_hold:
        transaction.exec(update(RunRow).filter_by(status="running").values(status="queued", lease=None))
        transaction.add(HoldRow())


def require_released(session: Session) -> None:
    if held_since(session):
        raise Conflict("on-hold", "This server was restored from a backup. An admin must release it first.")


def require_run_released(run: RunRow) -> None:
    if run.on_hold:
        raise Conflict("on-hold", "This run was restored from a backup. An admin must release it first.")


def require_may_rerun(session: Session, run: RunRow, by: Person) -> None:
    """A restored run may have continued after the backup, whatever its status is here."""
    if by.role != "admin" and (since := held_since(session)) and run.created_at < since:
        message = "This run was restored from a backup. During the hold, only an admin can resume or fork it."
        raise Forbidden("forbidden", message)


def release_run(transaction: Transaction, run: RunRow) -> None:
    run.on_hold = False
    time_on_hold = now() - (held_since(transaction) or now())
    for pause in open_pauses(transaction, run.id):
        # Nobody could answer or post an event. A wait for a time alone still ends at that time.
        if pause.expires_at and (pause.kind == "approval" or pause.request.get("event")):
            pause.expires_at += time_on_hold
        if pause.expires_at:
            transaction.add_job(Job("expire", (pause.id,)), (pause.expires_at - now()).total_seconds())
    events.log(transaction, run, RunReleased())
    transaction.changed.add(events.APPROVALS)
    if run.status == "queued" and not run.in_line:
        status.enqueue(transaction, run, RunResumed(recovered=True))
