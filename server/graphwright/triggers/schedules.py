"""Runs the live version at set times.

One transaction starts the run and stores the next time, so a crash can't start a run twice. The next
time is computed from now, so a server that was stopped starts one run for all the times that it missed.
"""

import hashlib
import json
import logging
from datetime import datetime, timedelta
from typing import Any

from pydantic import BaseModel
from sqlalchemy.orm.attributes import flag_modified
from sqlmodel import Session, col, select

from graphwright.errors import Conflict, Refusal, not_found
from graphwright.language.document import Document
from graphwright.publishing.versions import Versions
from graphwright.runs.hold import held_since
from graphwright.runs.inputs import check_input, input_refusal
from graphwright.runs.starting import Origin, RunRequest, RunStarter, check_request
from graphwright.runs.tables import UNFINISHED, RunRow
from graphwright.storage.columns import now
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import to_change
from graphwright.triggers.cron import Cron
from graphwright.triggers.health import Health, health_of
from graphwright.triggers.tables import ScheduleRow
from graphwright.workflows.store import keep_workflow, lock_workflow, require_workflow
from graphwright_nodes.kit import Json

_TIMES_SHOWN = 5
# A clock that is less than this behind is waited for, so that no time fires twice.
_CLOCK_SKEW = timedelta(minutes=5)

log = logging.getLogger(__name__)


class Times(BaseModel):
    description: str
    timezone: str
    next_times: list[datetime]


class Schedule(Times):
    """`skipped` says why no run started at the last scheduled time.

    `problem` says why the live version would refuse the input at the next one.
    """

    id: str
    cron: str
    input: dict[str, Any]
    enabled: bool
    fingerprint: str
    last_run: str | None
    skipped: str | None
    problem: str | None
    health: Health


def times(cron: Cron) -> Times:
    upcoming = cron.upcoming(now(), _TIMES_SHOWN)
    return Times(description=cron.in_words, timezone=cron.timezone, next_times=upcoming)


def _fingerprint(row: ScheduleRow) -> str:
    settings = [row.cron, row.timezone, row.input, row.next_at is not None]
    return hashlib.sha256(json.dumps(settings).encode()).hexdigest()


def _view(session: Session, row: ScheduleRow, live: Document | None) -> Schedule:
    off: dict[str, Json] = {} if row.next_at else {"next_times": []}
    state = {
        "problem": live and input_refusal(live, row.input),
        "health": health_of(session, row.id),
        "fingerprint": _fingerprint(row),
    }
    return Schedule.model_validate(
        {**vars(row), **vars(times(Cron(row.cron, row.timezone))), **off, **state, "enabled": not off}
    )


def _lock(transaction: Transaction, workflow: str, id: str) -> ScheduleRow:
    row = transaction.exec(to_change(select(ScheduleRow).filter_by(id=id))).first()
    if row is None or row.workflow != workflow:
        raise not_found("schedule")
    return row


def _plan(row: ScheduleRow, moment: datetime) -> None:
    row.next_at = next(iter(Cron(row.cron, row.timezone).upcoming(moment, 1)), None)
    row.planned_at = moment


def skip_missed(transaction: Transaction, moment: datetime) -> None:
    """Skips past times after a restore, because the original server may have run them."""
    for row in transaction.exec(
        to_change(select(ScheduleRow).where(col(ScheduleRow.next_at) <= moment))
    ).all():
        _plan(row, moment)
        row.skipped = "The restored data was on hold."


class Schedules:
    def __init__(self, database: Database, versions: Versions, starter: RunStarter) -> None:
        self._database = database
        self._versions = versions
        self._starter = starter

    def of_workflow(self, workflow: str) -> list[Schedule]:
        query = select(ScheduleRow).filter_by(workflow=workflow).order_by(col(ScheduleRow.created_at))
        live = self._live_document(workflow)
        with self._database.read() as session:
            return [_view(session, row, live) for row in session.exec(query).all()]

    def save(
        self,
        workflow: str,
        id: str | None,
        cron: Cron,
        input: dict[str, Json],
        *,
        enabled: bool,
        seen: str | None = None,
    ) -> Schedule:
        """Updates a schedule, or creates one if `id` is None. `seen` is the fingerprint it must have."""
        if enabled:
            cron.require_steps_in_range()
            check_input(self._versions.find(workflow, "live")[0].document, input, new_thread=True)
        with self._database.write() as transaction:
            lock_workflow(transaction, workflow)
            blank = ScheduleRow(workflow=workflow, cron="", timezone="", input={})
            row = blank if id is None else _lock(transaction, workflow, id)
            if seen not in (None, _fingerprint(row)):
                message = "This schedule was changed somewhere else. Look at it again before you change it."
                raise Conflict("stale-schedule", message)
            # Keep the planned time if the cron is unchanged, so that a due run isn't skipped.
            is_planned = row.next_at and Cron(row.cron, row.timezone) == cron
            row.cron, row.timezone, row.input, row.skipped = cron.expression, cron.timezone, input, None
            if not enabled:
                row.next_at = row.planned_at = None
            elif not is_planned:
                _plan(row, now())
            transaction.add(row)
            if id:
                flag_modified(row, "input")  # SQLAlchemy sees no change from 1 to True.
        return self._database.fetch(_view, row, self._live_document(workflow))

    def _live_document(self, workflow: str) -> Document | None:
        live = self._database.fetch(require_workflow, workflow).live
        return None if live is None else self._versions.find(workflow, live)[0].document

    def delete(self, workflow: str, id: str) -> None:
        with self._database.write() as transaction:
            transaction.delete(_lock(transaction, workflow, id))

    def start_due(self, moment: datetime) -> None:
        """Also plans a schedule again if the clock has been set back since it was planned."""
        is_due = col(ScheduleRow.next_at) <= moment
        found = select(ScheduleRow).where(is_due | (col(ScheduleRow.planned_at) > moment + _CLOCK_SKEW))
        with self._database.read() as session:
            rows = [] if held_since(session) else [(row.id, row.workflow) for row in session.exec(found)]
        for id, workflow in rows:
            try:
                with self._database.write() as transaction:
                    keep_workflow(transaction, workflow)
                    if row := transaction.exec(to_change(found.filter_by(id=id))).first():
                        was_due = row.next_at and row.next_at <= moment
                        _plan(row, moment)
                        if was_due:
                            row.skipped = self._start(transaction, row)
            except Exception:
                log.exception("The schedule %s can't start its run; it will be tried again", id)

    def _start(self, transaction: Transaction, row: ScheduleRow) -> str | None:
        """Starts the schedule's run. If it can't, returns the reason."""
        last = transaction.exec(select(RunRow.status).where(RunRow.id == row.last_run)).first()
        if last in UNFINISHED:
            return f"The run before it was still {last}."
        try:
            pinned, version = self._versions.find(row.workflow, "live")
            origin = Origin(trigger={"kind": "schedule", "id": row.id, "name": row.cron})
            request = RunRequest(row.workflow, row.input)
            check_request(request, origin, pinned)
            run = self._starter.admit(transaction, request, origin, pinned, version)
        except Refusal as refusal:
            return refusal.message
        row.last_run = run.id
        return None
