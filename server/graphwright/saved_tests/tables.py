"""The table of saved tests. A change here needs a migration in `storage/migrations`."""

from datetime import datetime
from typing import Any

from sqlmodel import Field, SQLModel

from graphwright.storage.columns import JsonText, UtcDateTime, new_id, now, refers_to


class SavedTestRow(SQLModel, table=True):
    __tablename__ = "saved_test"

    number: int | None = Field(default=None, primary_key=True)
    id: str = Field(default_factory=new_id, unique=True)
    workflow: str = Field(index=True, sa_column_args=refers_to("workflow.id"))
    body: dict[str, Any] = Field(sa_type=JsonText)
    created_at: datetime = Field(default_factory=now, sa_type=UtcDateTime)
