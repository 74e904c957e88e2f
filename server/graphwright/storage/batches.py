"""Commits the writes of many runs together, off the event loop."""

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from sqlalchemy.exc import DBAPIError

from graphwright.storage.database import Database, Transaction

T = TypeVar("T")
_Write = tuple[Callable[[Transaction], Any], Future[Any]]

# How long writes wait in memory for an unreachable database, before they fail.
_OUTAGE_SECONDS = 60
# How long all writes of a batch wait for the lock that one of them needs.
_LOCK_SECONDS = 0.025
_LOCK_NOT_AVAILABLE = "55P03"


def _is_lock_timeout(error: Exception) -> bool:
    return isinstance(error, DBAPIError) and getattr(error.orig, "sqlstate", None) == _LOCK_NOT_AVAILABLE


class BatchWriter:
    """Writes that arrive during one commit share the next commit. A write may be called more than once.

    A write that has to wait for a lock moves to its own thread, and later writes pass it.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._writes: queue.SimpleQueue[_Write] = queue.SimpleQueue()
        threading.Thread(target=self._serve, name="batch-writer", daemon=True).start()

    def submit(self, write: Callable[[Transaction], T]) -> Future[T]:
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()  # Cancelling the wait must not cancel the write.
        self._writes.put((write, future))
        return future

    def _serve(self) -> None:
        while True:
            batch = [self._writes.get()]
            while not self._writes.empty():
                batch.append(self._writes.get())
            self._commit_through_outage(batch, _LOCK_SECONDS)

    def _commit_through_outage(self, batch: list[_Write], lock_seconds: float | None) -> None:
        deadline = time.monotonic() + _OUTAGE_SECONDS
        while batch := self._commit(batch, lock_seconds, may_wait=time.monotonic() < deadline):
            time.sleep(0.5)

    def _commit(self, batch: list[_Write], lock_seconds: float | None, *, may_wait: bool) -> list[_Write]:
        """Returns the writes that must wait for the database."""
        stage = "connecting"
        try:
            with self._database.write(lock_seconds=lock_seconds) as transaction:
                stage = "writing"
                results = [write(transaction) for write, _ in batch]
                transaction.flush()
                transaction.insert_deferred()
                if lock_seconds and transaction.is_postgres:  # A commit takes locks too, and must not fail.
                    transaction.connection().exec_driver_sql("SET LOCAL lock_timeout = DEFAULT")
                stage = "committing"
        except Exception as error:
            is_outage = isinstance(error, DBAPIError) and (
                stage == "connecting" or error.connection_invalidated
            )
            # A commit without a reply may have succeeded, so we never retry it.
            if stage != "committing" and is_outage and may_wait:
                return batch
            if stage == "writing" and not is_outage and len(batch) > 1:
                # Retry one by one, so that only the faulty write fails.
                for index, write in enumerate(batch):
                    if self._commit([write], lock_seconds, may_wait=may_wait):
                        return batch[index:]
                return []
            if lock_seconds and _is_lock_timeout(error):
                threading.Thread(target=self._commit_through_outage, args=(batch, None), daemon=True).start()
                return []
            for _, future in batch:
                future.set_exception(error)
            return []
        for (_, future), result in zip(batch, results, strict=True):
            future.set_result(result)
        return []
