"""Gathers what a working run wants stored, and commits it in order and in groups, under the run's lease."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from sqlalchemy import insert
from sqlmodel import col, delete

from graphwright.compiler.host import HostError
from graphwright.runs import events
from graphwright.runs.engine import Engine
from graphwright.runs.views import require_run
from graphwright.storage.database import Transaction
from graphwright.storage.tables import CheckpointRow, MemoRow, RunRow
from graphwright_nodes.kit import Json

# How long an event may wait for others to share its commit.
_GATHER_SECONDS = 0.015

Action = Callable[[Transaction, RunRow], None]


class LostLease(HostError):
    """The run was cancelled, or given to another worker."""


@dataclass
class _Batch:
    # Events, as drafts, and whatever must keep its place among them.
    entries: list[dict[str, Json] | Action] = field(default_factory=list)
    memos: dict[str, dict[str, Json]] = field(default_factory=dict)
    forgotten: list[str] = field(default_factory=list)


class Journal:
    def __init__(self, engine: Engine, run: str, lease: str, stored_steps: set[str]) -> None:
        self._engine, self._run, self._lease = engine, run, lease
        self._stored_steps = stored_steps
        self._batch = _Batch()
        self._timer: asyncio.TimerHandle | None = None
        self._committing = asyncio.Lock()
        self._flushes: set[asyncio.Task[None]] = set()
        self._failure: HostError | None = None

    def event(self, type: str, node: str, data: dict[str, Json]) -> None:
        last = self._batch.entries[-1] if self._batch.entries else None
        goes_on = type == "token" and not data["first"] and isinstance(last, dict) and last["type"] == type
        if goes_on and isinstance(last, dict) and last["data"]["visit"] == data["visit"]:
            last["data"]["text"] += data["text"]
        else:
            self._open().entries.append(events.draft(type, node, data))

    def act(self, action: Action) -> None:
        self._open().entries.append(action)

    def checkpoint(self, row: dict[str, Json]) -> None:
        self.act(partial(_insert_checkpoint, row))

    def memo(self, step: str, key: str, value: Json) -> None:
        self._open().memos.setdefault(step, {})[key] = value

    def forget(self, step: str) -> None:
        # A quick step's memos never reach the disk.
        self._batch.memos.pop(step, None)
        if step in self._stored_steps:
            self._stored_steps.remove(step)
            self._open().forgotten.append(step)

    async def flush(self) -> None:
        """Returns once everything so far is on disk."""
        await asyncio.shield(self._start_flush())
        if self._failure:
            raise self._failure

    def _open(self) -> _Batch:
        self._timer = self._timer or asyncio.get_running_loop().call_later(_GATHER_SECONDS, self._start_flush)
        return self._batch

    def _start_flush(self) -> asyncio.Task[None]:
        task = asyncio.create_task(self._commit())
        self._flushes.add(task)
        task.add_done_callback(self._flushes.discard)
        return task

    async def _commit(self) -> None:
        # One at a time: if a commit fails, no later one may land and leave a hole.
        async with self._committing:
            if self._timer:
                self._timer.cancel()
            batch, self._batch, self._timer = self._batch, _Batch(), None
            if self._failure or not (batch.entries or batch.memos or batch.forgotten):
                return
            self._stored_steps.update(batch.memos)
            try:
                await asyncio.wrap_future(self._engine.writer.submit(partial(self._store, batch)))
            except Exception as error:
                self._failure = error if isinstance(error, HostError) else HostError(str(error))

    def _store(self, batch: _Batch, transaction: Transaction) -> None:
        run = require_run(transaction, self._run)
        if run.lease != self._lease:
            raise LostLease
        connection = transaction.connection()
        if batch.forgotten:
            connection.execute(
                delete(MemoRow).where(col(MemoRow.run) == run.id, col(MemoRow.step).in_(batch.forgotten))
            )
        memos = [
            {"run": run.id, "step": step, "key": key, "value": value}
            for step, values in batch.memos.items()
            for key, value in values.items()
        ]
        if memos:
            connection.execute(insert(MemoRow).prefix_with("OR REPLACE"), memos)
        drafts: list[dict[str, Json]] = []
        for entry in batch.entries:
            if isinstance(entry, dict):
                drafts.append(entry)
            else:
                events.append(transaction, run, drafts)
                drafts = []
                entry(transaction, run)
        events.append(transaction, run, drafts)


def _insert_checkpoint(row: dict[str, Json], transaction: Transaction, run: RunRow) -> None:
    transaction.connection().execute(insert(CheckpointRow), {**row, "seq": run.last_seq})
