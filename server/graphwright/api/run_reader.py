"""Reads runs for the sender of a request. A builder gets everything, and anybody else gets less."""

from collections.abc import Iterator
from dataclasses import dataclass

from graphwright.api.access import person
from graphwright.api.permissions import caller
from graphwright.api.shapes import database, use
from graphwright.runs.events import Event
from graphwright.runs.lifecycle import Runs
from graphwright.runs.tables import ACTIVE, RunRow
from graphwright.runs.views import Run
from graphwright.storage.database import Database
from graphwright.triggers.caller_view import CallerView
from graphwright.triggers.credentials import Caller, is_revoked, revoked


@dataclass(frozen=True)
class RunReader:
    """Needs no request context, so an event stream can use it after the route has returned."""

    database: Database
    runs: Runs
    caller_view: CallerView
    caller: Caller | None
    sees_all: bool

    def run(self, id: str, wait: float = 0, *, while_in: tuple[str, ...] = ACTIVE) -> Run:
        run = self.runs.get(id, wait, while_in=while_in)
        if self.caller and is_revoked(self.database, self.caller):
            raise revoked(self.caller)
        return run if self.sees_all else self.caller_view.run_view(run)

    def events(self, run: RunRow, events: list[Event]) -> list[Event]:
        return events if self.sees_all else self.caller_view.events_view(run, events)

    def follow(self, id: str, after: int) -> Iterator[tuple[RunRow, list[Event]]]:
        """The run's unfiltered events, a page at a time. It stops early if the caller is revoked."""
        for page in self.runs.follow(id, after):
            if self.caller and is_revoked(self.database, self.caller):
                return
            yield page


def run_reader() -> RunReader:
    return RunReader(database(), use(Runs), use(CallerView), caller(), caller() is None and person().builds)
