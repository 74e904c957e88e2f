"""Saved workflows."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial
from typing import Any

from pydantic import BaseModel, ConfigDict, field_validator
from sqlalchemy import bindparam
from sqlalchemy.orm.attributes import flag_modified
from sqlmodel import Session, col, select

from graphwright.audit.log import audit
from graphwright.errors import Conflict, not_found
from graphwright.language.checks import Checked, check
from graphwright.language.document import completed, parse_document, without_tests
from graphwright.language.edits import Edited, apply_edit
from graphwright.language.edits.draft import Edit
from graphwright.storage.columns import now
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import to_change, to_keep
from graphwright.storage.paging import read_rows, stored_bytes
from graphwright.storage.workspaces import keep_workspace
from graphwright.workflows.copies import content_hash, relinked, saved_document
from graphwright.workflows.tables import PastDraftRow, WorkflowRow
from graphwright_nodes.kit import Json

_KEPT = to_keep(select(WorkflowRow.workspace).where(WorkflowRow.id == bindparam("id")))
_REVISIONS = select(WorkflowRow.id, WorkflowRow.revision).where(col(WorkflowRow.id).in_(bindparam("ids")))


class Workflow(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    workspace: str
    revision: int
    live: int | None
    document: dict[str, Any]
    created_at: datetime
    updated_at: datetime

    @field_validator("document")
    @classmethod
    def _complete(cls, document: dict[str, Any]) -> dict[str, Any]:
        return completed(document)


def require_workflow(session: Session, id: str) -> WorkflowRow:
    if (row := session.get(WorkflowRow, id)) is None:
        raise not_found("workflow")
    return row


def lock_workflow(transaction: Transaction, id: str) -> WorkflowRow:
    """Every change to a workflow, or to its versions, triggers or tests, begins with this."""
    if (row := transaction.exec(to_change(select(WorkflowRow).filter_by(id=id))).first()) is None:
        raise not_found("workflow")
    return row


def keep_workflow(transaction: Transaction, id: str) -> str:
    """Returns its workspace. Nobody can delete it until the transaction ends."""
    if (workspace := transaction.exec(_KEPT, params={"id": id}).first()) is None:
        raise not_found("workflow")
    return workspace


def audit_workflow(transaction: Transaction, action: str, id: str, **details: Json) -> None:
    """An audit entry about a workflow, or about something that belongs to it."""
    row = require_workflow(transaction, id)
    name = row.document.get("name", "Untitled")
    audit(transaction, action, name, workflow=id, workspace=row.workspace, **details)


def require_revision(current: int, given: int) -> None:
    if current != given:
        message = f"The workflow was saved elsewhere since revision {given}. Load it again."
        raise Conflict("stale-revision", message, revision=current)


def revisions(session: Session, ids: Iterable[str]) -> dict[str, int]:
    return dict(session.exec(_REVISIONS, params={"ids": list(ids)}).all())


def saves_topic(workflow: str) -> str:
    return f"saves:{workflow}"


def replace_draft(transaction: Transaction, row: WorkflowRow, draft: Json) -> None:
    """The row must be locked."""
    transaction.merge(PastDraftRow(workflow=row.id, hash=content_hash(row.document)))
    row.document, row.revision, row.updated_at = draft, row.revision + 1, now()
    # SQLAlchemy sees no change from 1 to True, or in the order of keys.
    flag_modified(row, "document")
    transaction.changed.add(saves_topic(row.id))


class Workflows:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, workspace: str, document: Json) -> Workflow:
        tests = parse_document(document).tests
        row = WorkflowRow(workspace=workspace, document=without_tests(document))
        with self._database.write() as transaction:
            keep_workspace(transaction, workspace)
            transaction.add(row)
            transaction.hooks.tests_imported(transaction, row.id, tests)
        return Workflow.model_validate(row)

    def get(self, id: str) -> Workflow:
        with self._database.read() as session:
            return Workflow.model_validate(require_workflow(session, id))

    def page(self, workspace: str, offset: int, limit: int) -> tuple[list[Workflow], str | None]:
        id, edited = col(WorkflowRow.id), col(WorkflowRow.updated_at)
        is_here = WorkflowRow.workspace == workspace
        with self._database.read() as session:
            # Skipping whole rows would make SQLite measure each document that it skips.
            first = session.exec(
                select(edited, id).where(is_here).order_by(edited.desc(), id).offset(offset).limit(1)
            ).first()
            if first is None:
                return [], None
            query = select(WorkflowRow).where(edited <= first[0], (edited < first[0]) | (id >= first[1]))
            size = stored_bytes(WorkflowRow.document)
            rows, has_more = read_rows(session, query.where(is_here).order_by(edited.desc(), id), size, limit)
        return list(map(Workflow.model_validate, rows)), str(offset + len(rows)) if has_more else None

    def update(self, id: str, document: Json, revision: int, *, keep_copies: bool = False) -> Workflow:
        tests = parse_document(document).tests
        with self._database.write() as transaction:
            row = lock_workflow(transaction, id)
            require_revision(row.revision, revision)
            document = document if keep_copies else relinked(transaction, row, document)
            replace_draft(transaction, row, without_tests(document))
            transaction.hooks.tests_imported(transaction, id, tests)
        return Workflow.model_validate(row)

    def delete(self, id: str) -> None:
        with self._database.write() as transaction:
            row = lock_workflow(transaction, id)
            audit_workflow(transaction, "workflow.deleted", id)
            transaction.delete(row)

    def edit(self, workspace: str, document: Json, edit: Edit, graph: str, id: str | None = None) -> Edited:
        with self._database.read() as session:
            return apply_edit(document, edit, graph, partial(saved_document, session, workspace), id)

    def check(self, workspace: str, document: Json, id: str | None = None) -> Checked:
        with self._database.read() as session:
            return check(document, partial(saved_document, session, workspace), id)
