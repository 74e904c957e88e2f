"""Runs whose worker died. One that keeps killing its worker is failed, and those beside it are spared."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from sqlmodel import col, func, select

from graphwright.runs import status
from graphwright.runs.event_types import RunFailed, RunResumed
from graphwright.runs.journal import Journal
from graphwright.runs.pinning import PinnedDocuments
from graphwright.runs.tables import ACTIVE, RunRow
from graphwright.runtime.host import HostError
from graphwright.storage.database import Transaction
from graphwright_nodes.kit import NodeError

MAX_CRASHES = 3
# On a busy server some run is at work whenever it is killed, so one needs more crashes to be blamed.
_BUSY_RUNS, _MAX_CRASHES_WHEN_BUSY = 10, 5
_ACTIVE_RUNS = select(func.count()).where(
    col(RunRow.status).in_(ACTIVE), ~col(RunRow.in_line), ~col(RunRow.on_hold)
)
# A trial that finishes no node gives way after this long, divided among the suspects that wait.
_TRIAL_SECONDS, _SHORTEST_TRIAL_SECONDS = 10, 1
_POLL_SECONDS = 0.02


def recover(transaction: Transaction, documents: PinnedDocuments, run: RunRow, *, has_crashed: bool) -> None:
    """Takes a running run from the worker that has its lease."""
    run.crashes += has_crashed
    if not (has_crashed and _is_to_blame(transaction, run)):
        status.enqueue(transaction, run, RunResumed(recovered=True))
        return
    message = (
        f"The process that executed this run died {run.crashes} times in a row, and no node finished in "
        "between. The run may need more memory than the process has. It is tried again only if you resume it."
    )
    status.finish(transaction, documents, run, RunFailed(NodeError("crashed", message).as_value()))


def _is_to_blame(transaction: Transaction, run: RunRow) -> bool:
    if run.crashes < MAX_CRASHES:
        return False
    return run.crashes >= _MAX_CRASHES_WHEN_BUSY or transaction.exec(_ACTIVE_RUNS).one() <= _BUSY_RUNS


def is_suspect(run: RunRow) -> bool:
    """Whether one more crash could fail it."""
    return run.crashes >= MAX_CRASHES - 1


def _pardon(transaction: Transaction, run: RunRow) -> None:
    run.crashes = min(run.crashes, MAX_CRASHES - 2)


class Trials:
    """A crash counts against all runs of the worker. Suspects go on one at a time, to show which did it."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._waiting = 0

    @asynccontextmanager
    async def trial(self, run: RunRow) -> AsyncIterator[Callable[[Journal], None]]:
        """Waits for its turn. Call what it yields with the run's journal, so that the turn can end early."""
        # One that was on trial at the last crash goes behind the others, in case that was chance.
        await asyncio.sleep(run.crashes - (MAX_CRASHES - 1))
        self._waiting += 1
        try:
            await self._turn.acquire()
        finally:
            self._waiting -= 1
        journal: asyncio.Future[Journal] = asyncio.Future()
        watching = asyncio.create_task(self._watch(journal))
        watching.add_done_callback(lambda _: self._turn.release())
        try:
            yield journal.set_result
        finally:
            watching.cancel()

    async def _watch(self, coming: asyncio.Future[Journal]) -> None:
        journal, began = await coming, time.monotonic()
        while not journal.has_finished_a_node:
            allowed = max(_SHORTEST_TRIAL_SECONDS, _TRIAL_SECONDS / (self._waiting or 1))
            if self._waiting and time.monotonic() - began > allowed:
                journal.act(_pardon)
                break
            await asyncio.sleep(_POLL_SECONDS)
        with suppress(HostError):
            await journal.flush()
