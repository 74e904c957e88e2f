"""Finds one item's pauses among those of a large map."""

from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.drop_index("ix_pause_run", "pause")
    op.create_index("ix_pause_run", "pause", ["run", "status", "kind"])
    op.create_index("ix_pause_node", "pause", ["run", "node"])
    op.create_index("ix_pause_unseen", "pause", ["run", "unseen"])
