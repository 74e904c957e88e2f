"""Triggers name the live version's inputs, so they follow a rename when another version goes live."""

from sqlmodel import col, select

from graphwright.language.renames import Renaming
from graphwright.storage.database import Transaction
from graphwright.storage.locks import to_change
from graphwright.triggers.tables import CredentialRow, ScheduleRow


def follow_renames(transaction: Transaction, workflow: str, renaming: Renaming) -> None:
    for schedule in transaction.exec(to_change(select(ScheduleRow).filter_by(workflow=workflow))).all():
        schedule.input = renaming.values(schedule.input)
    credentials = select(CredentialRow).filter_by(workflow=workflow).order_by(col(CredentialRow.created_at))
    for webhook in transaction.exec(to_change(credentials)).all():
        if webhook.field:
            webhook.field = renaming.fields([webhook.field])[webhook.field] or webhook.field
