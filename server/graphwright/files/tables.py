"""The tables of files. A change here needs a migration in `storage/migrations`."""

from datetime import datetime

from sqlalchemy import BigInteger
from sqlmodel import Field, SQLModel

from graphwright.storage.columns import JsonText, UtcDateTime, now, refers_to
from graphwright.storage.workspaces import in_a_workspace


class FileSpaceRow(SQLModel, table=True):
    """The one row names this database's folder in the store. A restored copy gets another.

    So two databases can be given the same bucket, and neither removes the other's files.
    """

    __tablename__ = "file_space"

    id: str = Field(primary_key=True)


class FileRow(SQLModel, table=True):
    """It is added before its bytes are, and deleted after them. So no bytes are ever forgotten."""

    __tablename__ = "file"

    id: str = Field(primary_key=True)
    size: int = Field(sa_type=BigInteger)
    # When it was last stored, or found in a workflow. It is kept for a while after that.
    wanted_at: datetime = Field(default_factory=now, sa_type=UtcDateTime, index=True)


class Reference(SQLModel):
    """Each has its own name, since two people may store the same bytes."""

    name: str = Field(sa_type=JsonText)
    type: str = Field(sa_type=JsonText)


class UploadRow(Reference, table=True):
    """Lets its sender read the file, but doesn't keep it."""

    __tablename__ = "upload"

    file: str = Field(primary_key=True, sa_column_args=refers_to("file.id"))
    # The id of an account, a key or a webhook.
    sender: str = Field(primary_key=True)


class RunFileRow(Reference, table=True):
    """The run holds the file: its nodes may open it, and it is kept as long as the run."""

    __tablename__ = "run_file"

    file: str = Field(primary_key=True, sa_column_args=refers_to("file.id", deleted_with_it=False))
    run: str = Field(primary_key=True, index=True, sa_column_args=refers_to("run.id"))


class WorkflowFileRow(Reference, table=True):
    """A builder put the file in a draft, a saved test or a schedule. It is kept while any names it."""

    __tablename__ = "workflow_file"

    file: str = Field(primary_key=True, sa_column_args=refers_to("file.id"))
    workspace: str = Field(primary_key=True, sa_column_args=in_a_workspace(deleted_with_it=True))
