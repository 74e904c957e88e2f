"""The audit log and the records of approvals. They can only be read."""

from collections.abc import Iterator, Sequence
from typing import Literal

from flask import Response
from pydantic import BaseModel

from graphwright.api.shapes import Page, Paging, Query, blueprint, database
from graphwright.audit import exporting, reading
from graphwright.audit.reading import ApprovalFilter, ApprovalRecord, AuditEntry, EntryFilter
from graphwright.storage.columns import now

routes = blueprint("audit")

_TYPES = {"csv": "text/csv", "jsonl": "application/jsonl"}
_FILE = {"description": "A file", "content": {type: {} for type in _TYPES.values()}}


class Format(Query):
    format: Literal["csv", "jsonl"] = "csv"


class EntryQuery(Paging, EntryFilter):
    pass


class EntryExport(Format, EntryFilter):
    pass


class RecordQuery(Paging, ApprovalFilter):
    pass


class RecordExport(Format, ApprovalFilter):
    pass


class AuditEntryPage(Page[AuditEntry]):
    pass


class ApprovalRecordPage(Page[ApprovalRecord]):
    pass


def _download(
    name: str, format: str, item: type[BaseModel], pages: Iterator[Sequence[BaseModel]]
) -> Response:
    pieces = exporting.as_csv(item.model_fields, pages) if format == "csv" else exporting.as_json_lines(pages)
    response = Response(pieces, mimetype=_TYPES[format], headers={"Cache-Control": "no-store"})
    response.headers.set("Content-Disposition", "attachment", filename=f"{name}-{now():%Y-%m-%d}.{format}")
    return response


@routes.get("/audit", responses={200: AuditEntryPage})
def list_audit_entries(query: EntryQuery) -> AuditEntryPage:
    """The audit log, the newest entry first"""
    items, cursor = database().fetch(reading.entries, query, query.cursor, query.limit)
    return AuditEntryPage(items=items, next=str(cursor) if cursor else None)


@routes.get("/audit/export", responses={200: _FILE})
def export_audit_entries(query: EntryExport) -> Response:
    """The same entries, all in one file"""
    pages = reading.all_pages(database(), reading.entries, query)
    return _download("audit-log", query.format, AuditEntry, pages)


@routes.get("/audit/approvals", responses={200: ApprovalRecordPage})
def list_approval_records(query: RecordQuery) -> ApprovalRecordPage:
    """Who was asked and who decided, also for runs that are gone"""
    items, cursor = database().fetch(reading.approval_records, query, query.cursor, query.limit)
    return ApprovalRecordPage(items=items, next=str(cursor) if cursor else None)


@routes.get("/audit/approvals/export", responses={200: _FILE})
def export_approval_records(query: RecordExport) -> Response:
    """The same records, all in one file"""
    pages = reading.all_pages(database(), reading.approval_records, query)
    return _download("approval-records", query.format, ApprovalRecord, pages)
