"""Checks the pushed workflows as they will be together, before any is saved."""

from collections.abc import Sequence
from functools import partial

from sqlmodel import Session, col, select

from graphwright.hashing import digest
from graphwright.language.checks import Checked, check
from graphwright.language.document import completed
from graphwright.language.links import linked_ids
from graphwright.publishing.tables import VersionRow
from graphwright.syncing.changes import Change
from graphwright.syncing.shapes import Publishing, Push
from graphwright.workflows.copies import saved_document
from graphwright_nodes.kit import Json


def check_changes(session: Session, workspace: str, changes: Sequence[Change], push: Push) -> None:
    """Adds to their outcomes."""
    drafts = {change.workflow: change.draft for change in changes if change.changes_draft}
    saved = partial(saved_document, session, workspace)
    used = {id for change in changes for id in linked_ids(change.draft)}

    def lookup(id: str) -> Json:
        return drafts.get(id) or saved(id)

    for change in changes:
        checked = check(completed(lookup(change.workflow)), lookup, change.workflow)
        # A broken draft that the push leaves as it is doesn't hold up the others.
        if checked.errors and (
            push.to_publish or change.changes_draft or not check(change.draft, saved, change.workflow).errors
        ):
            is_allowed = push.allow_errors and not push.to_publish
            (change.outcome.notes if is_allowed else change.outcome.faults).extend(
                f"{error.code}{f' at {error.node}' if error.node else ''}: {error.message}"
                for error in checked.errors
            )
        if push.to_publish:
            change.outcome.publishing = _publishing(session, change, checked, is_used=change.workflow in used)


def _publishing(session: Session, change: Change, checked: Checked, *, is_used: bool) -> Publishing | None:
    fingerprint, document = digest(checked.standalone), checked.plan.document
    if document.input is None or document.output is None:
        if is_used:
            return Publishing(state="inner", fingerprint=fingerprint)
        change.outcome.faults.append(
            "To publish it, name its `input` and `output`. Either list may be empty."
        )
        return None
    live = change.row.live if change.row else None
    if live and session.get_one(VersionRow, (change.workflow, live)).document == fingerprint:
        return Publishing(state="live", version=live, fingerprint=fingerprint)
    versions = select(VersionRow).filter_by(workflow=change.workflow)
    newest = session.exec(versions.order_by(col(VersionRow.number).desc()).limit(1)).first()
    # Someone went back to an older version, or took it offline. A push that brings nothing new respects that.
    if newest and newest.document == fingerprint:
        return Publishing(state="not-live", version=newest.number, fingerprint=fingerprint)
    return Publishing(state="due", fingerprint=fingerprint)
