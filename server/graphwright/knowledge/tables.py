"""The tables of knowledge bases. A change here needs a migration in `storage/migrations`."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Index, LargeBinary, UniqueConstraint
from sqlmodel import Field, SQLModel

from graphwright.storage.columns import JsonText, UtcDateTime, new_id, now
from graphwright.storage.workspaces import in_a_workspace

TOPIC = "knowledge"
# Stands for the way that terms are made. `upgrading.py` indexes an edition again if it has a lower one.
INDEX_VERSION = 1
# Stands for the way that files are read. `rereading.py` deals with an edition that has a lower one.
READER_VERSION = 1

# The stages of an edition. One with an `error` stays at its stage until it is retried.
PENDING = ("queued", "reading", "indexing", "embedding")
READY = "ready"
# Replaced or deleted. It is hidden, and its chunks are deleted in batches.
DISCARDED = "discarded"


class BaseName(NamedTuple):
    """A name means a base only within one workspace."""

    workspace: str
    name: str


class BaseRow(SQLModel, table=True):
    __tablename__ = "knowledge_base"
    __table_args__ = (UniqueConstraint("workspace", "name", name="uq_knowledge_base_name"),)

    id: str = Field(default_factory=new_id, primary_key=True)
    workspace: str = Field(sa_column_args=in_a_workspace())
    name: str
    embeddings: dict[str, str | None] | None = Field(default=None, sa_type=JsonText)


class UploadRow(SQLModel, table=True):
    """A file's bytes, kept so that it can be indexed again."""

    __tablename__ = "knowledge_upload"

    id: str = Field(default_factory=new_id, primary_key=True)
    body: bytes = Field(sa_type=LargeBinary)


class EditionRow(SQLModel, table=True):
    """An edition is one file, split and embedded with one model.

    A document has at most one ready edition, which searches use, and one pending edition.
    """

    __tablename__ = "knowledge_edition"
    __table_args__ = (
        Index("ix_knowledge_edition_base", "base", "document"),
        # Vectors are cached by this number, so it must never be reused.
        {"sqlite_autoincrement": True},
    )

    number: int = Field(default=None, primary_key=True)
    base: str
    document: str = Field(default_factory=new_id)
    name: str = Field(sa_type=JsonText)
    upload: str = Field(index=True)
    size: int
    # As a person named it.
    encoding: str | None = None
    embeddings: dict[str, str | None] | None = Field(default=None, sa_type=JsonText)
    stage: str = Field(default="queued", index=True)
    chunks: int = 0
    # How many of the chunks have passed this stage.
    done: int = 0
    # The number of terms in all its chunks.
    terms: int = 0
    index_version: int = INDEX_VERSION
    reader_version: int = READER_VERSION
    needs_encoding: bool = False
    error: str | None = Field(default=None, sa_type=JsonText)
    warning: str | None = Field(default=None, sa_type=JsonText)
    created_at: datetime = Field(default_factory=now, sa_type=UtcDateTime)


class ChunkRow(SQLModel, table=True):
    __tablename__ = "knowledge_chunk"

    edition: int = Field(primary_key=True)
    position: int = Field(primary_key=True)
    page: int | None = None
    text: str = Field(sa_type=JsonText)
    headings: list[str] = Field(default_factory=list, sa_type=JsonText)
    # A unit vector, as little-endian float32.
    vector: bytes | None = Field(default=None, sa_type=LargeBinary)
