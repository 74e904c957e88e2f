"""What else tells of a run, and isn't deleted with its row."""

from collections.abc import Collection

from sqlmodel import col, delete, select, update

from graphwright.audit.tables import ApprovalRecordRow
from graphwright.notifications import webhook
from graphwright.notifications.tables import AnnouncementRow
from graphwright.runs.tables import CacheRow, CallRow, PauseRow
from graphwright.storage.columns import now
from graphwright.storage.database import Transaction
from graphwright.storage.locks import to_change
from graphwright.storage.paging import A_FEW_AT_A_TIME, in_batches
from graphwright.triggers.tables import CredentialRow

_ERASED_REASON = "The reason was erased with a run, since it may have quoted that run's data."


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


def erase_refusals(transaction: Transaction, workflow: str) -> None:
    """A key's last refusal may quote a first try at the same input. Nothing ties it to one run."""
    credentials = select(CredentialRow).filter_by(workflow=workflow).order_by(col(CredentialRow.id))
    for row in transaction.exec(to_change(credentials)).all():
        if row.last_refusal:
            row.last_refusal = {**row.last_refusal, "message": _ERASED_REASON}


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
