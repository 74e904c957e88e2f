"""Groups, single sign-on, a run's starter, and the reminders and handovers of an approval."""

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"


def _key(name: str, column: str, *, index: bool = False) -> sa.Column[str]:
    reference = sa.ForeignKey(column, ondelete="CASCADE", deferrable=True, initially="DEFERRED")
    return sa.Column(name, sa.String(), reference, primary_key=True, index=index)


def upgrade() -> None:
    op.create_table("account_group", sa.Column("name", sa.String(), primary_key=True))
    op.create_table(
        "group_member",
        _key("group", "account_group.name"),
        _key("account", "account.name", index=True),
        sa.Column("from_provider", sa.Boolean(), primary_key=True),
    )
    op.create_table(
        "sign_on_mappings",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("body", sa.Text(), nullable=False),
    )
    for column in ("email", "identity"):
        op.add_column("account", sa.Column(column, sa.String()))
        op.create_index(f"ix_account_{column}", "account", [column], unique=True)
    op.add_column("run", sa.Column("starter", sa.Text()))
    for column in ("handovers", "delegates", "excused"):
        op.add_column("pause", sa.Column(column, sa.Text(), nullable=False, server_default="[]"))
    op.add_column("pause", sa.Column("reminders", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("pause", sa.Column("remind_at", sa.DateTime()))
    op.create_index("ix_pause_reminder", "pause", ["status", "remind_at"])
