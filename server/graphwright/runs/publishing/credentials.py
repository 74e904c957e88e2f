"""API keys and webhooks: secrets that each let a program run one workflow."""

import hashlib
import secrets
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict
from sqlmodel import Session, col, select

from graphwright.runs.engine import Engine
from graphwright.runs.refusal import not_found
from graphwright.runs.workflows import require_workflow
from graphwright.storage.publishing_tables import CredentialRow

Kind = Literal["key", "webhook"]

_PREFIXES = {"key": "gwk_", "webhook": "gwh_"}


class Credential(BaseModel):
    """`hint` is the end of the secret. `field` is the input that takes a webhook's whole body."""

    model_config = ConfigDict(from_attributes=True)

    id: str
    workflow: str
    kind: Kind
    name: str
    hint: str
    field: str | None
    created_at: datetime
    used_at: datetime | None


class NewCredential(Credential):
    secret: str


def _hash(secret: str) -> str:
    # A secret is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def create(engine: Engine, workflow: str, kind: Kind, name: str, field: str | None = None) -> NewCredential:
    secret = _PREFIXES[kind] + secrets.token_hex(32)
    row = CredentialRow(
        workflow=workflow, kind=kind, name=name, field=field, secret_hash=_hash(secret), hint=secret[-4:]
    )
    with engine.database.write() as transaction:
        require_workflow(transaction, workflow)
        transaction.add(row)
    return NewCredential.model_validate({**vars(row), "secret": secret})


def of_workflow(engine: Engine, workflow: str, kind: Kind) -> list[Credential]:
    query = select(CredentialRow).where(CredentialRow.workflow == workflow, CredentialRow.kind == kind)
    with engine.database.read() as session:
        require_workflow(session, workflow)
        rows = session.exec(query.order_by(col(CredentialRow.created_at)))
        return [Credential.model_validate(row) for row in rows]


def revoke(engine: Engine, workflow: str, kind: Kind, id: str) -> None:
    with engine.database.write() as transaction:
        row = transaction.get(CredentialRow, id)
        if row is None or (row.workflow, row.kind) != (workflow, kind):
            raise not_found(kind)
        transaction.delete(row)


def with_secret(session: Session, secret: str) -> Credential | None:
    row = session.exec(select(CredentialRow).where(CredentialRow.secret_hash == _hash(secret))).first()
    return Credential.model_validate(row) if row else None


def is_revoked(engine: Engine, credential: Credential) -> bool:
    with engine.database.read() as session:
        return session.get(CredentialRow, credential.id) is None
