"""A workspace's workflows as files have them."""

from sqlmodel import Session, col, select

from graphwright.audit.tables import AuditEntryRow
from graphwright.language.document import completed
from graphwright.language.links import with_links
from graphwright.saved_tests import store
from graphwright.storage.paging import Budget, read_page, stored_bytes
from graphwright.syncing.matching import file_ids
from graphwright.syncing.shapes import Pulled, hash_of
from graphwright.syncing.tables import LastPushRow
from graphwright.workflows.tables import WorkflowRow

_PAGE_SIZE = 100


def deleted_workflows(session: Session, workspace: str) -> list[str]:
    """Tells a file whose workflow was deleted here from one that this workspace never had."""
    query = select(AuditEntryRow.workflow).filter_by(action="workflow.deleted", workspace=workspace)
    return [id for id in session.exec(query) if id]


def pull_page(session: Session, workspace: str, after: str, by: str) -> tuple[list[Pulled], str | None]:
    """In the order of ids, so that a save between two pages hides no workflow."""
    ids = file_ids(session, workspace)

    def in_files(id: str) -> str:
        return ids.get(id) or id

    def view(row: WorkflowRow, budget: Budget) -> Pulled:
        item = Pulled(
            id=in_files(row.id),
            workflow=row.id,
            created_at=row.created_at,
            document=with_links(completed(row.document), in_files),
            tests=[test.body for test in store.rows(session, row.id)],
        )
        if last := session.get(LastPushRow, row.id):
            item.pushed, item.pushed_earlier, item.pushed_as = last.hashes, last.earlier, last.name
            item.pushed_from = last.folder if last.by == by else None
            item.pushed_blobs = last.blobs
            current = {hash_of(item.document), hash_of(completed(row.document))}
            item.undo_mark = last.undo_mark(current, row.revision)
        return budget.spend(item)

    query = select(WorkflowRow).where(WorkflowRow.workspace == workspace, WorkflowRow.id > after)
    size = stored_bytes(WorkflowRow.document)
    items, last_row = read_page(session, query.order_by(col(WorkflowRow.id)), size, _PAGE_SIZE, view)
    return items, last_row.id if last_row else None
