"""A run's changes of status, each within its caller's transaction, which has locked the run."""

import logging
from collections.abc import Iterable
from functools import partial
from typing import Literal

from sqlalchemy import bindparam
from sqlmodel import col, delete, select

from graphwright.hooks import Job
from graphwright.runs import events
from graphwright.runs.approval_records import update_record
from graphwright.runs.event_types import (
    ApprovalClosed,
    RunCancelled,
    RunFailed,
    RunPaused,
    RunResumed,
    RunStarted,
    RunSucceeded,
    RunWaiting,
)
from graphwright.runs.pinning import PinnedDocuments
from graphwright.runs.tables import MemoRow, PauseRow, RunRow, SignalRow
from graphwright.runs.threads import (
    checkpoint_for_next_run,
    inherit_files,
    lock_next_in_line,
    lock_thread,
    thread_of,
)
from graphwright.runs.views import open_pauses
from graphwright.runtime import keys, ledger
from graphwright.runtime.events import EventData
from graphwright.storage.columns import now
from graphwright.storage.database import Transaction

_CLEANUP = [
    delete(MemoRow).where(col(MemoRow.run) == bindparam("run"), ~col(MemoRow.step).startswith(ledger.PREFIX)),
    delete(SignalRow).where(col(SignalRow.run) == bindparam("run")),
]
_BREAKPOINTS = select(PauseRow.key).where(
    PauseRow.run == bindparam("run"), PauseRow.status == "pending", PauseRow.kind == "breakpoint"
)

log = logging.getLogger(__name__)


def enqueue(transaction: Transaction, run: RunRow, event: RunStarted | RunResumed) -> None:
    run.generation += 1
    run.error = run.finished_at = None
    _change(transaction, run, "queued", event)
    transaction.add_job(Job("advance", (run.id, run.generation)))


def wake(transaction: Transaction, run: RunRow, pause: PauseRow) -> None:
    """Lets the run go on after its pause has ended. A running run also checks `unseen` before it waits."""
    pause.unseen = True
    if run.status in ("waiting", "paused"):
        enqueue(transaction, run, RunResumed())
    elif run.status == "running":
        transaction.changed.add(events.answers_topic(run.id))


def suspend(transaction: Transaction, run: RunRow, left: set[str]) -> None:
    """Closes each approval that the run has `left`, as when an edit has started its subgraph anew."""
    held_steps = tuple(map(keys.held_by, transaction.exec(_BREAKPOINTS, params={"run": run.id})))
    if left := {key for key in left if not key.startswith(held_steps)}:
        approvals = [p for p in open_pauses(transaction, run.id) if p.kind == "approval" and p.key in left]
        close_pauses(transaction, run, approvals, "closed")
    if held_steps:
        _change(transaction, run, "paused", RunPaused())
    else:
        _change(transaction, run, "waiting", RunWaiting())


def finish(
    transaction: Transaction,
    documents: PinnedDocuments,
    run: RunRow,
    ending: RunSucceeded | RunFailed | RunCancelled,
) -> None:
    """Ends the run, and starts the next one that is in line on its thread."""
    close_pauses(transaction, run, open_pauses(transaction, run.id), "closed")
    if isinstance(ending, RunSucceeded):  # Any other run can be resumed, and needs these.
        transaction.flush()
        for statement in _CLEANUP:
            transaction.connection().execute(statement, {"run": run.id})
    run.error = ending.error if isinstance(ending, RunFailed) else None
    run.finished_at, run.on_hold = now(), False
    _change(transaction, run, ending.type.removeprefix("run."), ending)
    if run.in_line:
        return
    lock_thread(transaction, thread_of(run))
    if successor := lock_next_in_line(transaction, thread_of(run)):
        following = documents.get(successor.document)
        successor.in_line = False
        successor.follows = checkpoint_for_next_run(transaction, documents, run, following)
        inherit_files(transaction, run, successor)
        enqueue(transaction, successor, RunStarted())


def close_pauses(
    transaction: Transaction, run: RunRow, pauses: Iterable[PauseRow], status: Literal["closed", "expired"]
) -> None:
    closed = []
    for pause in pauses:
        pause.status = status
        if pause.kind == "approval":
            update_record(transaction, run, pause)
            closed.append(events.of_pause(pause, ApprovalClosed(pause.id, status)))
    events.append(transaction, run, closed)


def _change(transaction: Transaction, run: RunRow, status: str, event: EventData) -> None:
    # Without the lease, a worker that still executes the run can store nothing more.
    run.status, run.lease = status, None
    if status != "queued":
        run.crashes = 0
    events.log(transaction, run, event)
    transaction.changed.add(events.status_topic(run.id))
    facts = {"run": run.id, "workflow": run.workflow, "code": run.error and run.error["code"]}
    transaction.after_commit(partial(log.info, event.type, extra=facts))
