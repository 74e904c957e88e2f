"""The table of workflows. A change here needs a migration in `storage/migrations`."""

from datetime import datetime
from typing import Any

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from graphwright.storage.columns import JsonText, UtcDateTime, new_id, now, refers_to
from graphwright.storage.workspaces import in_a_workspace


class WorkflowRow(SQLModel, table=True):
    __tablename__ = "workflow"
    __table_args__ = (Index("ix_workflow_workspace", "workspace", "updated_at"),)

    id: str = Field(default_factory=new_id, primary_key=True)
    # It never changes, so a run's copy of it stays true.
    workspace: str = Field(sa_column_args=in_a_workspace())
    revision: int = 1
    # The published version that triggers run.
    live: int | None = None
    # The version that is live, or was before the workflow went offline. Triggers hold its names.
    last_live: int | None = None
    document: dict[str, Any] = Field(sa_type=JsonText)
    created_at: datetime = Field(default_factory=now, sa_type=UtcDateTime)
    updated_at: datetime = Field(default_factory=now, sa_type=UtcDateTime)


class PastDraftRow(SQLModel, table=True):
    """The hash of a draft that was replaced. It tells an old copy in a file from an edited one."""

    __tablename__ = "past_draft"

    workflow: str = Field(primary_key=True, sa_column_args=refers_to("workflow.id"))
    hash: str = Field(primary_key=True)
