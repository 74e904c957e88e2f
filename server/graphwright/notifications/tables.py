"""The tables of announcements. A change here needs a migration in `storage/migrations`."""

from datetime import datetime
from typing import Any

from sqlalchemy import String
from sqlmodel import Field, SQLModel

from graphwright.notifications.services import Service
from graphwright.storage.columns import JsonText, UtcDateTime, new_id, now
from graphwright.storage.workspaces import in_a_workspace


class ApprovalWebhookRow(SQLModel, table=True):
    """The webhook's settings. This table has at most one row for each workspace."""

    __tablename__ = "approval_webhook"

    id: str = Field(default_factory=new_id, primary_key=True)
    workspace: str = Field(sa_column_args=in_a_workspace(deleted_with_it=True))
    # The URL, which often holds a secret, and the signing secrets.
    encrypted: str = Field(sa_column_kwargs={"name": "sealed"})
    host: str = Field(sa_type=JsonText)
    service: Service = Field(default="standard", sa_type=String)
    # The base URL for links to this server.
    site: str = Field(sa_type=JsonText)
    delivered_at: datetime | None = Field(default=None, sa_type=UtcDateTime)
    # Why the last attempt failed, if it did.
    error: str | None = Field(default=None, sa_type=JsonText)
    # The receiver asked for no messages until this time.
    paused_until: datetime | None = Field(default=None, sa_type=UtcDateTime)
    # The receiver answered 410 Gone.
    stopped: bool = False


class AnnouncementRow(SQLModel, table=True):
    """A message about an approval that hasn't been delivered to the webhook yet."""

    __tablename__ = "announcement"

    # Sent as `Webhook-Id`. For a new approval, it is the approval's id.
    id: str = Field(primary_key=True, sa_column_kwargs={"name": "approval"})
    workspace: str = Field(sa_column_args=in_a_workspace(deleted_with_it=True))
    facts: dict[str, Any] = Field(sa_type=JsonText)
    tries: int = 0
    next_at: datetime = Field(default_factory=now, sa_type=UtcDateTime, index=True)
