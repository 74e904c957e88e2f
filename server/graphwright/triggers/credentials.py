"""API keys and webhooks: secrets that each let a program run one workflow."""

import secrets
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Literal

from pydantic import BaseModel
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from graphwright.accounts import tokens
from graphwright.accounts.person import Person, display_name
from graphwright.errors import NotSignedIn, Refusal, not_found
from graphwright.hashing import hash_secret
from graphwright.runs.hold import require_released
from graphwright.runs.starting import Origin
from graphwright.storage.columns import now
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import to_change, to_keep, to_remove
from graphwright.triggers.health import Health, health_of
from graphwright.triggers.tables import CredentialRow
from graphwright.workflows.store import audit_workflow, lock_workflow, require_workflow
from graphwright.workflows.tables import WorkflowRow
from graphwright_nodes.kit import Json

Kind = Literal["key", "webhook"]

_PREFIXES = {"key": "gwk_", "webhook": "gwh_"}
_MAX_MESSAGE_LENGTH = 500
_WORKING = select(CredentialRow).where(~col(CredentialRow.stopped))


class RefusedCall(BaseModel):
    at: datetime
    status: int
    message: str


class Credential(BaseModel):
    """`hint` is the end of the secret. `field` is the input that takes a webhook's whole body.

    `stopped` is true after its creator can no longer build in its workspace. Rotating starts it again.
    `refused` counts the calls that were refused since the last one that started a run.
    `rate_limit` is how many runs it may start in a minute, or null for the server's default.
    """

    id: str
    workflow: str
    kind: Kind
    name: str
    hint: str
    field: str | None
    created_by: str | None
    stopped: bool
    rate_limit: int | None
    created_at: datetime
    used_at: datetime | None
    refused: int
    last_refusal: RefusedCall | None
    health: Health


class NewCredential(Credential):
    secret: str


class WorkflowCredential(Credential):
    workspace: str
    workflow_name: str


@dataclass(frozen=True)
class Caller:
    """The key or webhook that sent a request."""

    id: str
    workspace: str
    workflow: str
    kind: Kind
    name: str
    field: str | None
    shares_threads: bool
    # The hash of the secret in the request. A rotation invalidates it.
    secret_hash: str
    rate_limit: int | None

    @property
    def origin(self) -> Origin:
        trigger = {"kind": self.kind, "id": self.id, "name": self.name}
        return Origin(None, trigger, self.id, self.shares_threads, self._authorize)

    def _authorize(self, transaction: Transaction) -> None:
        if transaction.exec(to_keep(_current(self))).first() is None:
            raise revoked(self)
        require_released(transaction)
        # If another start has the row, it stores the same. So a key's starts don't wait for each other.
        if row := transaction.exec(_current(self).with_for_update(key_share=True, skip_locked=True)).first():
            row.used_at, row.refused = now(), 0


def _view(session: Session, row: CredentialRow) -> Credential:
    creator = row.created_by and display_name(session, row.created_by)
    return Credential.model_validate(
        {**vars(row), "created_by": creator, "health": health_of(session, row.id)}
    )


def _lock(transaction: Transaction, workflow: str, kind: Kind, id: str) -> CredentialRow:
    row = transaction.exec(to_remove(select(CredentialRow).filter_by(id=id))).first()
    if row is None or (row.workflow, row.kind) != (workflow, kind):
        raise not_found(kind)
    return row


def _audit(transaction: Transaction, what: str, row: CredentialRow, **details: Json) -> None:
    audit_workflow(
        transaction, f"{row.kind}.{what}", row.workflow, name=row.name, credential=row.id, **details
    )


def _issue_secret(transaction: Transaction, row: CredentialRow, to: Person) -> NewCredential:
    secret = _PREFIXES[row.kind] + secrets.token_hex(32)
    row.secret_hash, row.hint, row.created_by, row.stopped = hash_secret(secret), secret[-4:], to.id, False
    transaction.add(row)
    return NewCredential(**vars(_view(transaction, row)), secret=secret)


def create(
    database: Database, by: Person, workflow: str, kind: Kind, name: str, field: str | None = None
) -> NewCredential:
    row = CredentialRow(workflow=workflow, kind=kind, name=name, field=field, secret_hash="", hint="")
    with database.write() as transaction:
        tokens.require_current(transaction, by)  # A person who is being removed must not get a new key.
        lock_workflow(transaction, workflow)
        _audit(transaction, "created", row)
        return _issue_secret(transaction, row, by)


def rotate(database: Database, by: Person, workflow: str, kind: Kind, id: str) -> NewCredential:
    """Replaces the secret. The credential keeps its runs and threads."""
    with database.write() as transaction:
        tokens.require_current(transaction, by)
        _audit(transaction, "rotated", row := _lock(transaction, workflow, kind, id))
        return _issue_secret(transaction, row, by)


def set_rate_limit(database: Database, workflow: str, kind: Kind, id: str, limit: int | None) -> Credential:
    with database.write() as transaction:
        row = _lock(transaction, workflow, kind, id)
        if limit != row.rate_limit:
            _audit(transaction, "limited", row, rate_limit=limit, before=row.rate_limit)
        row.rate_limit = limit
        return _view(transaction, row)


def revoke(database: Database, workflow: str, kind: Kind, id: str) -> None:
    with database.write() as transaction:
        _audit(transaction, "revoked", row := _lock(transaction, workflow, kind, id))
        transaction.delete(row)


def of_workflow(database: Database, workflow: str, kind: Kind) -> list[Credential]:
    query = select(CredentialRow).where(CredentialRow.workflow == workflow, CredentialRow.kind == kind)
    with database.read() as session:
        require_workflow(session, workflow)
        return [_view(session, row) for row in session.exec(query.order_by(col(CredentialRow.created_at)))]


def _created_by(account: str) -> SelectOfScalar[CredentialRow]:
    return _WORKING.where(CredentialRow.created_by == account).order_by(col(CredentialRow.created_at))


def of_account(session: Session, account: str) -> list[WorkflowCredential]:
    return [
        WorkflowCredential(
            **vars(_view(session, row)),
            workspace=workflow.workspace,
            workflow_name=workflow.document.get("name", "Untitled"),
        )
        for row in session.exec(_created_by(account)).all()
        if (workflow := require_workflow(session, row.workflow))
    ]


def transfer_or_stop(transaction: Transaction, account: str, workspace: str, new_owner: str | None) -> None:
    """Moves the account's API keys and webhooks there to `new_owner`. If that is None, stops them."""
    is_there = col(CredentialRow.workflow).in_(select(WorkflowRow.id).filter_by(workspace=workspace))
    for row in transaction.exec(to_remove(_created_by(account).where(is_there))).all():
        row.created_by, row.stopped = new_owner or account, new_owner is None
        _audit(transaction, "taken_over" if new_owner else "stopped", row)


def find_caller(session: Session, secret: str) -> Caller | None:
    query = select(CredentialRow, WorkflowRow.workspace).join(WorkflowRow)
    query = query.where(CredentialRow.secret_hash == hash_secret(secret), ~col(CredentialRow.stopped))
    for row, workspace in session.exec(query).all():
        own = row.model_dump(include={each.name for each in fields(Caller)})
        return Caller(**own, workspace=workspace)
    return None


def _current(caller: Caller) -> SelectOfScalar[CredentialRow]:
    """Finds nothing if the caller has been revoked, rotated or stopped since its request began."""
    return _WORKING.where(CredentialRow.secret_hash == caller.secret_hash)


def note_refusals(database: Database, caller: Caller, count: int, status: int, message: str) -> None:
    """`status` and `message` are those of the last refusal."""
    refusal = RefusedCall(at=now(), status=status, message=message[:_MAX_MESSAGE_LENGTH])
    with database.write() as transaction:
        if row := transaction.exec(to_change(_current(caller))).first():
            row.refused, row.last_refusal = row.refused + count, refusal.model_dump(mode="json")


def is_revoked(database: Database, caller: Caller) -> bool:
    with database.read() as session:
        return session.exec(_current(caller)).first() is None


def revoked(caller: Caller) -> Refusal:
    return NotSignedIn("unauthorized", f"The secret of this {caller.kind} no longer works.")
