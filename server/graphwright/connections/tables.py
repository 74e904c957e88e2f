"""The table of connections. A change here needs a migration in `storage/migrations`."""

from typing import Any

from sqlmodel import Field, SQLModel

from graphwright.storage.columns import JsonText
from graphwright.storage.workspaces import in_a_workspace


class ConnectionRow(SQLModel, table=True):
    __tablename__ = "connection"

    workspace: str = Field(primary_key=True, sa_column_args=in_a_workspace())
    name: str = Field(primary_key=True)
    kind: str
    base_url: str
    model: str = Field(sa_type=JsonText)
    sealed: str
    # What is neither secret nor searched, such as prices.
    options: dict[str, Any] | None = Field(default=None, sa_type=JsonText)
