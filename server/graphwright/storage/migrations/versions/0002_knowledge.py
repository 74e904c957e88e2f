"""Knowledge bases. Each one's keyword index is made with it, in `word_index`."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "knowledge_base",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("name", sa.String(), nullable=False, unique=True),
        sa.Column("embeddings", sa.Text()),
    )
    op.create_table(
        "knowledge_upload",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("body", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "knowledge_edition",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("base", sa.String(), nullable=False),
        sa.Column("document", sa.String(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("upload", sa.String(), nullable=False, index=True),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("embeddings", sa.Text()),
        sa.Column("stage", sa.String(), nullable=False, index=True),
        sa.Column("chunks", sa.Integer(), nullable=False),
        sa.Column("done", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("warning", sa.Text()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_knowledge_edition_base", "knowledge_edition", ["base", "document"])
    op.create_table(
        "knowledge_chunk",
        sa.Column("edition", sa.Integer(), primary_key=True),
        sa.Column("position", sa.Integer(), primary_key=True),
        sa.Column("page", sa.Integer()),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary()),
    )
