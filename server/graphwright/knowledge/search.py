"""Searching a knowledge base."""

import asyncio
import textwrap
import threading
from typing import TYPE_CHECKING, NamedTuple

from pydantic import BaseModel, Field
from sqlmodel import Session, col, func, select

from graphwright.errors import BadInput
from graphwright.knowledge.embedding import Embedder, Embeddings, Vector
from graphwright.knowledge.postgres_words import Searched
from graphwright.knowledge.tables import READY, BaseName, BaseRow, ChunkRow, EditionRow
from graphwright.knowledge.upgrading import stored_chunks, upgrade_index
from graphwright.knowledge.word_index import ChunkKey, WordIndex
from graphwright.storage.database import Database
from graphwright_nodes.kit import Budget, Json, NodeError
from graphwright_nodes.support.ranking import require_searchable

if TYPE_CHECKING:
    from graphwright.knowledge.vector_search import VectorSearch

# Embedding models take only so much. A longer query is embedded in parts, each about as long as a chunk.
_QUERY_PART_BYTES = 1000
# How many chunks we take from keyword search, and how many from vector search.
_CANDIDATES = 50


class Passage(BaseModel):
    number: int = Field(description="What a model cites it by. In a run, it goes on through all searches.")
    text: str
    source: str = Field(description="The file's name.")
    headings: list[str] = Field(description="The title and the headings above it, outermost first.")
    document: str = Field(description="The document's id.")
    page: int | None = Field(description="For a PDF.")
    score: float = Field(description="From 0 to 1. It compares the passages of one search only.")


class Contents(NamedTuple):
    """What a search's result depends on. Base ids and edition numbers are never reused."""

    base: str
    editions: list[int]
    model: str | None
    connection: str | None


def find_base(session: Session, name: BaseName) -> BaseRow | None:
    query = select(BaseRow).filter_by(workspace=name.workspace, name=name.name)
    return session.exec(query).first() if name.name.isprintable() else None


class Search:
    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database, self.embedder = database, embedder
        self._by_meaning: VectorSearch | None = None
        self._starting = threading.Lock()

    async def search(self, base: BaseName, query: str, limit: int, budget: Budget | None) -> list[Json]:
        """The best passages, as `Passage` describes them. Raises `NodeError`."""
        require_searchable(query)
        embeddings = (await asyncio.to_thread(_upgraded, self._database, base)).embeddings
        vectors = []
        if embeddings and (parts := _parts(query.strip())):
            choice = Embeddings.model_validate(embeddings)
            vectors = await self.embedder.embed(base.workspace, choice, parts, as_query=True, budget=budget)
        found = await asyncio.to_thread(self.rank, base, query, limit, embeddings, vectors)
        return [passage.model_dump() for passage in found]

    def rank(
        self, name: BaseName, query: str, limit: int, embeddings: Json, vectors: list[Vector]
    ) -> list[Passage]:
        """Ranks the passages. The query's `vectors` were made by the model in `embeddings`."""
        from graphwright_nodes.support.terms import query_terms

        candidates = max(limit, _CANDIDATES)
        if vectors and self._database.postgres:
            self._vector_search().prepare(self._database.fetch(_embedded, name, embeddings), len(vectors[0]))
        with self._database.read() as session:
            base = _require(session, name)
            in_base, is_ready = EditionRow.base == base.id, col(EditionRow.stage) == READY
            hidden = session.exec(select(EditionRow.number).where(in_base, ~is_ready)).all()
            totals = select(func.sum(EditionRow.chunks), func.sum(EditionRow.terms)).where(in_base, is_ready)
            among = Searched(hidden, *(total or 0 for total in session.exec(totals).one()))
            by_words = WordIndex(session, base.id).best(query_terms(query), among, candidates)
            top = max(by_words.values(), default=1)
            scores = {key: score / top for key, score in by_words.items()}
            if vectors and (embedded := _embedded(session, name, embeddings)):
                near = self._vector_search().scores(session, base.id, embedded, vectors, candidates, scores)
                scores = {key: (scores.get(key, 0) + near.get(key, 0)) / 2 for key in {*scores, *near}}
            best = sorted(scores, key=lambda key: (-scores[key], key))[:limit]
            return [_passage(session, number, key, scores[key]) for number, key in enumerate(best, 1)]

    def contents(self, name: BaseName) -> Contents | None:
        with self._database.read() as session:
            if (base := find_base(session, name)) is None:
                return None
            ready = select(EditionRow.number).where(EditionRow.base == base.id, EditionRow.stage == READY)
            chosen = base.embeddings or {}
            return Contents(
                base.id, sorted(session.exec(ready)), chosen.get("model"), chosen.get("connection")
            )

    def forget(self, base: str) -> None:
        if self._by_meaning:
            self._by_meaning.forget(base)

    def _vector_search(self) -> "VectorSearch":
        """Made on first use, because NumPy is slow to load."""
        from graphwright.knowledge.vector_search import VectorSearch

        with self._starting:
            self._by_meaning = self._by_meaning or VectorSearch(self._database)
            return self._by_meaning


def _embedded(session: Session, name: BaseName, embeddings: Json) -> dict[int, int]:
    """The number of chunks in each ready edition that has vectors from this model.

    After a change of model, old editions are found only by keywords until they are replaced.
    """
    ready = select(EditionRow.number, EditionRow.chunks, EditionRow.embeddings).join(
        BaseRow, col(BaseRow.id) == EditionRow.base
    )
    is_named = (col(BaseRow.workspace) == name.workspace) & (col(BaseRow.name) == name.name)
    rows = session.exec(ready.where(is_named, EditionRow.stage == READY))
    return {number: chunks for number, chunks, used in rows if used == embeddings}


def _parts(query: str) -> list[str]:
    if len(query.encode(errors="replace")) <= _QUERY_PART_BYTES:
        return [query] if query else []
    return textwrap.wrap(query, _QUERY_PART_BYTES * len(query) // len(query.encode(errors="replace")))


def _upgraded(database: Database, name: BaseName) -> BaseRow:
    base = database.fetch(_require, name)
    upgrade_index(database, base.id)
    return base


def _require(session: Session, name: BaseName) -> BaseRow:
    if (base := find_base(session, name)) is None:
        message = f"There is no knowledge base `{name.name[:64]}`. Create it on the Knowledge page."
        error = NodeError("no-knowledge", message)
        error.about = {"knowledge": name.name}
        raise error
    return base


def _passage(session: Session, number: int, key: ChunkKey, score: float) -> Passage:
    chunk, edition = session.get_one(ChunkRow, key), session.get_one(EditionRow, key[0])
    return Passage(
        number=number,
        text=chunk.text,
        source=edition.name,
        headings=chunk.headings,
        document=edition.document,
        page=chunk.page,
        score=round(score, 4),
    )


def all_passages(database: Database, name: BaseName) -> list[Json]:
    """A whole knowledge base, for an export."""
    try:
        base = _upgraded(database, name)
    except NodeError as error:
        raise BadInput(error.code, error.message) from None
    with database.read() as session:
        ready = select(EditionRow).where(EditionRow.base == base.id, EditionRow.stage == READY)
        return [
            {
                "text": text,
                "source": edition.name,
                "headings": above,
                "document": edition.document,
                "page": page,
            }
            for edition in session.exec(ready.order_by(col(EditionRow.number))).all()
            for text, page, above in stored_chunks(session, edition.number)
        ]
