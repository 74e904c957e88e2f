"""The links through erased runs to their copies."""

import sqlalchemy as sa
from alembic import op

revision = "0025"
down_revision = "0024"


def upgrade() -> None:
    op.create_table(
        "copy_link",
        sa.Column("source", sa.String(), primary_key=True),
        sa.Column("heir", sa.String(), primary_key=True),
    )
