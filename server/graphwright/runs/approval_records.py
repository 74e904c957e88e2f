"""Keeps the record of each approval up to date. The record outlives its run."""

from sqlmodel import select

from graphwright.audit.tables import ApprovalRecordRow
from graphwright.runs.tables import PauseRow, RunRow
from graphwright.storage.columns import now
from graphwright.storage.database import Transaction


def update_record(transaction: Transaction, run: RunRow, pause: PauseRow) -> None:
    """Call it after each change to an approval's assignees, votes or status."""
    record = transaction.exec(select(ApprovalRecordRow).filter_by(id=pause.id)).first() or ApprovalRecordRow(
        id=pause.id,
        run=run.id,
        workflow=run.workflow,
        workspace=run.workspace,
        workflow_name=run.workflow_name,
        version=run.version,
        node=pause.node,
        title=pause.request.get("title"),
        required=pause.request.get("required", 1),
        asked_at=pause.created_at,
    )
    record.asked = list(dict.fromkeys([*record.asked, *pause.assignees, *pause.delegates]))
    record.status, record.choice = pause.status, pause.answer["choice"] if pause.answer else None
    record.votes = [
        {
            "account": vote.get("account", vote["by"]),
            "choice": vote["choice"],
            "at": vote["at"],
            "edited": list(vote["values"]),
        }
        for vote in pause.votes
    ]
    if pause.status != "pending":
        record.ended_at = record.ended_at or now()
    transaction.add(record)
