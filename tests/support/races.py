"""Two processes on one PostgreSQL database, whose writes overlap in a chosen order."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from sqlalchemy import event

from graphwright.errors import Refusal
from tests.support.parts import open_parts
from tests.support.server import eventually

_WAITING = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"


def outcome(action):
    """What the action returns, or the code of its refusal."""
    try:
        return action()
    except Refusal as refusal:
        return refusal.code


class Rivals:
    """Neither process dispatches, so a run stays queued until a test calls `execute`."""

    def __init__(self, folder, postgres, **options):
        self.url, self._postgres = postgres.database(), postgres
        self.one, self.two = (open_parts(folder, url=self.url, dispatch=False, **options) for _ in range(2))
        self.threads = ThreadPoolExecutor(8)

    def sql(self, statement):
        return self._postgres.sql(statement, self.url)

    def waiting(self):
        return len(self.sql(_WAITING))

    @contextmanager
    def frozen(self, action, skip=0):
        """Stops `action`, a write of process one, just before its commit. `skip` commits pass first."""
        arrived, go, passing = threading.Event(), threading.Event(), iter(range(skip))

        def stop(_):
            if next(passing, None) is None and not arrived.is_set():
                arrived.set()
                go.wait()

        event.listen(self.one.database.engine, "commit", stop)
        future = self.threads.submit(outcome, action)
        try:
            eventually(lambda: arrived.is_set() or future.done())
            assert arrived.is_set(), f"it ended without that commit: {future.result()}"
            yield future
        finally:
            go.set()
            future.exception()
            event.remove(self.one.database.engine, "commit", stop)

    def overlap(self, first, second, skip=0):
        """`second` goes as far as it can while `first` is about to commit. Gives both outcomes."""
        with self.frozen(first, skip) as held:
            other = self.threads.submit(outcome, second)
            eventually(lambda: other.done() or self.waiting())
        return held.result(), other.result()

    def close(self):
        self.threads.shutdown()
        for process in self.one, self.two:
            process.database.engine.dispose()
