"""A run's event log. The socket, the REST list and a replay all read this."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import insert
from sqlmodel import Session, col, select

from graphwright.storage.database import Transaction
from graphwright.storage.tables import EventRow, RunRow, now
from graphwright_nodes.kit import Json

APPROVALS = "approvals"

_ADD_EVENTS = insert(EventRow)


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
    transaction.connection().execute(_ADD_EVENTS, rows)
    transaction.changed.add(run)
    if any(event["type"].startswith("approval.") for event in drafts):
        transaction.changed.add(APPROVALS)


def log(transaction: Transaction, run: RunRow, type: str, node: str | None = None, **data: Json) -> None:
    append(transaction, run, [draft(type, node, data)])


def read(session: Session, run: str, after: int, limit: int) -> list[Event]:
    query = select(EventRow).where(EventRow.run == run, EventRow.seq > after).order_by(col(EventRow.seq))
    return [Event.model_validate(row, from_attributes=True) for row in session.exec(query.limit(limit))]
