"""The table of published versions. A change here needs a migration in `storage/migrations`."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from graphwright.storage.columns import JsonText, UtcDateTime, now, refers_to


class VersionRow(SQLModel, table=True):
    """A version never changes. `WorkflowRow.live` says which version is live."""

    __tablename__ = "version"

    workflow: str = Field(primary_key=True, sa_column_args=refers_to("workflow.id"))
    number: int = Field(primary_key=True)
    document: str = Field(index=True, sa_column_args=refers_to("document.hash", deleted_with_it=False))
    # The ids of the saved workflows that publishing copied into the document.
    filled_in: list[str] = Field(sa_type=JsonText)
    note: str = Field(sa_type=JsonText)
    by: str = Field(sa_type=JsonText)
    created_at: datetime = Field(default_factory=now, sa_type=UtcDateTime)
    # The document's name, if it holds a conversation, and a hash of it: a name may be of any length.
    chat_name: str | None = Field(default=None, sa_type=JsonText)
    chat_key: str | None = Field(default=None, index=True)
