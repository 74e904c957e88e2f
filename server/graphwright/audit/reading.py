"""Lists the audit log and the records of approvals, the newest first."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Text, type_coerce
from sqlalchemy.orm import Mapped
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from graphwright.audit.tables import ApprovalRecordRow, AuditEntryRow
from graphwright.storage.columns import Date
from graphwright.storage.database import Database
from graphwright.storage.paging import read_rows, stored_bytes
from graphwright_nodes.kit.people import folded

Item = TypeVar("Item")
Filter = TypeVar("Filter", bound="RecordFilter")
# From a filter, a cursor and a limit, to a page and the next cursor.
Lister = Callable[[Session, Filter, int | None, int], tuple[list[Item], int | None]]
Outcome = Literal["pending", "answered", "expired", "closed"]

_READ_AT_ONCE = 500
# The filters that a column must equal.
_COLUMNS = {"workspace", "workflow", "status", "run"}


class RecordFilter(BaseModel):
    person: str | None = Field(None, description="An account's name, also that of a removed one.")
    workspace: str | None = Field(None, description="Its id. Without it, the whole server.")
    workflow: str | None = None
    since: Date | None = None
    until: Date | None = None


class EntryFilter(RecordFilter):
    action: str | None = Field(None, description="An action, or its first part, such as `key`.")


class ApprovalFilter(RecordFilter):
    status: Outcome | None = None
    run: str | None = None


class AuditEntry(BaseModel):
    """`by` and `account` are null if the server acted, or a command on its machine."""

    number: int
    at: datetime
    by: str | None
    account: str | None
    action: str
    subject: str
    workflow: str | None
    workspace: str | None
    details: dict[str, Any]


class RecordedVote(BaseModel):
    by: str
    account: str
    choice: str
    at: datetime
    edited: list[str] = Field(description="The names of the values that this person changed.")


class ApprovalRecord(BaseModel):
    """With nobody in `asked`, any builder could answer. `choice` is the one that decided it."""

    id: str
    asked_at: datetime
    workflow_name: str
    title: str | None
    asked: list[str]
    required: int
    status: Outcome
    choice: str | None
    votes: list[RecordedVote]
    ended_at: datetime | None
    workspace: str
    workflow: str
    version: int | None
    run: str
    node: str
    erased_at: datetime | None


def _name(account: str) -> str:
    return account.partition("#")[0]


def _matching(
    query: SelectOfScalar[Item], filters: RecordFilter, time: Mapped[datetime]
) -> SelectOfScalar[Item]:
    query = query.filter_by(**filters.model_dump(include=_COLUMNS, exclude_none=True))
    if filters.since:
        query = query.where(time >= filters.since)
    return query.where(time < filters.until) if filters.until else query


def _holds(column: Any, text: str) -> ColumnElement[bool]:
    return type_coerce(column, Text).contains(text, autoescape=True)


def entries(
    session: Session, filters: EntryFilter, cursor: int | None, limit: int
) -> tuple[list[AuditEntry], int | None]:
    number, action, account = col(AuditEntryRow.number), col(AuditEntryRow.action), col(AuditEntryRow.account)
    query = _matching(select(AuditEntryRow), filters, col(AuditEntryRow.at))
    if filters.action is not None:
        query = query.where(
            (action == filters.action) | action.startswith(f"{filters.action}.", autoescape=True)
        )
    if filters.person is not None:
        name = folded(filters.person)
        query = query.where((account == name) | account.startswith(f"{name}#", autoescape=True))
    if cursor is not None:
        query = query.where(number < cursor)
    size = stored_bytes(AuditEntryRow.subject, AuditEntryRow.details)
    rows, has_more = read_rows(session, query.order_by(number.desc()), size, limit)
    items = [AuditEntry(**row.model_dump(), by=row.account and _name(row.account)) for row in rows]
    return items, rows[-1].number if has_more else None


def approval_records(
    session: Session, filters: ApprovalFilter, cursor: int | None, limit: int
) -> tuple[list[ApprovalRecord], int | None]:
    table, number = ApprovalRecordRow, col(ApprovalRecordRow.number)
    query = _matching(select(table), filters, col(table.asked_at))
    if filters.person is not None:
        # JSON escapes no character of a name.
        name = folded(filters.person)
        voted = _holds(table.votes, f'"account":"{name}#') | _holds(table.votes, f'"account":"{name}"')
        query = query.where(voted | _holds(table.asked, f'"{name}"'))
    if cursor is not None:
        query = query.where(number < cursor)
    size = stored_bytes(table.workflow_name, table.title, table.asked, table.votes)
    rows, has_more = read_rows(session, query.order_by(number.desc()), size, limit)
    items = [
        ApprovalRecord.model_validate(
            {**vars(row), "votes": [{**vote, "by": _name(vote["account"])} for vote in row.votes]}
        )
        for row in rows
    ]
    return items, rows[-1].number if has_more else None


def all_pages(database: Database, lister: Lister[Filter, Item], filters: Filter) -> Iterator[list[Item]]:
    """Each page has a session of its own, so a slow reader holds no connection."""
    cursor = None
    while True:
        items, cursor = database.fetch(lister, filters, cursor, _READ_AT_ONCE)
        yield items
        if cursor is None:
            return
