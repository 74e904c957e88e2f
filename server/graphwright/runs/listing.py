"""Lists of runs, threads and events, a page at a time."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import get_args

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Text, bindparam, exists, func, true, type_coerce
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from graphwright.accounts.person import Person
from graphwright.hashing import digest
from graphwright.runs import events
from graphwright.runs.events import Event
from graphwright.runs.pinning import PinnedDocuments
from graphwright.runs.tables import EventRow, PauseRow, RunRow
from graphwright.runs.views import WITHOUT_INPUT, Run, Status, current_values, view_with_values
from graphwright.storage.columns import Date
from graphwright.storage.database import Database
from graphwright.storage.paging import (
    PAGE_BYTES,
    STREAM_BYTES,
    Budget,
    count_fitting,
    read_page,
    read_rows,
    stored_bytes,
)

# The end of a generated thread id, which is all that the editor shows of it.
_SHORT_ID = re.compile(r"[0-9a-f-]{6}")
_STREAMED_AT_ONCE = 500
_EVENT_SIZES = (
    select(stored_bytes(EventRow.data))
    .where(EventRow.run == bindparam("run"), EventRow.seq > bindparam("after"))
    .order_by(col(EventRow.seq))
    .limit(bindparam("limit"))
)


class ThreadFilter(BaseModel):
    thread: str | None = None
    thread_owner: str | None = None


class RunFilter(ThreadFilter):
    workflow: str | None = None
    status: Status | None = None
    thread_search: str | None = Field(None, description="A thread, or the last 6 characters of its id.")
    with_failures: bool = Field(False, description="Only cancelled runs, and those in which anything failed.")
    on_hold: bool | None = None
    since: Date | None = None
    until: Date | None = None
    brief: bool = False

    @property
    def has_an_index(self) -> bool:
        return any(value is not None for value in (self.workflow, self.thread, self.status))


class Thread(BaseModel):
    thread: str
    thread_owner: str
    run: str
    status: Status
    updated_at: datetime


def _on_thread(filters: ThreadFilter) -> Iterator[ColumnElement[bool]]:
    if filters.thread is not None:
        yield col(RunRow.thread_key) == digest(filters.thread)
    if filters.thread_owner is not None:
        yield col(RunRow.thread_owner) == filters.thread_owner


def _thread_matches(text: str) -> ColumnElement[bool]:
    is_named = col(RunRow.thread_key) == digest(text)
    if not _SHORT_ID.fullmatch(text):
        return is_named
    # The column holds JSON, so the id ends in a quote.
    return is_named | type_coerce(RunRow.thread, Text).endswith(f'{text}"')


def of_workspace(workspace: str, *, by_index: bool = False) -> ColumnElement[bool]:
    """SQLite prefers the workspace's index to a better one, so we hide it unless there is no other."""
    column = col(RunRow.workspace)
    return (column if by_index else column.concat("")) == workspace


def runs(
    database: Database,
    documents: PinnedDocuments,
    among: ColumnElement[bool],
    filters: RunFilter,
    cursor: int | None,
    limit: int,
) -> tuple[list[Run], str | None]:
    """`among` says which runs the reader may see."""
    query = select(RunRow).where(among, *_on_thread(filters)).order_by(col(RunRow.number).desc())
    if filters.workflow is not None:
        query = query.where(RunRow.workflow == filters.workflow)
    if filters.status:
        query = query.where(RunRow.status == filters.status)
    if filters.thread_search is not None:
        query = query.where(_thread_matches(filters.thread_search))
    if filters.with_failures:
        node_failed = exists().where(col(EventRow.run) == RunRow.id, col(EventRow.type) == "node.failed")
        query = query.where(col(RunRow.status).in_(["failed", "cancelled"]) | node_failed)
    if filters.on_hold is not None:
        query = query.where(RunRow.on_hold == filters.on_hold)
    if filters.since:
        query = query.where(RunRow.created_at >= filters.since)
    if filters.until:
        query = query.where(RunRow.created_at < filters.until)
    if cursor is not None:
        query = query.where(col(RunRow.number) < cursor)
    size: ColumnElement[int] = stored_bytes(RunRow.thread, RunRow.workflow_name, RunRow.error)
    if filters.brief:
        query = query.options(WITHOUT_INPUT)
    else:
        size += stored_bytes(RunRow.input)
    with database.read() as session:

        def view(row: RunRow, budget: Budget) -> Run:
            # The whole state is loaded, even if the output is a small part of it.
            values = None if filters.brief else budget.spend(current_values(session, row))
            run = view_with_values(session, documents, row, values)
            budget.spend(run.model_copy(update={"output": None}))
            return run

        items, last = read_page(session, query, size, limit, view)
    return items, last and str(last.number)


def threads(
    database: Database, workflow: str, filters: ThreadFilter, cursor: int | None, limit: int
) -> tuple[list[Thread], str | None]:
    newer = aliased(RunRow)
    superseded = exists().where(
        col(newer.thread_key) == RunRow.thread_key,
        col(newer.thread_owner) == RunRow.thread_owner,
        col(newer.workflow) == workflow,
        col(newer.number) > RunRow.number,
        ~col(newer.in_line),
    )
    query = select(RunRow).where(RunRow.workflow == workflow, ~col(RunRow.in_line), ~superseded)
    query = query.where(*_on_thread(filters)).order_by(col(RunRow.number).desc())
    if cursor is not None:
        query = query.where(col(RunRow.number) < cursor)
    with database.read() as session:
        size = stored_bytes(RunRow.thread, RunRow.workflow_name, RunRow.error)
        rows, has_more = read_rows(session, query.options(WITHOUT_INPUT), size, limit)
    items = [
        Thread.model_validate({**vars(row), "run": row.id, "updated_at": row.finished_at or row.created_at})
        for row in rows
    ]
    return items, str(rows[-1].number) if has_more else None


def events_after(
    session: Session, run: str, after: int, limit: int, budget: int = PAGE_BYTES
) -> tuple[list[Event], bool]:
    """A page of a run's events, and whether more follow."""
    parameters = {"run": run, "after": after, "limit": limit + 1}
    with session.connection().execute(_EVENT_SIZES, parameters) as sizes:
        count, has_more = count_fitting(sizes.scalars(), limit, budget)
    page = events.read(session, run, after, count, budget) if count else []
    return page, has_more or len(page) < count


def events_to_stream(session: Session, run: str, after: int) -> tuple[list[Event], bool]:
    return events_after(session, run, after, _STREAMED_AT_ONCE, STREAM_BYTES)


def totals(session: Session, among: ColumnElement[bool]) -> tuple[dict[str, int], int]:
    """The number of runs in each status, and the number of their pending approvals."""
    counts = dict(
        session.exec(select(RunRow.status, func.count()).where(among).group_by(RunRow.status)).all()
    )
    pending = select(func.count()).where(PauseRow.kind == "approval", PauseRow.status == "pending")
    pending = pending.where(PauseRow.run == RunRow.id, among)
    return {status: counts.get(status, 0) for status in get_args(Status)}, session.exec(pending).one()


def counted_for(person: Person) -> ColumnElement[bool]:
    """The runs in the server's figures. Only an admin's cover every workspace."""
    return true() if person.role == "admin" else of_workspace(person.workspace, by_index=True)
