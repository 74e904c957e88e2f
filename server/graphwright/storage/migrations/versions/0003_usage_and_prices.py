"""A run's token use, and a connection's options."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("run", sa.Column("usage", sa.Text(), nullable=True))
    op.add_column("connection", sa.Column("options", sa.Text(), nullable=True))
