"""Which runs a request to erase means."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from graphwright.errors import Conflict, not_found
from graphwright.hashing import digest
from graphwright.runs.tables import UNFINISHED, RunRow
from graphwright.runs.threads import ThreadId, thread_of
from graphwright.runs.views import WITHOUT_INPUT, require_brief_run

RUNS = select(RunRow).options(WITHOUT_INPUT).order_by(col(RunRow.number))


def on_thread(thread: ThreadId) -> SelectOfScalar[RunRow]:
    return RUNS.filter_by(workflow=thread.workflow, thread_owner=thread.owner, thread_key=digest(thread.name))


class Selection(NamedTuple):
    thread: ThreadId
    # None for all of the thread's runs.
    run: str | None = None

    @property
    def query(self) -> SelectOfScalar[RunRow]:
        return RUNS.filter_by(id=self.run) if self.run else on_thread(self.thread)

    def require_ended(self, runs: Sequence[RunRow]) -> None:
        if not runs:
            raise not_found("run" if self.run else "thread")
        if busy := next((run for run in runs if run.status in UNFINISHED), None):
            subject = "This run is" if self.run else "This thread has a run that is"
            message = f"{subject} {busy.status}. Cancel it or let it end, and then erase it."
            raise Conflict("not-ended", message, run=busy.id)


def by_run(session: Session, id: str, *, whole_thread: bool) -> Selection:
    return Selection(thread_of(require_brief_run(session, id)), None if whole_thread else id)


def by_thread_name(session: Session, workflow: str, name: str, owner: str | None) -> Selection:
    """Two owners' threads of one name may be about different people, so it doesn't guess."""
    if owner is None:
        query = select(RunRow.thread_owner).filter_by(workflow=workflow, thread_key=digest(name))
        if not (owners := sorted(session.exec(query.distinct()))):
            raise not_found("thread")
        if len(owners) > 1:
            message = f"{len(owners)} owners have a thread with this name. Choose one with `thread_owner`."
            raise Conflict("ambiguous-thread", message, thread_owners=owners)
        owner = owners[0]
    return Selection(ThreadId(workflow, owner, name))
