"""Exact search by cosine, over vectors held in memory. Import this late: NumPy is slow to load."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sqlmodel import Session, col, select

from graphwright.storage.knowledge_tables import ChunkRow
from graphwright.storage.word_index import ChunkKey
from graphwright_nodes.kit import NodeError

Matrix = NDArray[np.float32]
_STORED = "<f4"


def pack(vector: Sequence[float]) -> bytes:
    return _unit(vector).tobytes()


def load(session: Session, edition: int) -> Matrix:
    query = select(ChunkRow.vector).where(ChunkRow.edition == edition).order_by(col(ChunkRow.position))
    rows = [row or b"" for row in session.exec(query)]
    if len(set(map(len, rows))) > 1:
        raise _changed_model()
    return np.frombuffer(b"".join(rows), _STORED).reshape(len(rows), -1)


def nearest(
    matrices: Mapping[int, Matrix], query: Sequence[float], limit: int, also: Collection[ChunkKey]
) -> dict[ChunkKey, float]:
    """The `limit` nearest chunks and those in `also`, scored from 1 for the first to 0 for the last."""
    if any(matrix.shape[1] != len(query) for matrix in matrices.values()):
        raise _changed_model()
    unit = _unit(query)
    # Not `@`: BLAS would start threads, which spin on cores that the runs need.
    cosines = {edition: np.einsum("ij,j->i", matrix, unit) for edition, matrix in matrices.items()}
    every = np.concatenate(list(cosines.values()))
    editions, starts = list(cosines), np.cumsum([0, *map(len, cosines.values())])
    count = min(limit, len(every))
    best = np.argpartition(every, -count)[-count:]
    owners = np.searchsorted(starts, best, side="right") - 1
    keys = [(editions[owner], int(index - starts[owner])) for owner, index in zip(owners, best, strict=True)]
    low, high = float(every[best].min()), float(every[best].max())
    return {
        (edition, position): max(0, (float(cosines[edition][position]) - low) / (high - low))
        if high > low
        else 1
        for edition, position in [*keys, *also]
        if edition in cosines
    }


def _unit(vector: ArrayLike) -> Matrix:
    values = np.asarray(vector, np.float64)
    return np.asarray(values / (np.linalg.norm(values) or 1), _STORED)


def _changed_model() -> NodeError:
    message = "The embedding model's vectors have changed in length. Index the documents again."
    return NodeError("model-error", message)
