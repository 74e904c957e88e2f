"""Commits the writes of many runs together, off the event loop."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from graphwright.storage.database import Database, Transaction

T = TypeVar("T")
_Job = tuple[Callable[[Transaction], Any], Future[Any]]


class BatchWriter:
    """Jobs run in the order that they came. Those that queue up during one commit share the next."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._jobs: queue.SimpleQueue[_Job] = queue.SimpleQueue()
        threading.Thread(target=self._serve, name="batch-writer", daemon=True).start()

    def submit(self, job: Callable[[Transaction], T]) -> Future[T]:
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()  # Whoever waits may give up, but the write still happens.
        self._jobs.put((job, future))
        return future

    def _serve(self) -> None:
        while True:
            batch = [self._jobs.get()]
            while not self._jobs.empty():
                batch.append(self._jobs.get())
            self._commit(batch)

    def _commit(self, batch: list[_Job]) -> None:
        try:
            with self._database.write() as transaction:
                results = [job(transaction) for job, _ in batch]
        except Exception as error:
            if len(batch) == 1:
                batch[0][1].set_exception(error)
            else:  # One by one, so that only the job at fault fails.
                for job in batch:
                    self._commit([job])
            return
        for (_, future), result in zip(batch, results, strict=True):
            future.set_result(result)
