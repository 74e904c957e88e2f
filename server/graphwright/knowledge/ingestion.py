"""Indexes queued editions. Each batch is committed, so the work continues after a restart."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import insert
from sqlalchemy.exc import OperationalError
from sqlmodel import col, delete, func, select, update

from graphwright.documents.child import split_in_child
from graphwright.event_loop import EventLoop
from graphwright.knowledge import jobs
from graphwright.knowledge.documents import editions_of, lock_base
from graphwright.knowledge.embedding import BATCH, Embedder, Embeddings, Vector
from graphwright.knowledge.tables import (
    DISCARDED,
    INDEX_VERSION,
    READER_VERSION,
    READY,
    TOPIC,
    BaseRow,
    ChunkRow,
    EditionRow,
    UploadRow,
)
from graphwright.knowledge.word_index import WordIndex, terms_of
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import lock
from graphwright_nodes.kit import NodeError
from graphwright_nodes.support.documents.results import Scanned, UnknownEncoding, Unreadable

# Commits are small, because runs must wait for each one.
_CHUNKS_PER_COMMIT = 200
_PARALLEL_REQUESTS = 4
_RETRY_SECONDS = (1, 4, 15)
_MAX_RETRY_SECONDS = 60

log = logging.getLogger(__name__)


class _Discarded(Exception):
    """During our work, the edition was deleted, replaced or taken by another worker."""


class Ingestion:
    def __init__(self, database: Database, embedder: Embedder, loop: EventLoop) -> None:
        self._database, self._embedder, self._loop = database, embedder, loop

    def index(self, number: int) -> None:
        self._finish(
            number,
            {**dict.fromkeys(("queued", "reading", "indexing"), self._index), DISCARDED: self._delete_batch},
        )

    def embed(self, number: int) -> None:
        self._finish(number, {"embedding": self._embed})

    def _finish(self, number: int, work_by_stage: dict[str, Callable[[EditionRow], None]]) -> None:
        due = jobs.UNFINISHED.filter_by(number=number).where(col(EditionRow.stage).in_(work_by_stage))
        with suppress(_Discarded):
            while edition := self._database.fetch(lambda session: session.exec(due).first()):
                self._attempt(work_by_stage[edition.stage], edition)

    def _attempt(self, work: Callable[[EditionRow], None], edition: EditionRow) -> None:
        needs_encoding = False
        try:
            work(edition)
            return
        except (Unreadable, NodeError) as error:
            message = str(error) + " Run text recognition (OCR) on it." * isinstance(error, Scanned)
            needs_encoding = isinstance(error, UnknownEncoding)
        except Exception as error:
            if isinstance(error, _Discarded | OperationalError) or edition.stage == DISCARDED:
                raise
            log.exception("A document couldn't be indexed")
            message = "Graphwright itself failed. The server's log has the details."
        with self._changing(edition) as (_, row):
            row.error, row.needs_encoding = message, needs_encoding

    @contextmanager
    def _changing(self, edition: EditionRow) -> Iterator[tuple[Transaction, EditionRow]]:
        with self._database.write() as transaction:
            lock_base(transaction, edition.base)
            row = transaction.get(EditionRow, edition.number)
            if row is None or (row.stage, row.done) != (edition.stage, edition.done):
                raise _Discarded
            yield transaction, row
            transaction.changed.add(TOPIC)
        edition.stage, edition.done = row.stage, row.done

    def _index(self, edition: EditionRow) -> None:
        with self._changing(edition) as (transaction, row):
            # After an upgrade the file may be split differently, so we don't keep earlier chunks.
            _remove_chunks(transaction, row, 0)
            row.stage, row.done, row.terms, row.index_version = "reading", 0, 0, INDEX_VERSION
            row.reader_version = READER_VERSION
            body = transaction.get_one(UploadRow, row.upload).body
        parts, warning = split_in_child(edition.name, body, edition.encoding)
        for start in range(0, len(parts), _CHUNKS_PER_COMMIT):
            batch = parts[start : start + _CHUNKS_PER_COMMIT]
            terms = terms_of(edition.name, batch)
            rows = [
                {"edition": edition.number, "position": position, **part._asdict()}
                for position, part in enumerate(batch, start)
            ]
            with self._changing(edition) as (transaction, row):
                transaction.connection().execute(insert(ChunkRow), rows)
                WordIndex(transaction, row.base).add(row.number, start, terms)
                row.terms += sum(map(len, terms))
                row.stage, row.warning = "indexing", warning
                row.chunks, row.done = len(parts), start + len(batch)
                if row.done == row.chunks and row.embeddings:
                    row.stage, row.done = "embedding", 0
                    jobs.queue(transaction, row)
                elif row.done == row.chunks:
                    _make_ready(transaction, row)

    def _embed(self, edition: EditionRow) -> None:
        from graphwright.knowledge.vectors import pack

        in_edition = col(ChunkRow.edition) == edition.number
        query = select(ChunkRow.headings, ChunkRow.text).where(in_edition, ChunkRow.position >= edition.done)
        query = query.order_by(col(ChunkRow.position)).limit(BATCH * _PARALLEL_REQUESTS)
        with self._database.read() as session:
            texts = [f"{' > '.join([edition.name, *above])}\n{text}" for above, text in session.exec(query)]
            base = session.get(BaseRow, edition.base)
        if base is None:
            raise _Discarded
        vectors = self._embed_with_retries(
            base.workspace, Embeddings.model_validate(edition.embeddings), texts
        )
        with self._changing(edition) as (transaction, row):
            for position, vector in enumerate(vectors, edition.done):
                chunk = update(ChunkRow).where(in_edition, col(ChunkRow.position) == position)
                transaction.connection().execute(chunk.values(vector=pack(vector)))
            row.done += len(vectors)
            if row.done == row.chunks:
                _make_ready(transaction, row)

    def _embed_with_retries(self, workspace: str, choice: Embeddings, texts: list[str]) -> list[Vector]:
        delays = list(_RETRY_SECONDS)
        while True:
            try:
                return self._loop.run(self._embedder.embed(workspace, choice, texts))
            except NodeError as error:
                if not (error.transient and delays):
                    raise
                delay, asked = delays.pop(0), error.retry_after
                time.sleep(delay if asked is None else min(max(asked, 0), _MAX_RETRY_SECONDS))

    def _delete_batch(self, edition: EditionRow) -> None:
        with self._database.write() as transaction:
            lock(transaction, "upload", edition.upload)  # The last edition that uses it deletes it.
            last = select(func.max(ChunkRow.position)).where(ChunkRow.edition == edition.number)
            start = max(0, (transaction.exec(last).one() or 0) - _CHUNKS_PER_COMMIT)
            _remove_chunks(transaction, edition, start)
            if start == 0:
                transaction.exec(delete(EditionRow).where(col(EditionRow.number) == edition.number))
                in_use = select(EditionRow).where(EditionRow.upload == edition.upload).exists()
                transaction.exec(delete(UploadRow).where(col(UploadRow.id) == edition.upload, ~in_use))


def _make_ready(transaction: Transaction, edition: EditionRow) -> None:
    """Searches go from the old edition to the new one in a single commit."""
    for other in editions_of(transaction, edition.base, edition.document)[edition.document]:
        if other.number != edition.number:
            jobs.discard(transaction, other)
    edition.stage = READY


def _remove_chunks(transaction: Transaction, edition: EditionRow, start: int) -> None:
    from_start = (col(ChunkRow.edition) == edition.number) & (col(ChunkRow.position) >= start)
    transaction.exec(delete(ChunkRow).where(from_start))
    if transaction.get(BaseRow, edition.base):
        WordIndex(transaction, edition.base).remove(edition.number, start)
