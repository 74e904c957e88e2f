"""Removes the files that nothing refers to."""

from datetime import datetime, timedelta

from sqlalchemy import Text, exists, type_coerce
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from graphwright.files.store import FileStore
from graphwright.files.tables import FileRow, RunFileRow, WorkflowFileRow
from graphwright.publishing.tables import VersionRow
from graphwright.runs.hold import held_since
from graphwright.runs.tables import DocumentRow
from graphwright.saved_tests.tables import SavedTestRow
from graphwright.storage.columns import now
from graphwright.storage.locks import to_remove
from graphwright.triggers.tables import ScheduleRow
from graphwright.workflows.tables import WorkflowRow

# How long an upload may wait for its run.
UNUSED_FILES_KEPT = timedelta(days=1)
_BATCH_SIZE = 100
_IS_HELD = exists().where(col(RunFileRow.file) == FileRow.id)
_WORKFLOW_PARTS = (
    (select(WorkflowRow.id), WorkflowRow.document),
    (select(SavedTestRow.id), SavedTestRow.body),
    (select(ScheduleRow.id), ScheduleRow.input),
    (
        select(DocumentRow.hash).join(VersionRow, col(VersionRow.document) == DocumentRow.hash),
        DocumentRow.body,
    ),
)


def _unused(wanted_before: datetime) -> SelectOfScalar[FileRow]:
    return select(FileRow).where(FileRow.wanted_at < wanted_before, ~_IS_HELD)


def remove_unused_files(store: FileStore, wanted_before: datetime) -> int:
    count = 0
    while True:
        with store.database.read() as session:
            rows = (
                [] if held_since(session) else session.exec(_unused(wanted_before).limit(_BATCH_SIZE)).all()
            )
        if not rows:
            return count
        count += sum(remove_if_unused(store, row.id, wanted_before) for row in rows)


def remove_if_unused(store: FileStore, id: str, wanted_before: datetime) -> bool:
    """One file in each transaction, since the store may be slow."""
    is_in_a_workflow = store.database.fetch(_is_in_a_workflow, id)
    store.has(id)  # A store that is down must fail here, and not while every writer waits.
    with store.database.write() as transaction:
        # The second query sees a run that took the file while we waited for its lock.
        transaction.exec(to_remove(select(FileRow.id).filter_by(id=id))).all()
        if (row := transaction.exec(_unused(wanted_before).filter_by(id=id)).first()) is None:
            return False
        if is_in_a_workflow:
            row.wanted_at = max(now(), wanted_before)
        else:
            store.remove(transaction, row)
        return not is_in_a_workflow


def _is_in_a_workflow(session: Session, id: str) -> bool:
    return session.exec(select(WorkflowFileRow).filter_by(file=id)).first() is not None and any(
        session.exec(query.where(type_coerce(column, Text).contains(id)).limit(1)).first()
        for query, column in _WORKFLOW_PARTS
    )
