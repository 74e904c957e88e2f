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


class ApprovalRecordRow(SQLModel, table=True):
    """Who was asked and who decided what. The question, the values and the comments stay with the run."""

    __tablename__ = "approval_record"

    number: int | None = Field(default=None, primary_key=True)
    # The approval's id.
    id: str = Field(unique=True)
    run: str = Field(index=True)
    workflow: str = Field(index=True)
    workspace: str
    workflow_name: str = Field(sa_type=JsonText)
    version: int | None = None
    node: str
    title: str | None = Field(default=None, sa_type=JsonText)
    # Everybody who has been an assignee.
    asked: list[str] = Field(default_factory=list, sa_type=JsonText)
    required: int
    status: str = "pending"
    choice: str | None = Field(default=None, sa_type=JsonText)
    # Each is {account, choice, at, edited}.
    votes: list[dict[str, Any]] = Field(default_factory=list, sa_type=JsonText)
    asked_at: datetime = Field(sa_type=UtcDateTime, index=True)
    ended_at: datetime | None = Field(default=None, sa_type=UtcDateTime)
    erased_at: datetime | None = Field(default=None, sa_type=UtcDateTime)
