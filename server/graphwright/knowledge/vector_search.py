"""Search by meaning: in PostgreSQL for the editions that pgvector holds, and in memory for the others."""

import threading
from collections.abc import Collection, Mapping, Sequence

from sqlmodel import Session

from graphwright.knowledge.vectors import Vectors, cosines_of
from graphwright.knowledge.word_index import ChunkKey
from graphwright.storage.database import Database


class VectorSearch:
    """In its methods, `editions` says how many chunks each edition has."""

    def __init__(self, database: Database) -> None:
        self._postgres = None
        if database.postgres:
            from graphwright.knowledge.postgres_vectors import PostgresVectors

            self._postgres = PostgresVectors(database)
        self._matrices: dict[str, Vectors] = {}
        # A map's items search in parallel, and must not each load the vectors.
        self._loading = threading.Lock()

    def prepare(self, editions: Mapping[int, int], dimensions: int) -> None:
        """Call it before the session for `scores` is opened, which then sees what this wrote."""
        if self._postgres and editions:
            self._postgres.prepare(editions, dimensions)

    def scores(
        self,
        session: Session,
        base: str,
        editions: Mapping[int, int],
        queries: Sequence[Sequence[float]],
        limit: int,
        also: Collection[ChunkKey],
    ) -> dict[ChunkKey, float]:
        """Scores the `limit` nearest chunks from 1 down to 0, and those in `also` on the same scale."""
        cosines: dict[ChunkKey, float] = {}
        searched: set[int] = set()
        if self._postgres:
            # pgvector rounds in its own way. So it lists more than we need, and we compute their cosines.
            searched, chunks = self._postgres.shortlist(session, editions, queries, 2 * limit)
            if searched:
                cosines = cosines_of(
                    session, {*chunks, *(key for key in also if key[0] in searched)}, queries
                )
        if others := sorted(editions.keys() - searched):
            cosines |= self._matrix(session, base, others).nearest(queries, limit, also)
        else:
            self.forget(base)
        best = sorted(cosines, key=lambda key: (-cosines[key], key))[:limit]
        high, low = cosines[best[0]], cosines[best[-1]]
        return {
            key: max(0, (cosines[key] - low) / (high - low)) if high > low else 1
            for key in {*best, *(cosines.keys() & also)}
        }

    def forget(self, base: str) -> None:
        self._matrices.pop(base, None)

    def _matrix(self, session: Session, base: str, editions: list[int]) -> Vectors:
        with self._loading:
            cached = self._matrices.get(base)
            if cached is None or cached.editions != editions:
                cached = self._matrices[base] = Vectors(session, editions, cached)
        return cached
