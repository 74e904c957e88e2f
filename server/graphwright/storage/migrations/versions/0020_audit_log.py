"""The audit log."""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.create_table(
        "audit_entry",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("at", sa.DateTime(), nullable=False, index=True),
        sa.Column("action", sa.String(), nullable=False, index=True),
        sa.Column("account", sa.String(), index=True),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("workflow", sa.String(), index=True),
        sa.Column("workspace", sa.String()),
        sa.Column("details", sa.Text(), nullable=False),
    )
