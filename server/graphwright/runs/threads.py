"""The runs of a thread go one at a time. One that is `held` hasn't had its turn, and has no state."""

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from graphwright.compiler.keys import digest
from graphwright.storage.tables import RunRow

_ON_THREAD = select(RunRow).where(
    RunRow.thread_key == bindparam("key"), RunRow.workflow == bindparam("workflow")
)
_FIRST = _ON_THREAD.order_by(col(RunRow.number)).limit(1)
_NEWEST = _ON_THREAD.where(~col(RunRow.held)).order_by(col(RunRow.number).desc()).limit(1)
_IN_LINE = _FIRST.where(col(RunRow.held), RunRow.status == "queued").offset(bindparam("ahead"))


def _thread(workflow: str, thread: str) -> dict[str, str]:
    return {"workflow": workflow, "key": digest(thread)}


def first_on_thread(session: Session, workflow: str, thread: str) -> RunRow | None:
    return session.exec(_FIRST, params=_thread(workflow, thread)).first()


def newest_on_thread(session: Session, workflow: str, thread: str) -> RunRow | None:
    """The run whose turn it is, or was last."""
    return session.exec(_NEWEST, params=_thread(workflow, thread)).first()


def in_line(session: Session, workflow: str, thread: str, place: int = 1) -> RunRow | None:
    """The run at this place among those that wait their turn."""
    return session.exec(_IN_LINE, params={**_thread(workflow, thread), "ahead": place - 1}).first()
