"""The runs of a thread go one at a time. One that is `held` hasn't had its turn, and has no state."""

from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from graphwright.compiler.keys import digest
from graphwright.storage.tables import RunRow


def _on_thread(workflow: str, thread: str) -> SelectOfScalar[RunRow]:
    return select(RunRow).where(RunRow.thread_key == digest(thread), RunRow.workflow == workflow)


def first_on_thread(session: Session, workflow: str, thread: str) -> RunRow | None:
    return session.exec(_on_thread(workflow, thread).order_by(col(RunRow.number)).limit(1)).first()


def newest_on_thread(session: Session, workflow: str, thread: str) -> RunRow | None:
    """The run whose turn it is, or was last."""
    query = _on_thread(workflow, thread).where(~col(RunRow.held))
    return session.exec(query.order_by(col(RunRow.number).desc()).limit(1)).first()


def in_line(session: Session, workflow: str, thread: str, place: int = 1) -> RunRow | None:
    """The run at this place among those that wait their turn."""
    query = _on_thread(workflow, thread).where(col(RunRow.held), RunRow.status == "queued")
    return session.exec(query.order_by(col(RunRow.number)).offset(place - 1).limit(1)).first()
