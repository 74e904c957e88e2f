"""The tables that outlive what they tell of, so they have no foreign keys. A change needs a migration."""

from datetime import datetime
from typing import Any

from sqlmodel import Field, SQLModel

from graphwright.storage.columns import JsonText, UtcDateTime, now


class AuditEntryRow(SQLModel, table=True):
    __tablename__ = "audit_entry"

    number: int | None = Field(default=None, primary_key=True)
    at: datetime = Field(default_factory=now, sa_type=UtcDateTime, index=True)
    action: str = Field(index=True)
    # The id of the account that acted. None for the server itself, and for a command on its machine.
    account: str | None = Field(default=None, index=True)
    subject: str = Field(sa_type=JsonText)
    workflow: str | None = Field(default=None, index=True)
    workspace: str | None = None
    details: dict[str, Any] = Field(sa_type=JsonText)
