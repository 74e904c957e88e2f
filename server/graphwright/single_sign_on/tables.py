"""The table of single sign-on. A change here needs a migration in `storage/migrations`."""

from typing import Any

from sqlmodel import Field, SQLModel

from graphwright.storage.columns import JsonText, new_id


class MappingsRow(SQLModel, table=True):
    """This table has at most one row."""

    __tablename__ = "sign_on_mappings"

    id: str = Field(default_factory=new_id, primary_key=True)
    body: dict[str, Any] = Field(sa_type=JsonText)
