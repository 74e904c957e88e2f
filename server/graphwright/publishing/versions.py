"""Numbered copies of a workflow that never change, and which of them is live."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel
from sqlalchemy import func
from sqlmodel import Session, col, select

from graphwright.accounts.person import display_name
from graphwright.errors import BadInput, Conflict, not_found
from graphwright.language.document import Document, completed
from graphwright.language.renames import Renaming
from graphwright.publishing.chats import name_if_chat
from graphwright.publishing.tables import VersionRow
from graphwright.runs.pinning import PinnedDocument, PinnedDocuments
from graphwright.storage.database import Database, Transaction
from graphwright.workflows.copies import saved_document, without_workflows
from graphwright.workflows.store import (
    Workflows,
    audit_workflow,
    lock_workflow,
    require_revision,
    require_workflow,
)
from graphwright.workflows.tables import WorkflowRow


class Version(BaseModel):
    number: int
    note: str
    by: str
    created_at: datetime
    live: bool


class WholeVersion(Version):
    document: dict[str, Any]


@dataclass(frozen=True)
class Seen:
    """What the person saw before they acted. The action is refused if a part that is given has changed."""

    revision: int | None = None
    # The hash of the draft with the saved workflows that it uses.
    fingerprint: str | None = None
    live: int | Literal["any"] | None = "any"


def _view(session: Session, row: VersionRow, live: int | None) -> Version:
    by = display_name(session, row.by)
    return Version.model_validate({**vars(row), "by": by, "live": row.number == live})


def _require_input_and_output(document: Document) -> None:
    if missing := [key for key in ("input", "output") if getattr(document, key) is None]:
        message = (
            f"To publish, name the workflow's {' and '.join(f'`{key}`' for key in missing)}. Callers may set "
            "only the fields in `input`, and read only those in `output`. Either list may be empty."
        )
        raise BadInput("invalid-workflow", message, missing=missing)


def _require(session: Session, workflow: str, number: int) -> VersionRow:
    if (row := session.get(VersionRow, (workflow, number))) is None:
        raise not_found("version")
    return row


def _require_unchanged_live(saved: WorkflowRow, seen: Seen) -> None:
    if seen.live not in ("any", saved.live):
        now = "No version is live" if saved.live is None else f"Version {saved.live} is live"
        message = f"{now} now, which is not what you saw. Check it, and then try again."
        raise Conflict("live-changed", message, live=saved.live)


def _note_live(transaction: Transaction, saved: WorkflowRow, number: int | None) -> None:
    if number != saved.live:
        audit_workflow(transaction, "version.live_changed", saved.id, version=number, before=saved.live)
    saved.live = number


class Versions:
    def __init__(self, database: Database, workflows: Workflows, documents: PinnedDocuments) -> None:
        self._database = database
        self._workflows = workflows
        self._documents = documents

    def publish(self, workflow: str, note: str, by: str, *, live: bool, seen: Seen) -> Version:
        draft = self._workflows.get(workflow)
        if seen.revision is not None:
            require_revision(draft.revision, seen.revision)
        pinned = self._documents.pin(self._workflows.check(draft.workspace, draft.document, workflow))
        if seen.fingerprint not in (None, pinned.hash):
            message = (
                "The draft, or a saved workflow that it uses, has changed. Check it, and then try again."
            )
            raise Conflict("stale-draft", message)
        _require_input_and_output(pinned.document)
        filled_in = [
            id for id in pinned.raw.get("workflows", ()) if id not in draft.document.get("workflows", ())
        ]
        with self._database.write() as transaction:
            saved = lock_workflow(transaction, workflow)
            last = select(func.max(VersionRow.number)).where(VersionRow.workflow == workflow)
            number = (transaction.exec(last).one() or 0) + 1
            row = VersionRow(
                workflow=workflow, number=number, document=pinned.hash, filled_in=filled_in, note=note, by=by
            )
            name_if_chat(row, pinned.document)
            pinned.store(transaction)
            transaction.add(row)
            audit_workflow(transaction, "version.published", workflow, version=number)
            if live:
                _require_unchanged_live(saved, seen)
                self._make_live(transaction, saved, number, pinned)
            return _view(transaction, row, saved.live)

    def page(self, workflow: str, cursor: int | None, limit: int) -> tuple[list[Version], str | None]:
        query = select(VersionRow).filter_by(workflow=workflow).order_by(col(VersionRow.number).desc())
        if cursor is not None:
            query = query.where(VersionRow.number < cursor)
        with self._database.read() as session:
            live = require_workflow(session, workflow).live
            items = [_view(session, row, live) for row in session.exec(query.limit(limit))]
        return items, str(items[-1].number) if items and items[-1].number > 1 else None

    def get(self, workflow: str, number: int, *, as_draft: bool = False) -> WholeVersion:
        """With `as_draft`, copies of saved workflows are left out, unless the original is deleted."""
        with self._database.read() as session:
            saved, row = require_workflow(session, workflow), _require(session, workflow, number)
            linked = {id for id in row.filled_in if as_draft and saved_document(session, saved.workspace, id)}
            version = _view(session, row, saved.live)
        return WholeVersion(
            **vars(version),
            document=completed(without_workflows(self._documents.get(row.document).raw, linked)),
        )

    def set_live(self, workflow: str, number: int | None, seen: Seen) -> None:
        with self._database.write() as transaction:
            saved = lock_workflow(transaction, workflow)
            _require_unchanged_live(saved, seen)
            if number is None:
                _note_live(transaction, saved, None)
            else:
                self._make_live(transaction, saved, number, self._pinned(transaction, workflow, number))

    def _make_live(
        self, transaction: Transaction, saved: WorkflowRow, number: int, pinned: PinnedDocument
    ) -> None:
        if saved.last_live is not None:
            earlier = self._pinned(transaction, saved.id, saved.last_live).document
            transaction.hooks.version_made_live(transaction, saved.id, Renaming(earlier.renames, pinned.plan))
        _note_live(transaction, saved, number)
        saved.last_live = number

    def _pinned(self, session: Session, workflow: str, number: int) -> PinnedDocument:
        return self._documents.get(_require(session, workflow, number).document)

    def find(self, workflow: str, wanted: int | Literal["live"]) -> tuple[PinnedDocument, int]:
        """Returns the version's pinned document and its number."""
        with self._database.read() as session:
            live = require_workflow(session, workflow).live
            if (number := live if wanted == "live" else wanted) is None:
                raise Conflict("not-published", "This workflow has no live version. Publish one.")
            row = _require(session, workflow, number)
        return self._documents.get(row.document), number
