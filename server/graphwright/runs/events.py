"""A run's event log. The socket, the REST list and a replay all read this."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field
from pydantic_core import to_json
from sqlalchemy import bindparam, insert
from sqlmodel import Session, col, select

from graphwright.runs.stored_writes import WholeWrites
from graphwright.runs.tables import EventRow, PauseRow, RunRow
from graphwright.runtime.events import EventData, NodeEvent
from graphwright.storage.columns import now
from graphwright.storage.database import Transaction
from graphwright_nodes.kit import Json

APPROVALS = "approvals"

_ADD_EVENTS = insert(EventRow)
_AFTER = (
    select(EventRow)
    .where(EventRow.run == bindparam("run"), EventRow.seq > bindparam("after"))
    .order_by(col(EventRow.seq))
    .limit(bindparam("limit"))
)


def answers_topic(run: str) -> str:
    return f"answers:{run}"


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
    """Like `append`, for code that updates the run's `last_seq` itself."""
    if not drafts:
        return
    rows = [{**event, "run": run, "seq": seq + n} for n, event in enumerate(drafts, 1)]
    transaction.insert_later(_ADD_EVENTS, rows)
    transaction.changed.add(run)
    if any(event["type"].startswith("approval.") for event in drafts):
        transaction.changed.add(APPROVALS)


def log(transaction: Transaction, run: RunRow, event: EventData) -> None:
    append(transaction, run, [draft(event.type, None, event.as_json())])


def of_pause(pause: PauseRow, event: NodeEvent) -> dict[str, Json]:
    """Builds an event for the visit that opened this pause."""
    place = {key: pause.request[key] for key in ("visit", "scope")}
    return draft(event.type, pause.node, {**event.as_json(), **place})


def read(session: Session, run: str, after: int, limit: int, budget: float = math.inf) -> list[Event]:
    """Stops early once the events that are larger than they are stored have passed `budget` bytes."""
    page, whole = [], WholeWrites(session)
    for row in session.connection().execute(_AFTER, {"run": run, "after": after, "limit": limit}).all():
        data = whole.data(row.type, row.data)
        page.append(Event(**{**row._asdict(), "data": data}))
        if data is not row.data and (budget := budget - len(to_json(data))) < 0:
            break
    return page
