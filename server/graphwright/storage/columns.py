"""The column types and default values that all tables share."""

import uuid
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import Field
from pydantic_core import from_json, to_json
from sqlalchemy import DateTime, Dialect, ForeignKey, Text, TypeDecorator

# Bounded, because a time zone conversion overflows near the years 1 and 9999.
Date = Annotated[datetime, Field(gt=datetime(1900, 1, 1), lt=datetime(9000, 1, 1))]


def new_id() -> str:
    return uuid.uuid4().hex


def now() -> datetime:
    return datetime.now(UTC)


def refers_to(column: str, *, deleted_with_it: bool = True) -> list[ForeignKey]:
    """For a field's `sa_column_args`. It is checked at the commit, so rows can be added in any order."""
    on_delete = "CASCADE" if deleted_with_it else None
    return [ForeignKey(column, ondelete=on_delete, deferrable=True, initially="DEFERRED")]


class JsonText(TypeDecorator[Any]):
    """Users' text goes in as JSON too, since PostgreSQL's own types refuse NUL."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else to_json(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else from_json(value)


class UtcDateTime(TypeDecorator[datetime]):
    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.astimezone(UTC).replace(tzinfo=None) if value and value.tzinfo else value

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)
