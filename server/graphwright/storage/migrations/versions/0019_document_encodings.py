"""A document's encoding, and which reader read it."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    for column in (
        sa.Column("encoding", sa.String()),
        sa.Column("needs_encoding", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("reader_version", sa.Integer(), nullable=False, server_default="0"),
    ):
        op.add_column("knowledge_edition", column)
