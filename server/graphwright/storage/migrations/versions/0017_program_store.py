"""The store of LangGraph programs."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    workflow = sa.ForeignKey("workflow.id", ondelete="CASCADE", deferrable=True, initially="DEFERRED")
    op.create_table(
        "store_item",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("workflow", sa.String(), workflow, nullable=False),
        sa.Column("namespace", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
    )
    op.create_index("ix_store_item_place", "store_item", ["workflow", "namespace", "key"], unique=True)
