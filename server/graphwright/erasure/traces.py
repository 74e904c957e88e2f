"""What else tells of a run, and isn't deleted with its row."""

from collections.abc import Collection

from sqlmodel import col, delete, select, update

from graphwright.audit.tables import ApprovalRecordRow
from graphwright.notifications import webhook
from graphwright.notifications.tables import AnnouncementRow
from graphwright.runs.tables import CacheRow, CallRow, PauseRow
from graphwright.storage.columns import now
from graphwright.storage.database import Transaction
from graphwright.storage.paging import A_FEW_AT_A_TIME, in_batches


def erase_cache_entries(transaction: Transaction, runs: Collection[str], copies: Collection[str]) -> None:
    """Those that the runs filled or used, and those that a run with a copy of their data filled."""
    makers, used = {*runs, *copies}, []
    for batch in in_batches(runs):
        calls = select(CallRow.body).where(col(CallRow.run).in_(batch))
        bodies = transaction.exec(calls, execution_options=A_FEW_AT_A_TIME)
        used += [tuple(body["result"]["reply"]) for body in bodies if body["kind"] == "cache"]
    entries = transaction.exec(select(CacheRow.key, CacheRow.value), execution_options=A_FEW_AT_A_TIME)
    keys = [key for key, value in entries if value["made_by"][0] in makers or tuple(value["made_by"]) in used]
    for batch in in_batches(keys):
        transaction.exec(delete(CacheRow).where(col(CacheRow.key).in_(batch)))


def erase_approval_traces(transaction: Transaction, workspace: str, runs: Collection[str]) -> None:
    """A record loses its title, since a model writes that in a graph that is made at run time."""
    approvals = set[str]()
    for batch in in_batches(runs):
        approvals.update(transaction.exec(select(PauseRow.id).where(col(PauseRow.run).in_(batch))))
        records = update(ApprovalRecordRow).where(col(ApprovalRecordRow.run).in_(batch))
        transaction.exec(records.values(title=None, erased_at=now()))
    if approvals:
        webhook.lock_current(transaction, workspace)
        for announcement in transaction.exec(select(AnnouncementRow).filter_by(workspace=workspace)).all():
            if announcement.facts["id"] in approvals:
                transaction.delete(announcement)
