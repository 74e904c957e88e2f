"""Exact cosines, over vectors held in memory. Import this late: NumPy is slow to load."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session, col, select, tuple_

from graphwright.knowledge.tables import ChunkRow
from graphwright.knowledge.word_index import ChunkKey
from graphwright_nodes.kit import NodeError

_Floats = NDArray[np.float32]
_STORED = "<f4"


def pack(vector: Sequence[float]) -> bytes:
    return _unit(vector).tobytes()


def unpack(vectors: Sequence[bytes | None]) -> _Floats:
    """A matrix with a row for each."""
    rows = [vector or b"" for vector in vectors]
    _require_one_length(set(map(len, rows)))
    return np.frombuffer(b"".join(rows), _STORED).reshape(len(rows), -1)


class Vectors:
    """The vectors of some editions, as one matrix. Editions never change, so we reuse `earlier`."""

    def __init__(self, session: Session, editions: list[int], earlier: "Vectors | None") -> None:
        loaded = earlier._parts if earlier else {}
        parts = [loaded[edition] if edition in loaded else _load(session, edition) for edition in editions]
        _require_one_length({part.shape[1] for part in parts})
        self.editions = editions
        self._matrix = np.concatenate(parts)
        self._starts = [0, *accumulate(map(len, parts))]
        self._parts: dict[int, _Floats] = dict(
            zip(editions, np.split(self._matrix, self._starts[1:-1]), strict=True)
        )

    def nearest(
        self, queries: Sequence[Sequence[float]], limit: int, also: Collection[ChunkKey]
    ) -> dict[ChunkKey, float]:
        """The cosines of the `limit` nearest chunks, and of those in `also`. In a tie, the earlier wins."""
        cosines = _cosines(self._matrix, queries)
        count = min(limit, len(cosines))
        near = np.flatnonzero(cosines >= np.partition(cosines, -count)[-count])
        best = near[np.argsort(-cosines[near], kind="stable")[:count]]
        starts = dict(zip(self.editions, self._starts, strict=False))
        rows = [
            *best.tolist(),
            *(starts[edition] + position for edition, position in also if edition in starts),
        ]
        return {self._key(row): float(cosines[row]) for row in rows}

    def _key(self, row: int) -> ChunkKey:
        index = bisect_right(self._starts, row) - 1
        return self.editions[index], row - self._starts[index]


def cosines_of(
    session: Session, chunks: Collection[ChunkKey], queries: Sequence[Sequence[float]]
) -> dict[ChunkKey, float]:
    """The same numbers that `Vectors` gives, for a few chunks."""
    wanted = tuple_(col(ChunkRow.edition), col(ChunkRow.position)).in_(chunks)
    rows = session.exec(select(ChunkRow.edition, ChunkRow.position, ChunkRow.vector).where(wanted)).all()
    cosines = _cosines(unpack([vector for _, _, vector in rows]), queries).tolist()
    return {(edition, position): cosine for (edition, position, _), cosine in zip(rows, cosines, strict=True)}


def changed_length() -> NodeError:
    message = "The embedding model's vectors have changed in length. Index the documents again."
    return NodeError("model-error", message)


def _cosines(matrix: _Floats, queries: Sequence[Sequence[float]]) -> _Floats:
    """A chunk is as near as it is to the nearest of `queries`."""
    _require_one_length({matrix.shape[1], *map(len, queries)})
    # Not `@`: BLAS would start threads, which spin on cores that the runs need.
    return np.asarray(np.max([np.vecdot(matrix, _unit(query)) for query in queries], axis=0))


def _load(session: Session, edition: int) -> _Floats:
    query = select(ChunkRow.vector).where(ChunkRow.edition == edition).order_by(col(ChunkRow.position))
    return unpack(session.exec(query).all())


def _unit(vector: Sequence[float]) -> _Floats:
    values = np.asarray(vector, np.float64)
    return np.asarray(values / (np.linalg.norm(values) or 1), _STORED)


def _require_one_length(lengths: set[int]) -> None:
    if len(lengths) > 1:
        raise changed_length()
