"""Starting a run: pin its document, check its input, store it and queue it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from sqlmodel import Session, col, func, select

from graphwright.accounts.emails import starter_of
from graphwright.errors import Conflict, TooManyRequests
from graphwright.files.references import hold
from graphwright.hashing import digest
from graphwright.runs import events, status
from graphwright.runs.event_types import RunQueued, RunStarted
from graphwright.runs.inputs import check_breakpoints, check_input, refuse_tool_messages
from graphwright.runs.pinning import PinnedDocument, PinnedDocuments
from graphwright.runs.receipts import Receipt
from graphwright.runs.tables import ACTIVE, SHARED, TEAM, UNFINISHED, RunRow
from graphwright.runs.threads import (
    ThreadId,
    checkpoint_for_next_run,
    in_line,
    inherit_files,
    keep_newest,
    lock_thread,
    thread_of,
)
from graphwright.storage.columns import new_id
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import lock, take_place
from graphwright.workflows.store import keep_workflow
from graphwright_nodes.kit import Json

MAX_IN_LINE = 100
_ACTIVE_BY_WORKFLOW = (
    select(RunRow.workflow, func.count())
    .where(col(RunRow.status).in_(ACTIVE), ~col(RunRow.in_line), ~col(RunRow.on_hold))
    .group_by(RunRow.workflow)
)

# From a workflow and a version, to that version's document and number. `publishing` supplies it.
FindVersion = Callable[[str, int | Literal["live"]], tuple[PinnedDocument, int]]


@dataclass(frozen=True)
class RunRequest:
    """Stored receipts hold a hash of these fields, so their names never change."""

    workflow: str
    input: dict[str, Json]
    # None is the draft.
    version: int | Literal["live"] | None = None
    thread: str | None = None
    # On a busy thread, wait in line. Otherwise the request is refused.
    queue: bool = False
    pause_before: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Origin:
    """Who starts a run: an account, or a trigger."""

    account: str | None = None
    # Its kind, id and name.
    trigger: dict[str, str] | None = None
    thread_owner: str = TEAM
    # Whether it may continue the threads whose owner is SHARED.
    shares_threads: bool = True
    # Called in the transaction that stores the run. It raises if the run must not start.
    authorize: Callable[[Transaction], None] | None = None


class RunStarter:
    def __init__(self, database: Database, documents: PinnedDocuments, max_runs: int) -> None:
        self._database, self._documents, self._max_runs = database, documents, max_runs

    def start(
        self,
        request: RunRequest,
        origin: Origin,
        receipt: Receipt | None = None,
        find_version: FindVersion | None = None,
    ) -> tuple[str, bool]:
        """Returns the run's id, and whether the run is new. Only a draft runs without `find_version`."""
        # Checked first, so that a repeated request gets its run even if no version is live any more.
        if receipt and (earlier := self._database.fetch(receipt.earlier_run)):
            return earlier, False
        if request.version is None:
            pinned, version = self._documents.draft(request.workflow), None
        else:
            assert find_version
            pinned, version = find_version(request.workflow, request.version)
        check_request(request, origin, pinned)
        with self._database.write() as transaction:
            if receipt:
                lock(transaction, "receipt", receipt.key)
                if earlier := receipt.earlier_run(transaction):
                    return earlier, False
            run = self.admit(transaction, request, origin, pinned, version)
            if receipt:
                receipt.store(transaction, run.id)
        return run.id, True

    def admit(
        self,
        transaction: Transaction,
        request: RunRequest,
        origin: Origin,
        pinned: PinnedDocument,
        version: int | None,
    ) -> RunRow:
        """Call `check_request` first. Queues the run or puts it in line. If it refuses, nothing is stored."""
        workspace = keep_workflow(transaction, request.workflow)
        if origin.authorize:
            origin.authorize(transaction)
        earlier = _previous_run(transaction, request, origin)
        is_busy = earlier is not None and earlier.status in UNFINISHED
        follows = None
        if earlier and is_busy:
            _require_place_in_line(transaction, request, earlier)
        else:
            self.require_room(transaction, request.workflow)
            follows = (
                checkpoint_for_next_run(transaction, self._documents, earlier, pinned) if earlier else None
            )
        if request.thread is not None and not is_busy and follows is None:
            check_input(pinned.document, request.input, new_thread=True)
        run = new_run(
            pinned,
            workspace,
            request.workflow,
            request.thread,
            thread_owner=earlier.thread_owner if earlier else origin.thread_owner,
            input=request.input,
            version=version,
            pause_before=request.pause_before,
            starter=starter_of(transaction, origin.account) if origin.account else None,
            started_by=[origin.account] if origin.account else [],
            trigger=origin.trigger and {**origin.trigger, "outputs": pinned.outputs, "document": pinned.hash},
            trigger_id=origin.trigger and origin.trigger["id"],
            follows=follows,
            in_line=is_busy,
        )
        hold(transaction, run.id, request.input)
        add_run(transaction, pinned, run)
        if earlier:
            inherit_files(transaction, earlier, run)
        if is_busy:
            events.log(transaction, run, RunQueued())
        else:
            status.enqueue(transaction, run, RunStarted())
        return run

    def require_room(self, transaction: Transaction, workflow: str) -> None:
        """Refuses a new run if too many are queued or running. Runs that wait don't count."""
        # One workflow may use half of the limit, so that it can't block the others.
        share, total, own = math.ceil(self._max_runs / 2), 0, 0

        def free_places() -> int:
            nonlocal total, own
            counts = dict(transaction.connection().execute(_ACTIVE_BY_WORKFLOW).all())
            total, own = sum(counts.values()), counts.get(workflow, 0)
            return min(self._max_runs - total, share - own)

        if not take_place(transaction, "active runs", free_places):
            full = f"{self._max_runs:,} runs" if total >= self._max_runs else f"{own:,} runs of this workflow"
            message = f"{full} are queued or running. Try again shortly."
            raise TooManyRequests("queue-full", message, retry_after=5)


def check_request(request: RunRequest, origin: Origin, pinned: PinnedDocument) -> None:
    """All that needs no lock. A large input takes a while to check."""
    check_breakpoints(pinned.plan, request.pause_before)
    check_input(pinned.document, request.input, new_thread=request.thread is None)
    if origin.thread_owner != TEAM:
        refuse_tool_messages(pinned.document, request.input)


def new_run(
    pinned: PinnedDocument, workspace: str, workflow: str, thread: str | None, **columns: Json
) -> RunRow:
    thread = new_id() if thread is None else thread
    return RunRow(
        workspace=workspace,
        workflow=workflow,
        workflow_name=pinned.document.name,
        document=pinned.hash,
        thread=thread,
        thread_key=digest(thread),
        **columns,
    )


def add_run(transaction: Transaction, pinned: PinnedDocument, run: RunRow) -> None:
    pinned.store_for(transaction, run)
    transaction.add(run)


def _previous_run(transaction: Transaction, request: RunRequest, origin: Origin) -> RunRow | None:
    """Locks the request's thread, and returns its newest run."""
    if request.thread is None:
        return None
    owners = [origin.thread_owner, *([SHARED] if origin.shares_threads else [])]
    threads = [ThreadId(request.workflow, owner, request.thread) for owner in owners]
    lock_thread(transaction, threads[0])
    return next(filter(None, (keep_newest(transaction, thread) for thread in threads)), None)


def _require_place_in_line(session: Session, request: RunRequest, busy: RunRow) -> None:
    if not request.queue:
        message = f"This thread has a run that is {busy.status}. Answer it, cancel it, or wait."
        raise Conflict("thread-busy", message, run=busy.id)
    if in_line(session, thread_of(busy), MAX_IN_LINE):
        raise TooManyRequests("queue-full", f"{MAX_IN_LINE} runs are already waiting on this thread.")
