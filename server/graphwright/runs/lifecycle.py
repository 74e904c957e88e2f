"""Reading a run, waiting for it, following its events and cancelling it."""

import time
from collections.abc import Iterator

from graphwright.runs import events, listing, status
from graphwright.runs.event_types import RunCancelled
from graphwright.runs.locking import lock_run
from graphwright.runs.pinning import PinnedDocuments
from graphwright.runs.tables import ACTIVE, UNFINISHED, RunRow
from graphwright.runs.views import Run, require_brief_run, require_run, run_view
from graphwright.storage.database import Database

_IDLE_SECONDS = 15


class Runs:
    def __init__(self, database: Database, documents: PinnedDocuments) -> None:
        self._database, self._documents = database, documents

    def get(self, run_id: str, wait: float = 0, *, while_in: tuple[str, ...] = ACTIVE) -> Run:
        """Waits up to `wait` seconds for the run to leave the statuses `while_in`."""
        changes, deadline = self._database.changes, time.monotonic() + wait
        with changes.listen(events.status_topic(run_id)) as changed:
            while True:
                changed.clear()
                with self._database.read() as session:
                    run = require_run(session, run_id)
                    is_over = time.monotonic() >= deadline or changes.is_closed
                    if run.status not in while_in or run.on_hold or is_over:
                        return run_view(session, self._documents, run)
                changed.wait(deadline - time.monotonic())

    def follow(self, run_id: str, after: int) -> Iterator[tuple[RunRow, list[events.Event]]]:
        """Yields pages of events until the run ends. While the run is idle, it yields empty pages."""
        with self._database.changes.listen(run_id) as changed:
            while True:
                changed.clear()
                with self._database.read() as session:
                    run = require_brief_run(session, run_id)
                    page, has_more = listing.events_to_stream(session, run_id, after)
                yield run, page
                after = page[-1].seq if page else after
                if has_more:
                    continue
                if run.finished_at:
                    return
                changed.wait(_IDLE_SECONDS)

    def cancel(self, run_id: str) -> None:
        """Returns once work on the run has stopped. A run that has ended stays as it is."""
        with self._database.write() as transaction:
            run = lock_run(transaction, run_id)
            transaction.hooks.run_cancelled(transaction, run.id, run.generation, run.lease)
            if run.status in UNFINISHED:
                status.finish(transaction, self._documents, run, RunCancelled())
