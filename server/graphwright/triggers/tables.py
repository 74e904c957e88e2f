"""The tables of triggers. A change here needs a migration in `storage/migrations`."""

from datetime import datetime
from typing import Any

from sqlmodel import Field, SQLModel

from graphwright.storage.columns import JsonText, UtcDateTime, new_id, now, refers_to


class CredentialRow(SQLModel, table=True):
    """An API key or a webhook."""

    __tablename__ = "credential"

    id: str = Field(default_factory=new_id, primary_key=True)
    workflow: str = Field(index=True, sa_column_args=refers_to("workflow.id"))
    kind: str
    name: str = Field(sa_type=JsonText)
    secret_hash: str = Field(unique=True)
    hint: str
    # The input field that takes a webhook's whole body.
    field: str | None = Field(default=None, sa_type=JsonText)
    # The account that created or last rotated it. None in rows from before this column.
    created_by: str | None = None
    # True after that account can no longer build in the workflow's workspace.
    stopped: bool = False
    # Whether it may continue the threads whose owner is SHARED.
    shares_threads: bool = False
    created_at: datetime = Field(default_factory=now, sa_type=UtcDateTime)
    used_at: datetime | None = Field(default=None, sa_type=UtcDateTime)
    # The runs that it may start in a minute. None is the server's default.
    rate_limit: int | None = None
    # How many calls were refused since the last one that started a run.
    refused: int = 0
    last_refusal: dict[str, Any] | None = Field(default=None, sa_type=JsonText)


class ScheduleRow(SQLModel, table=True):
    __tablename__ = "schedule"

    id: str = Field(default_factory=new_id, primary_key=True)
    workflow: str = Field(index=True, sa_column_args=refers_to("workflow.id"))
    cron: str
    timezone: str
    input: dict[str, Any] = Field(sa_type=JsonText)
    # None while it is switched off.
    next_at: datetime | None = Field(default=None, sa_type=UtcDateTime, index=True)
    # The clock's time when `next_at` was worked out. If that is in the future, the clock was set back.
    planned_at: datetime | None = Field(default=None, sa_type=UtcDateTime, index=True)
    last_run: str | None = None
    # Why no run started at the last scheduled time.
    skipped: str | None = Field(default=None, sa_type=JsonText)
    created_at: datetime = Field(default_factory=now, sa_type=UtcDateTime)


class ChatRequestRow(SQLModel, table=True):
    """A chat request that started a run. It is kept until shortly after its client got the reply."""

    __tablename__ = "chat_request"

    id: str = Field(primary_key=True)
    # A hash of the caller and the request.
    fingerprint: str = Field(index=True)
    workflow: str = Field(index=True, sa_column_args=refers_to("workflow.id"))
    run: str = Field(index=True, sa_column_args=refers_to("run.id"))
    answered_at: datetime | None = Field(default=None, sa_type=UtcDateTime, index=True)
