"""Approvals, waits and breakpoints: opening them, and the ways that they end."""

from datetime import datetime, timedelta

from sqlmodel import col, select

from graphwright.accounts import emails
from graphwright.errors import Conflict
from graphwright.files.references import hold
from graphwright.hooks import Job
from graphwright.runs import events, status
from graphwright.runs.approval_records import update_record
from graphwright.runs.approval_view import approval_view
from graphwright.runs.deciders import kept_team
from graphwright.runs.event_types import ApprovalRequested, NodeWaiting, RunSignalled
from graphwright.runs.hold import require_run_released
from graphwright.runs.later_edits import reason_to_ask_again
from graphwright.runs.locking import lock_run, lock_run_of
from graphwright.runs.tables import UNFINISHED, PauseRow, RunRow, SignalRow
from graphwright.runs.views import open_pauses
from graphwright.runtime.events import NodePaused
from graphwright.runtime.host import Pause
from graphwright.storage.columns import now
from graphwright.storage.database import Database, Transaction
from graphwright_nodes.kit import Json
from graphwright_nodes.kit.people import MAX_REMINDERS


def open_pause(transaction: Transaction, run: RunRow, pause: Pause) -> None:
    row = PauseRow(
        run=run.id,
        workspace=run.workspace,
        key=pause.key,
        kind=pause.kind,
        node=pause.node,
        request=pause.request,
    )
    transaction.add(row)
    if pause.seconds is not None:
        row.expires_at = row.created_at + timedelta(seconds=pause.seconds)
        transaction.add_job(Job("expire", (row.id,)), pause.seconds)
    if pause.kind == "approval":
        names = (emails.name_for(transaction, each) for each in pause.request["assignees"])
        row.assignees, row.bar_starter = list(dict.fromkeys(names)), pause.request["bar_starter"]
        row.request = {**pause.request, "asked_again": reason_to_ask_again(transaction, run, row)}
        update_record(transaction, run, row)
        plan_reminder(row, row.created_at)
        team = kept_team(transaction, run.workspace)
        approval = approval_view(transaction, row, run, team).model_dump(mode="json")
        transaction.hooks.approval_needs_people(transaction, "requested", approval)
        drafts = [events.of_pause(row, ApprovalRequested(approval))]
    elif pause.kind == "wait":
        drafts = [events.of_pause(row, NodeWaiting(pause.request["event"], row.expires_at))]
        _take_early_signal(transaction, run, row)
    else:
        drafts = [events.draft(NodePaused.type, node, data) for node, data in pause.paused_nodes]
    events.append(transaction, run, drafts)


def plan_reminder(pause: PauseRow, since: datetime) -> None:
    seconds = pause.request.get("remind_every") if pause.reminders < MAX_REMINDERS else None
    pause.remind_at = since + timedelta(seconds=seconds) if seconds else None


def _take_early_signal(transaction: Transaction, run: RunRow, pause: PauseRow) -> None:
    query = select(SignalRow).where(SignalRow.run == pause.run, SignalRow.name == pause.request["event"])
    if signal := transaction.exec(query.order_by(col(SignalRow.number)).limit(1)).first():
        pause.status, pause.answer = "answered", signal.answer
        status.wake(transaction, run, pause)
        transaction.delete(signal)


def post_signal(database: Database, run_id: str, name: str, data: Json) -> None:
    """Wakes every node that waits for the event. If none waits, keeps it for the next one."""
    with database.write() as transaction:
        run = lock_run(transaction, run_id)
        if run.status not in UNFINISHED:
            raise Conflict("closed", f"The run has {run.status}, so it takes no more events.")
        require_run_released(run)
        hold(transaction, run_id, data)
        events.log(transaction, run, RunSignalled(name))
        waiting = [
            pause
            for pause in open_pauses(transaction, run_id)
            if pause.request.get("event") == name and not (pause.expires_at and pause.expires_at <= now())
        ]
        for pause in waiting:
            pause.status, pause.answer = "answered", {"data": data}
            status.wake(transaction, run, pause)
        if not waiting:
            transaction.add(SignalRow(run=run_id, name=name, answer={"data": data}))


def expire(database: Database, id: str) -> None:
    with database.write() as transaction:
        if (run := lock_run_of(transaction, id)) is None or run.on_hold:
            return
        due = select(PauseRow).filter_by(id=id, status="pending").where(col(PauseRow.expires_at) <= now())
        if pause := transaction.exec(due).first():
            status.close_pauses(transaction, run, [pause], "expired")
            status.wake(transaction, run, pause)
