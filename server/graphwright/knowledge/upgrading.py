"""Indexes again what an older Graphwright indexed. It asks no embedding service, so it costs nothing.

A search does this first, so it never sees half of an index. Each edition is one commit, which checks that
the work is still needed. So a crash loses little, and several processes may try at once.
"""

import threading

from sqlalchemy import bindparam
from sqlmodel import Session, col, select, update

from graphwright.documents import TextPart
from graphwright.knowledge.tables import INDEX_VERSION, READY, BaseRow, ChunkRow, EditionRow
from graphwright.knowledge.word_index import WordIndex, terms_of
from graphwright.storage.database import Database
from graphwright.storage.locks import to_change
from graphwright_nodes.support.documents.formats import format_of

# Editions at an earlier stage are indexed from their start anyway.
_OUTDATED = select(EditionRow).where(
    EditionRow.index_version < INDEX_VERSION, col(EditionRow.stage).in_(("embedding", READY))
)
_SET_HEADINGS = (
    update(ChunkRow)
    .where(col(ChunkRow.edition) == bindparam("number"), col(ChunkRow.position) == bindparam("at"))
    .values(headings=bindparam("titles"))
)
# PostgreSQL ends a writer that is silent for some seconds.
_CHUNKS_PER_STATEMENT = 200

_working = threading.Lock()


def upgrade_index(database: Database, base: str | None = None) -> None:
    """Returns once the base with this id, or every base, is up to date."""
    outdated = _OUTDATED if base is None else _OUTDATED.where(EditionRow.base == base)
    with database.read() as session:
        numbers = [edition.number for edition in session.exec(outdated)]
    for number in numbers:
        with _working:
            _upgrade(database, number)


def stored_chunks(session: Session, edition: int) -> list[TextPart]:
    query = select(ChunkRow.text, ChunkRow.page, ChunkRow.headings).where(ChunkRow.edition == edition)
    return [TextPart(*row) for row in session.exec(query.order_by(col(ChunkRow.position)))]


def _upgrade(database: Database, number: int) -> None:
    if_outdated = _OUTDATED.where(EditionRow.number == number)
    with database.read() as session:
        if (edition := session.exec(if_outdated).first()) is None:
            return
        chunks = stored_chunks(session, number)
    if edition.index_version == 0 and format_of(edition.name).marks_headings:
        from graphwright.documents.headings import above_chunks

        found = above_chunks([chunk.text for chunk in chunks])
        chunks = [chunk._replace(headings=titles) for chunk, titles in zip(chunks, found, strict=True)]
    terms = terms_of(edition.name, chunks)
    with database.write() as transaction:
        transaction.exec(to_change(select(BaseRow.id).filter_by(id=edition.base)))
        if (edition := transaction.exec(if_outdated).first()) is None:
            return
        index = WordIndex(transaction, edition.base)
        index.remove(number, 0)
        for start in range(0, len(chunks), _CHUNKS_PER_STATEMENT):
            batch = slice(start, start + _CHUNKS_PER_STATEMENT)
            rows = [
                {"number": number, "at": at, "titles": c.headings}
                for at, c in enumerate(chunks[batch], start)
            ]
            transaction.connection().execute(_SET_HEADINGS, rows)
            index.add(number, start, terms[batch])
        edition.terms, edition.index_version = sum(map(len, terms)), INDEX_VERSION
