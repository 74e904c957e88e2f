"""Which job an edition needs. One kind reads, indexes and deletes. The other waits for embedding services."""

from sqlmodel import Session, col, select

from graphwright.hooks import Job
from graphwright.knowledge.tables import DISCARDED, PENDING, TOPIC, EditionRow
from graphwright.storage.database import Transaction

UNFINISHED = select(EditionRow).where(
    (col(EditionRow.stage).in_(PENDING) & col(EditionRow.error).is_(None))
    | (col(EditionRow.stage) == DISCARDED)
)


def job_of(edition: EditionRow) -> Job:
    return Job("embed" if edition.stage == "embedding" else "index", (edition.number,))


def due_jobs(session: Session) -> list[Job]:
    return list(map(job_of, session.exec(UNFINISHED.order_by(col(EditionRow.number)))))


def queue(transaction: Transaction, edition: EditionRow) -> None:
    """Stores the edition, with a job for its stage."""
    transaction.add(edition)
    transaction.flush()
    transaction.add_job(job_of(edition))
    transaction.changed.add(TOPIC)


def discard(transaction: Transaction, edition: EditionRow) -> None:
    edition.stage = DISCARDED
    queue(transaction, edition)
