"""Stores each checkpoint as its change from an earlier one, as compressed JSON.

A whole one is stored again once the changes since the last outweigh it. So the disk grows in step with
what was written, and loading one reads about twice its size at most.
"""

import json
import zlib
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json
from sqlalchemy import text
from sqlmodel import Session, col, select

from graphwright.storage.delta import diff, patch
from graphwright.storage.tables import CheckpointRow, new_id

_LEAST_BUDGET = 16 * 1024
# Reading a row costs about as much as this many more bytes.
_ROW_COST = 200

_CHAIN = text("""
    WITH RECURSIVE chain(base, body, depth) AS (
        SELECT base, body, 0 FROM checkpoint WHERE id = :id
        UNION ALL
        SELECT older.base, older.body, chain.depth + 1
        FROM checkpoint older JOIN chain ON older.id = chain.base
    )
    SELECT body FROM chain ORDER BY depth DESC
""")


@dataclass(frozen=True)
class Checkpoint:
    id: str
    run: str
    scope: str
    number: int
    budget: int
    data: dict[str, Any]


def encode(
    run: str, scope: str, data: dict[str, Any], base: Checkpoint | None
) -> tuple[Checkpoint, dict[str, Any]]:
    """The checkpoint after `base`, which may be another run's or scope's, and its row less `seq`."""
    number = base.number + 1 if base and (base.run, base.scope) == (run, scope) else 1
    body, budget = b"", -1
    if base:
        body = to_json(diff(base.data, data))
        budget = base.budget - len(body) - _ROW_COST
    if budget < 0:
        body, base = to_json(["=", data]), None
        budget = max(len(body), _LEAST_BUDGET)
    place = {"id": new_id(), "run": run, "scope": scope, "number": number, "budget": budget}
    row: dict[str, Any] = {**place, "base": base and base.id, "body": zlib.compress(body, 1)}
    return Checkpoint(row["id"], run, scope, number, budget, data), row


def latest_id(session: Session, run: str, scope: str, before: int | None = None) -> str | None:
    """The scope's newest checkpoint, or the one in force when the event `before` was logged."""
    query = select(CheckpointRow.id).where(CheckpointRow.run == run, CheckpointRow.scope == scope)
    if before is not None:
        query = query.where(CheckpointRow.seq < before)
    return session.exec(query.order_by(col(CheckpointRow.number).desc()).limit(1)).first()


def load(session: Session, id: str | None) -> Checkpoint | None:
    if id is None:
        return None
    row = session.get_one(CheckpointRow, id)
    data: Any = None
    for (body,) in session.connection().execute(_CHAIN, {"id": id}):
        data = patch(data, json.loads(zlib.decompress(body)))
    return Checkpoint(row.id, row.run, row.scope, row.number, row.budget, data)


def latest(session: Session, run: str, scope: str, before: int | None = None) -> Checkpoint | None:
    return load(session, latest_id(session, run, scope, before))


def scopes(session: Session, run: str, prefix: str = "") -> list[str]:
    query = select(CheckpointRow.scope).where(CheckpointRow.run == run).distinct()
    return [scope for scope in session.exec(query) if scope.startswith(prefix)]
