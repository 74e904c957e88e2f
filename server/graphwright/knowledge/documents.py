"""A knowledge base's documents. A change only queues an edition, which `ingestion.py` indexes."""

import time
import unicodedata
from collections import defaultdict
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field
from sqlmodel import Session, col, select

from graphwright.errors import BadInput, Conflict, bad_input, not_found
from graphwright.knowledge import jobs
from graphwright.knowledge.search import find_base
from graphwright.knowledge.tables import (
    DISCARDED,
    PENDING,
    READY,
    TOPIC,
    BaseRow,
    ChunkRow,
    EditionRow,
    UploadRow,
)
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import to_change
from graphwright_nodes.support.documents.formats import format_of
from graphwright_nodes.support.documents.results import Unreadable


class KnowledgeDocument(BaseModel):
    """Describes the newest upload. Until that is ready, searches use the previous upload."""

    id: str
    name: str
    size: int
    status: Literal["queued", "reading", "indexing", "embedding", "ready", "failed"]
    progress: float = Field(description="How much of the current stage is done, from 0 to 1.")
    error: str | None
    warning: str | None
    needs_encoding: bool = Field(description="Whether it failed because its encoding must be named.")
    encoding: str | None = Field(description="The encoding that was named for it.")
    chunks: int = Field(description="How many of its chunks can be searched now.")
    updated_at: datetime


class Chunk(BaseModel):
    position: int
    page: int | None
    headings: list[str]
    text: str


def require_base(session: Session, name: str) -> BaseRow:
    if (base := find_base(session, name)) is None:
        raise not_found("knowledge base")
    return base


def lock_base(transaction: Transaction, id: str) -> BaseRow | None:
    """Every change to a base or to its editions begins with this."""
    return transaction.exec(to_change(select(BaseRow).filter_by(id=id))).first()


def lock_named_base(transaction: Transaction, name: str) -> BaseRow:
    if (base := lock_base(transaction, require_base(transaction, name).id)) is None:
        raise not_found("knowledge base")
    return base


def editions_of(session: Session, base: str, document: str | None = None) -> dict[str, list[EditionRow]]:
    """Each document's one or two editions, the older first."""
    query = select(EditionRow).where(EditionRow.base == base, EditionRow.stage != DISCARDED)
    if document is not None:
        query = query.where(EditionRow.document == document)
    found = defaultdict(list)
    for edition in session.exec(query.order_by(col(EditionRow.number))):
        found[edition.document].append(edition)
    return found


def listed(database: Database, base: str) -> list[KnowledgeDocument]:
    with database.read() as session:
        found = editions_of(session, require_base(session, base).id)
    return sorted(map(_view, found.values()), key=lambda document: document.name.casefold())


def wait_until_indexed(database: Database, base: str, id: str, seconds: float) -> KnowledgeDocument:
    """Waits up to `seconds` for the document to be ready or to fail, and returns it."""
    deadline = time.monotonic() + seconds
    with database.changes.listen(TOPIC) as changed:
        while True:
            with database.read() as session:
                document = _view(_require(session, require_base(session, base), id))
            is_over = document.status not in PENDING or database.changes.is_closed
            if is_over or not changed.wait(deadline - time.monotonic()):
                return document
            changed.clear()


def chunks(database: Database, base: str, id: str, start: int, limit: int) -> list[Chunk]:
    with database.read() as session:
        edition = _require(session, require_base(session, base), id)[0]
        if edition.stage != READY:
            return []
        query = select(ChunkRow).where(ChunkRow.edition == edition.number, ChunkRow.position >= start)
        rows = session.exec(query.order_by(col(ChunkRow.position)).limit(limit))
        return [Chunk.model_validate(row, from_attributes=True) for row in rows]


def newest_file(database: Database, base: str, id: str) -> bytes:
    with database.read() as session:
        edition = _require(session, require_base(session, base), id)[-1]
        if (stored := session.get(UploadRow, edition.upload)) is None:
            raise not_found("document")
        return stored.body


def upload(
    database: Database,
    base_name: str,
    name: str,
    body: bytes,
    replaces: str | None = None,
    encoding: str | None = None,
) -> str:
    """Queues a file for indexing, and returns the document's id."""
    name = _file_name(name)
    if not body:
        raise bad_input("This file is empty.")
    with database.write() as transaction:
        base = lock_named_base(transaction, base_name)
        old = _require(transaction, base, replaces) if replaces else []
        for id, editions in editions_of(transaction, base.id).items():
            if id != replaces and editions[-1].name == name:
                if replaces or not editions[0].error:
                    message = f"There is a document `{name}` already. Replace it, or rename the file."
                    raise Conflict("name-taken", message, document=id)
                old = editions  # The old file was never readable, so nothing is lost.
        stored = UploadRow(body=body)
        transaction.add(stored)
        edition = EditionRow(base=base.id, name=name, upload=stored.id, size=len(body), encoding=encoding)
        return _queue(transaction, base, old, edition)


def retry(database: Database, base_name: str, id: str, encoding: str | None = None) -> None:
    """A failed document goes on from its last stage. One that is ready or gets an encoding starts again."""
    with database.write() as transaction:
        base = lock_named_base(transaction, base_name)
        editions = _require(transaction, base, id)
        if encoding or editions[-1].stage == READY:
            _queue_copy(transaction, base, editions, editions[-1], encoding)
        elif editions[-1].error:
            editions[-1].error, editions[-1].needs_encoding = None, False
            jobs.queue(transaction, editions[-1])


def reindex(transaction: Transaction, base: BaseRow) -> None:
    for editions in editions_of(transaction, base.id).values():
        is_unreadable = editions[-1].error and editions[-1].stage == "reading"
        _queue_copy(transaction, base, editions, editions[0 if is_unreadable else -1])


def delete(database: Database, base: str, id: str, *, only_pending: bool = False) -> None:
    with database.write() as transaction:
        for edition in _require(transaction, lock_named_base(transaction, base), id):
            if edition.stage != READY or not only_pending:
                jobs.discard(transaction, edition)


def _queue_copy(
    transaction: Transaction,
    base: BaseRow,
    old: list[EditionRow],
    like: EditionRow,
    encoding: str | None = None,
) -> None:
    file = like.model_dump(include={"base", "name", "upload", "size"})
    _queue(transaction, base, old, EditionRow(**file, encoding=encoding or like.encoding))


def _queue(transaction: Transaction, base: BaseRow, old: list[EditionRow], edition: EditionRow) -> str:
    edition.embeddings = base.embeddings
    for earlier in old:
        edition.document = earlier.document
        if earlier.stage != READY:
            jobs.discard(transaction, earlier)
    jobs.queue(transaction, edition)
    return edition.document


def _file_name(given: str) -> str:
    name = unicodedata.normalize("NFC", given).replace("\\", "/").rpartition("/")[2].strip()
    try:
        format_of(name)
    except Unreadable as error:
        raise BadInput("unsupported-file", str(error)) from None
    return name


def _require(session: Session, base: BaseRow, id: str) -> list[EditionRow]:
    if not (id.isalnum() and (editions := editions_of(session, base.id, id).get(id))):
        raise not_found("document")
    return editions


def _view(editions: list[EditionRow]) -> KnowledgeDocument:
    oldest, newest = editions[0], editions[-1]
    return KnowledgeDocument.model_validate(
        {
            **newest.model_dump(include={"name", "size", "error", "warning", "needs_encoding", "encoding"}),
            "id": newest.document,
            "status": "failed" if newest.error else newest.stage,
            "progress": newest.done / (newest.chunks or 1),
            "chunks": oldest.chunks if oldest.stage == READY else 0,
            "updated_at": newest.created_at,
        }
    )
