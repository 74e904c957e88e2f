"""The tables of what runs got from outside, and of the tests that were made from them."""

from datetime import datetime
from typing import Any

from sqlmodel import Field, SQLModel

from graphwright.storage.tables import JsonText, Moment, new_id, now


class CallRow(SQLModel, table=True):
    __tablename__ = "recorded_call"

    number: int | None = Field(default=None, primary_key=True)
    run: str = Field(index=True)
    visit: str
    # The run's turn, which tells a retry from a visit that began again after a crash, a wait or a resume.
    turn: int
    # {key, kind, request, result}
    body: dict[str, Any] = Field(sa_type=JsonText)


class SavedTestRow(SQLModel, table=True):
    __tablename__ = "saved_test"

    number: int | None = Field(default=None, primary_key=True)
    id: str = Field(default_factory=new_id, unique=True)
    workflow: str = Field(index=True)
    body: dict[str, Any] = Field(sa_type=JsonText)
    created_at: datetime = Field(default_factory=now, sa_type=Moment)
