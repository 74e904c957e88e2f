"""Writes the audit log. Nothing changes or deletes an entry."""

from contextvars import ContextVar

from graphwright.audit.tables import AuditEntryRow
from graphwright.storage.database import Transaction
from graphwright_nodes.kit import Json

# The id of the account that sent the current request. The API's guard sets it.
acting_account: ContextVar[str | None] = ContextVar("acting_account", default=None)


def audit(
    transaction: Transaction,
    action: str,
    subject: str,
    *,
    by: str | None = None,
    workflow: str | None = None,
    workspace: str | None = None,
    **details: Json,
) -> None:
    """Call it in the transaction of the change: `audit(transaction, "person.removed", "ana", role="admin")`.

    `subject` is the name of what changed. `by` is an account's id, for a request that isn't signed in yet.
    Entries are kept for ever, so give no secret and no data of a run.
    """
    transaction.add(
        AuditEntryRow(
            action=action,
            account=by or acting_account.get(),
            subject=subject,
            workflow=workflow,
            workspace=workspace,
            details=details,
        )
    )
