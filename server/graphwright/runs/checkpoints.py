"""Stores each checkpoint as a diff from an earlier one, in compressed JSON.

When the diffs grow larger than the last full checkpoint, we store a full one again. So disk use follows
what was written, and a load reads at most about twice the checkpoint's size.
"""

import json
import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cachetools import LRUCache
from pydantic_core import to_json
from sqlalchemy import bindparam, text
from sqlmodel import Session, col, select, update

from graphwright.runs.tables import CheckpointRow
from graphwright.runtime.keys import TOP
from graphwright.storage.columns import new_id
from graphwright.storage.delta import diff, patch

# The `run` of a checkpoint that is kept only because another run started from it.
NO_RUN = ""

_MIN_BUDGET = 16 * 1024
# Reading a row costs about as much as this many more bytes.
_ROW_COST = 200

_CHAIN = text("""
    WITH RECURSIVE chain(run, scope, number, budget, base, body, depth) AS (
        SELECT run, scope, number, budget, base, body, 0 FROM checkpoint WHERE id = :id
        UNION ALL
        SELECT older.run, older.scope, older.number, older.budget, older.base, older.body, chain.depth + 1
        FROM checkpoint older JOIN chain ON older.id = chain.base
        WHERE older.id != :known
    )
    SELECT * FROM chain ORDER BY depth DESC
""")
_LATEST = (
    select(CheckpointRow.id)
    .where(CheckpointRow.run == bindparam("run"), CheckpointRow.scope == bindparam("scope"))
    .order_by(col(CheckpointRow.number).desc())
    .limit(1)
)
_SCOPES = select(CheckpointRow.scope).where(CheckpointRow.run == bindparam("run")).distinct()


@dataclass(frozen=True)
class Checkpoint:
    id: str
    run: str
    scope: str
    number: int
    budget: int
    stored: dict[str, Any]

    @cached_property
    def data(self) -> dict[str, Any]:
        if not (log := self.stored.get("log")):
            return self.stored
        values = self.stored["values"]
        return {**self.stored, "log": [[w[0], values[w[0]], w[1]] if len(w) == 2 else w for w in log]}


def _as_stored(data: dict[str, Any]) -> dict[str, Any]:
    """A logged write leaves out its value if that is its field's value too."""
    if not (log := data.get("log")):
        return data
    values = data["values"]
    return {**data, "log": [[w[0], w[2]] if w[1] and w[1] is values.get(w[0]) else w for w in log]}


def _whole(stored: dict[str, Any]) -> tuple[bytes, int]:
    body = to_json(["=", stored])
    return body, max(len(body), _MIN_BUDGET)


def encode(
    run: str, scope: str, data: dict[str, Any], base: Checkpoint | None
) -> tuple[Checkpoint, dict[str, Any]]:
    """Returns the next checkpoint, and its row without `seq`. `base` may be from any run or scope."""
    number = base.number + 1 if base and (base.run, base.scope) == (run, scope) else 1
    data, body, budget = _as_stored(data), b"", -1
    if base:
        body = to_json(diff(base.stored, data))
        budget = base.budget - len(body) - _ROW_COST
    if budget < 0:
        (body, budget), base = _whole(data), None
    place = {"id": new_id(), "run": run, "scope": scope, "number": number, "budget": budget}
    row: dict[str, Any] = {**place, "base": base and base.id, "body": zlib.compress(body, 1)}
    return Checkpoint(row["id"], run, scope, number, budget, data), row


def store_whole(session: Session, id: str) -> None:
    """Afterwards the checkpoint needs no other."""
    _rewrite(session, id, _load(session, id, None).stored)


def keep_as_start(session: Session, id: str, stored: dict[str, Any] | None = None) -> None:
    """Lets the checkpoint outlast its run. Give it other content only if no checkpoint is a diff from it."""
    _rewrite(session, id, stored or _load(session, id, None).stored, run=NO_RUN, scope=id, number=1)


def _rewrite(session: Session, id: str, stored: dict[str, Any], **place: str | int) -> None:
    body, budget = _whole(stored)
    columns = {"base": None, "body": zlib.compress(body, 1), "budget": budget, **place}
    session.exec(update(CheckpointRow).filter_by(id=id).values(columns))


def latest_id(session: Session, run: str, scope: str, before: int | None = None) -> str | None:
    """The scope's newest checkpoint, or its newest one before the event `before`."""
    query = _LATEST if before is None else _LATEST.where(CheckpointRow.seq < before)
    return session.exec(query, params={"run": run, "scope": scope}).first()


def load(session: Session, id: str | None) -> Checkpoint | None:
    return None if id is None else _load(session, id, None)


def _load(session: Session, id: str, known: Checkpoint | None) -> Checkpoint:
    """It uses up `known`, if the chain of diffs goes through that."""
    chain = session.connection().execute(_CHAIN, {"id": id, "known": known.id if known else ""}).all()
    data: Any = known.stored if known and chain[0].base == known.id else None
    for link in chain:
        data = patch(data, json.loads(zlib.decompress(link.body)))
    return Checkpoint(id, chain[-1].run, chain[-1].scope, chain[-1].number, chain[-1].budget, data)


class CheckpointReader:
    """Reads checkpoints in their order, each from the one that it read before in the same scope."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._last: LRUCache[str, Checkpoint] = LRUCache(16)

    def frame(self, scope: str, id: str) -> dict[str, Any]:
        """As it is stored. The next call may change it."""
        if (last := self._last.get(scope)) is None or last.id != id:
            last = self._last[scope] = _load(self._session, id, last)
        return last.stored


def latest(session: Session, run: str, scope: str, before: int | None = None) -> Checkpoint | None:
    return load(session, latest_id(session, run, scope, before))


def first(session: Session, run: str) -> Checkpoint:
    """The first top-level checkpoint of a run that has one."""
    query = select(CheckpointRow.id).filter_by(run=run, scope=TOP, number=1)
    checkpoint = load(session, session.exec(query).one())
    assert checkpoint
    return checkpoint


def scopes(session: Session, run: str, prefix: str = "") -> list[str]:
    return [scope for scope in session.exec(_SCOPES, params={"run": run}) if scope.startswith(prefix)]
