"""The last push to each workflow."""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    workflow = sa.ForeignKey("workflow.id", ondelete="CASCADE", deferrable=True, initially="DEFERRED")
    op.create_table(
        "last_push",
        sa.Column("workflow", sa.String(), workflow, primary_key=True),
        sa.Column("file_id", sa.String()),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("by", sa.String(), nullable=False),
        sa.Column("folder", sa.String()),
        sa.Column("blobs", sa.Text(), nullable=False),
        sa.Column("hashes", sa.Text(), nullable=False),
        sa.Column("earlier", sa.Text(), nullable=False),
    )
