"""Saves the files of a push: all of them, or none."""

from collections.abc import Sequence

from graphwright.errors import BadInput, Conflict
from graphwright.language.document import BadDocument, parse_document
from graphwright.language.saved_test import SavedTest
from graphwright.saved_tests import store
from graphwright.saved_tests.tables import SavedTestRow
from graphwright.storage.columns import new_id
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import lock
from graphwright.storage.workspaces import keep_workspace
from graphwright.syncing.changes import Change, plan_changes
from graphwright.syncing.checking import check_changes
from graphwright.syncing.shapes import Outcome, Push, hash_of, known_as
from graphwright.syncing.tables import LastPushRow
from graphwright.workflows.store import audit_workflow, lock_workflow, replace_draft
from graphwright.workflows.tables import WorkflowRow
from graphwright_nodes.kit import Json

_MOST_EARLIER_HASHES = 500


def push_files(database: Database, workspace: str, push: Push, by: str) -> list[Outcome]:
    for index, file in enumerate(push.files):
        try:
            parse_document(file.document)
        except BadDocument as error:
            raise BadDocument(error.reason, f"files[{index}].document.{error.path}") from None
    new_ids = [new_id() for _ in push.files]
    # Checking takes long, so it holds no lock. The plan is made again under the locks.
    with database.read() as session:
        checked = plan_changes(session, workspace, push, by, new_ids)
        check_changes(session, workspace, checked, push)
        for change in checked:
            if push.dry_run or change.outcome.conflicts:
                change.outcome.difference = change.difference()
    _require_accepted(checked)
    if not push.dry_run:
        with database.write() as transaction:
            keep_workspace(transaction, workspace)
            lock(transaction, "push", workspace)
            for id in sorted(change.workflow for change in checked if change.row):
                lock_workflow(transaction, id)
            changes = plan_changes(transaction, workspace, push, by, new_ids)
            _require_accepted(changes)
            if list(map(_starting_point, changes)) != list(map(_starting_point, checked)):
                raise Conflict("stale-revision", "A workflow was saved during this push. Push again.")
            for change, first in zip(changes, checked, strict=True):
                _save(transaction, workspace, change, by)
                first.outcome.workflow = change.workflow
    return [change.outcome for change in checked]


def _starting_point(change: Change) -> tuple[str, int | None]:
    return change.workflow, change.row.revision if change.row else None


def _require_accepted(changes: Sequence[Change]) -> None:
    outcomes = [change.outcome for change in changes]
    items = [outcome.model_dump() for outcome in outcomes]
    if any(outcome.faults for outcome in outcomes):
        raise BadInput("invalid-workflow", "Some files can't be pushed, so nothing was changed.", items=items)
    if any(outcome.conflicts for outcome in outcomes):
        raise Conflict("newer-edit", "The server has newer edits, so nothing was changed.", items=items)


def _save(transaction: Transaction, workspace: str, change: Change, by: str) -> None:
    if change.row is None:
        transaction.add(WorkflowRow(id=change.workflow, workspace=workspace, document=change.draft))
    elif change.changes_draft:
        replace_draft(transaction, change.row, change.draft)
    _save_tests(transaction, change)
    if change.outcome.change != "unchanged":
        facts: dict[str, Json] = {"change": change.outcome.change, "forced": change.is_forced}
        audit_workflow(transaction, "workflow.pushed", change.workflow, **facts)
    file, last = change.file, change.last
    transaction.merge(
        LastPushRow(
            workflow=change.workflow,
            file_id=(last and last.file_id) or file.id,
            name=known_as(file.file, file.document),
            by=by,
            folder=file.folder,
            blobs=file.blobs,
            hashes=change.hashes,
            earlier=_earlier(change),
        )
    )


def _earlier(change: Change) -> list[str]:
    """A pull replaces these without asking, so what was overwritten by force is not among them."""
    last = change.last
    replaced = [*([hash_of(change.before)] if change.row else ()), *(last.hashes if last else ())]
    hashes = dict.fromkeys([*replaced, *(last.earlier if last else ())])
    return [each for each in hashes if not (change.is_forced and each in replaced)][:_MOST_EARLIER_HASHES]


def _save_tests(transaction: Transaction, change: Change) -> None:
    left = list(change.removed_tests)
    for test in change.added_tests:
        # A changed test keeps its id.
        if row := next((row for row in left if row.body["name"] == test["name"]), None):
            left = [other for other in left if other is not row]
        row = row or SavedTestRow(workflow=change.workflow, body={})
        store.put(transaction, row, SavedTest.model_validate(test))
    for row in left:
        transaction.delete(row)
    if change.added_tests:
        store.require_exportable(transaction, change.workflow)
