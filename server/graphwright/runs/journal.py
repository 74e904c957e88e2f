"""Buffers a run's events and checkpoints, and commits them in order and in batches while its lease holds."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NoReturn

from sqlalchemy import Connection, bindparam, insert, text
from sqlalchemy.exc import DBAPIError, StatementError

from graphwright.runs import events
from graphwright.runs.tables import CallRow, CheckpointRow, RunRow
from graphwright.runs.views import require_run
from graphwright.runtime.events import NodeFinished
from graphwright.runtime.host import HostError
from graphwright.storage.batches import BatchWriter
from graphwright.storage.columns import JsonText
from graphwright.storage.database import Transaction
from graphwright_nodes.kit import Json

# Steps that call nothing outside are safe to repeat after a crash, so their writes can wait this long.
_BUFFER_SECONDS = 0.06
# After its first outside call, a run flushes on this shared tick, so that concurrent runs share one commit.
_TICK_SECONDS = 0.015

Action = Callable[[Transaction, RunRow], None]
_Draft = dict[str, Json]

# One statement checks the lease, locks the run and numbers its events.
_TAKE_SEQS = text("""
    UPDATE run SET last_seq = last_seq + :count, crashes = CASE WHEN :progress THEN 0 ELSE crashes END
    WHERE id = :run AND lease = :held RETURNING last_seq
""")
_ADD_CHECKPOINT = insert(CheckpointRow)
_ADD_CALLS = insert(CallRow)
_FORGET = text("DELETE FROM memo WHERE run = :run AND step = :step")
_REMEMBER = text("""
    INSERT INTO memo (run, step, key, value) VALUES (:run, :step, :key, :value)
    ON CONFLICT (run, step, key) DO UPDATE SET value = excluded.value
""").bindparams(bindparam("value", type_=JsonText))


class LostLease(HostError):
    """The run was cancelled, or given to another worker."""


class GivenUp(HostError):
    """The run must go on from what is stored."""


class Unstorable(HostError):
    """The run produced a value that isn't JSON. Trying again would only repeat its calls."""


def _as_host_error(error: Exception) -> HostError:
    if isinstance(error, StatementError) and not isinstance(error, DBAPIError):
        return Unstorable(str(error.orig))
    return error if isinstance(error, HostError) else HostError(str(error))


@dataclass
class _Checkpoint:
    row: dict[str, Json]


@dataclass
class _Batch:
    # Events, checkpoints and actions, in the order in which they must be stored.
    entries: list[_Draft | _Checkpoint | Action] = field(default_factory=list)
    memos: dict[str, dict[str, Json]] = field(default_factory=dict)
    forgotten: list[str] = field(default_factory=list)
    calls: list[dict[str, Json]] = field(default_factory=list)


def _up_to_an_action(entries: deque[_Draft | _Checkpoint | Action]) -> list[_Draft | _Checkpoint]:
    """Takes them from the front of `entries`."""
    taken = []
    while entries and isinstance(entry := entries[0], dict | _Checkpoint):
        taken.append(entry)
        entries.popleft()
    return taken


class Journal:
    def __init__(self, writer: BatchWriter, run: str, lease: str, stored_steps: set[str]) -> None:
        self._writer, self._run, self._lease = writer, run, lease
        self._stored_steps = stored_steps
        self._batch = _Batch()
        self._has_called_out = self.has_finished_a_node = False
        self._timer: asyncio.TimerHandle | None = None
        self._committing = asyncio.Lock()
        self._flushes: set[asyncio.Task[None]] = set()
        self._failure: HostError | None = None

    def event(self, type: str, node: str, data: dict[str, Json]) -> None:
        self.has_finished_a_node |= type == NodeFinished.type
        last = self._batch.entries[-1] if self._batch.entries else None
        continues = type in ("token", "reasoning") and not data["first"]
        if (
            continues
            and isinstance(last, dict)
            and (last["type"], last["data"].get("visit")) == (type, data["visit"])
        ):
            last["data"]["text"] += data["text"]
        else:
            self._open().entries.append(events.draft(type, node, data))

    def act(self, action: Action) -> None:
        self._open().entries.append(action)

    def checkpoint(self, row: dict[str, Json]) -> None:
        self._open().entries.append(_Checkpoint(row))

    def call(self, row: dict[str, Json]) -> None:
        if not self._has_called_out:
            self._has_called_out = True
            self._cancel_timer()
        self._open().calls.append(row)

    def memo(self, step: str, key: str, value: Json) -> None:
        self._open().memos.setdefault(step, {})[key] = value

    def forget(self, step: str) -> None:
        # If the step ends within one batch, its memos are never written.
        self._batch.memos.pop(step, None)
        if step in self._stored_steps:
            self._stored_steps.remove(step)
            self._open().forgotten.append(step)

    async def flush(self) -> None:
        """Returns once everything so far is on disk."""
        await asyncio.shield(self._start_flush())
        if self._failure:
            raise self._failure

    def give_up(self) -> NoReturn:
        """Stores nothing more, as after a crash."""
        self._failure = self._failure or GivenUp()
        raise self._failure

    async def keep_up(self) -> None:
        """Waits only if the disk has fallen behind, and raises if a commit has failed."""
        if len(self._flushes) > 1:
            # A flush of our own would look like a backlog to the next item, and so each would commit alone.
            await asyncio.wait(self._flushes)
        if self._failure:
            raise self._failure

    def _open(self) -> _Batch:
        if not self._timer:
            loop = asyncio.get_running_loop()
            delay = -loop.time() % _TICK_SECONDS if self._has_called_out else _BUFFER_SECONDS
            self._timer = loop.call_later(delay, self._start_flush)
        return self._batch

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _start_flush(self) -> asyncio.Task[None]:
        task = asyncio.create_task(self._commit())
        self._flushes.add(task)
        task.add_done_callback(self._flushes.discard)
        return task

    async def _commit(self) -> None:
        # One commit at a time. If one fails, a later one would leave a gap in the log.
        async with self._committing:
            self._cancel_timer()
            batch, self._batch = self._batch, _Batch()
            if self._failure or not (batch.entries or batch.memos or batch.forgotten or batch.calls):
                return
            self._stored_steps.update(batch.memos)
            try:
                await asyncio.wrap_future(self._writer.submit(partial(self._store, batch)))
            except Exception as error:
                self._failure = _as_host_error(error)

    def _store(self, batch: _Batch, transaction: Transaction) -> None:
        entries = deque(batch.entries)
        # This comes first, even with no entries, because it checks the lease and locks the run.
        self._append(transaction, _up_to_an_action(entries))
        self._store_memos(batch, transaction.connection())
        if batch.calls:
            transaction.connection().execute(_ADD_CALLS, batch.calls)
        while entries:
            if callable(action := entries[0]):
                entries.popleft()
                action(transaction, require_run(transaction, self._run))
                transaction.flush()
                transaction.expunge_all()  # `_append` updates the run's row without the ORM.
            else:
                self._append(transaction, _up_to_an_action(entries))

    def _append(self, transaction: Transaction, entries: list[_Draft | _Checkpoint]) -> None:
        """Every step comes through here, so it avoids the cost of the ORM."""
        connection, count = transaction.connection(), sum(isinstance(entry, dict) for entry in entries)
        transaction.flush()
        progress = any(isinstance(entry, dict) and entry["type"] == NodeFinished.type for entry in entries)
        change = {"run": self._run, "held": self._lease, "count": count, "progress": progress}
        last = connection.execute(_TAKE_SEQS, change).scalar()
        if last is None:
            raise LostLease
        drafts: list[_Draft] = []
        checkpoints: list[dict[str, Json]] = []
        for entry in entries:
            if isinstance(entry, dict):
                drafts.append(entry)
            else:
                checkpoints.append({**entry.row, "seq": last - count + len(drafts)})
        if checkpoints:
            connection.execute(_ADD_CHECKPOINT, checkpoints)
        events.insert_after(transaction, self._run, last - count, drafts)

    def _store_memos(self, batch: _Batch, connection: Connection) -> None:
        if batch.forgotten:
            connection.execute(_FORGET, [{"run": self._run, "step": step} for step in batch.forgotten])
        memos = [
            {"run": self._run, "step": step, "key": key, "value": value}
            for step, values in batch.memos.items()
            for key, value in values.items()
        ]
        if memos:
            connection.execute(_REMEMBER, memos)
