"""Starting a run, cancelling it, and waiting for it."""

import time

from sqlmodel import Session, col, select

from graphwright.compiler.keys import digest
from graphwright.runs import events, status
from graphwright.runs.advance import stop_work
from graphwright.runs.engine import Engine
from graphwright.runs.inputs import check_breakpoints, check_input
from graphwright.runs.pinning import Pinned
from graphwright.runs.refusal import Refusal
from graphwright.runs.views import Run, last_checkpoint, require_run, run_view
from graphwright.storage.database import Transaction
from graphwright.storage.tables import ACTIVE, UNFINISHED, RunRow, new_id
from graphwright_nodes.kit import Json


def newest_on_thread(session: Session, workflow: str, thread: str) -> RunRow | None:
    query = select(RunRow).where(RunRow.thread_key == digest(thread), RunRow.workflow == workflow)
    return session.exec(query.order_by(col(RunRow.number).desc()).limit(1)).first()


def add_run(
    transaction: Transaction, pinned: Pinned, workflow: str, thread: str | None, **rest: Json
) -> RunRow:
    pinned.store(transaction)
    thread = new_id() if thread is None else thread
    run = RunRow(
        workflow=workflow,
        workflow_name=pinned.document.name,
        document=pinned.hash,
        thread=thread,
        thread_key=digest(thread),
        **rest,
    )
    transaction.add(run)
    return run


def start(
    engine: Engine, workflow: str, input: dict[str, Json], thread: str | None, pause_before: list[str]
) -> str:
    pinned = engine.pins.current(workflow)
    check_breakpoints(pinned.plan, pause_before)
    with engine.database.write() as transaction:
        earlier = None if thread is None else newest_on_thread(transaction, workflow, thread)
        if earlier and earlier.status in UNFINISHED:
            message = f"This thread has a run that is {earlier.status}. Answer it, cancel it, or wait."
            raise Refusal(409, "thread-busy", message, run=earlier.id)
        follows = last_checkpoint(transaction, earlier) if earlier else None
        check_input(pinned.document, input, new_thread=follows is None)
        run = add_run(
            transaction, pinned, workflow, thread, input=input, follows=follows, pause_before=pause_before
        )
        status.enqueue(engine, transaction, run, "run.started")
    return run.id


def cancel(engine: Engine, run_id: str) -> None:
    """A run that has ended stays as it is."""
    with engine.database.write() as transaction:
        run = require_run(transaction, run_id)
        if run.status in UNFINISHED:
            status.finish(transaction, run, "cancelled")
    engine.call(stop_work(engine, run_id))


def settled(engine: Engine, run_id: str, seconds: float = 0) -> Run:
    """The run once it is neither queued nor running, or as it is after `seconds`."""
    deadline = time.monotonic() + seconds
    with engine.changes.listen(events.status_topic(run_id)) as changed:
        while True:
            changed.clear()
            with engine.database.read() as session:
                run = require_run(session, run_id)
                if run.status not in ACTIVE or time.monotonic() >= deadline:
                    return run_view(session, engine.pins, run)
            changed.wait(deadline - time.monotonic())
