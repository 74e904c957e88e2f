"""Files, and what refers to them."""

from uuid import uuid4

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def _key(name: str, column: str, on_delete: str | None = "CASCADE") -> sa.Column[str]:
    reference = sa.ForeignKey(column, ondelete=on_delete, deferrable=True, initially="DEFERRED")
    return sa.Column(name, sa.String(), reference, primary_key=True)


def _create_references(table: str, *keys: sa.Column[str]) -> None:
    op.create_table(table, *keys, *(sa.Column(name, sa.Text(), nullable=False) for name in ("name", "type")))


def upgrade() -> None:
    space = op.create_table("file_space", sa.Column("id", sa.String(), primary_key=True))
    op.bulk_insert(space, [{"id": uuid4().hex}])
    op.create_table(
        "file",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("wanted_at", sa.DateTime(), nullable=False, index=True),
    )
    _create_references("upload", _key("file", "file.id"), sa.Column("sender", sa.String(), primary_key=True))
    _create_references("run_file", _key("file", "file.id", None), _key("run", "run.id"))
    op.create_index("ix_run_file_run", "run_file", ["run"])
    _create_references("workflow_file", _key("file", "file.id"))
