"""A run's event log. The socket, the REST list and a replay all read this."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import CompoundSelect, Integer, Select, bindparam, insert, literal_column, union_all
from sqlmodel import Session, col, select

from graphwright.storage.database import Transaction
from graphwright.storage.tables import EventRow, RunRow, now
from graphwright_nodes.kit import Json

APPROVALS = "approvals"

_ADD_EVENTS = insert(EventRow)
# How many places in logs one statement reads from.
_PLACES_AT_ONCE = 32


def status_topic(run: str) -> str:
    return f"{run}:status"


class Event(BaseModel):
    run: str
    seq: int
    type: str
    time: datetime
    node: str | None = Field(None, exclude_if=lambda node: node is None)
    data: dict[str, Any]


def draft(type: str, node: str | None = None, data: Json = None) -> dict[str, Json]:
    return {"type": type, "time": now(), "node": node, "data": data or {}}


def append(transaction: Transaction, run: RunRow, drafts: Sequence[dict[str, Json]]) -> None:
    insert_after(transaction, run.id, run.last_seq, drafts)
    run.last_seq += len(drafts)


def insert_after(transaction: Transaction, run: str, seq: int, drafts: Sequence[dict[str, Json]]) -> None:
    """For a caller that moves the run's `last_seq` on itself."""
    if not drafts:
        return
    rows = [{**event, "run": run, "seq": seq + n} for n, event in enumerate(drafts, 1)]
    transaction.insert_later(_ADD_EVENTS, rows)
    transaction.changed.add(run)
    if any(event["type"].startswith("approval.") for event in drafts):
        transaction.changed.add(APPROVALS)


def log(transaction: Transaction, run: RunRow, type: str, node: str | None = None, **data: Json) -> None:
    append(transaction, run, [draft(type, node, data)])


def read(session: Session, run: str, after: int, limit: int) -> list[Event]:
    return read_many(session, [(run, after)], limit)[0]


def read_many(session: Session, places: Sequence[tuple[str, int]], limit: int) -> list[list[Event]]:
    """For each run and `seq`, the events after it. A busy server pays more for a statement than for a row."""
    pages: list[list[Event]] = [[] for _ in places]
    for first in range(0, len(places), _PLACES_AT_ONCE):
        group = places[first : first + _PLACES_AT_ONCE]
        given: dict[str, str | int] = {"limit": limit}
        size = 1 << (len(group) - 1).bit_length()  # Few sizes, so few statements to compile.
        for n, (run, after) in enumerate([*group, *[("", 0)] * (size - len(group))]):
            given |= {f"run{n}": run, f"after{n}": after}
        for row in session.connection().execute(_pages(size), given).all():
            pages[first + row.place].append(Event.model_validate(row, from_attributes=True))
    return [sorted(page, key=lambda event: event.seq) for page in pages]


@cache
def _pages(count: int) -> CompoundSelect[Any]:
    def page(n: int) -> Select[Any]:
        after = EventRow.run == bindparam(f"run{n}"), EventRow.seq > bindparam(f"after{n}")
        rows = select(EventRow, literal_column(str(n), Integer).label("place")).where(*after)
        return rows.order_by(col(EventRow.seq)).limit(bindparam("limit")).subquery().select()

    return union_all(*map(page, range(count)))
