"""Foreign keys, a run's count of crashes, when a schedule was planned, and the health check's table."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"

_TO_RUN, _TO_WORKFLOW = ("run", "run", "id"), ("workflow", "workflow", "id")
_TO_DOCUMENT = ("document", "document", "hash")
# By table: each column, and the table and column that it refers to.
_REFERENCES = {
    "run": [_TO_DOCUMENT],
    "event": [_TO_RUN],
    "memo": [_TO_RUN],
    "pause": [_TO_RUN],
    "signal": [_TO_RUN],
    "recorded_call": [_TO_RUN],
    "receipt": [_TO_RUN, _TO_WORKFLOW],
    "chat_request": [_TO_RUN, _TO_WORKFLOW],
    "version": [_TO_DOCUMENT, _TO_WORKFLOW],
    "credential": [_TO_WORKFLOW],
    "schedule": [_TO_WORKFLOW],
    "saved_test": [_TO_WORKFLOW],
    "past_draft": [_TO_WORKFLOW],
    "account_pass": [("account", "account", "name")],
}
_INDEXES = [
    ("run", "document"),
    ("version", "document"),
    ("receipt", "run"),
    ("chat_request", "run"),
    ("chat_request", "workflow"),
    ("schedule", "planned_at"),
]


def upgrade() -> None:
    op.create_table(
        "write_check",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("body", sa.LargeBinary(), nullable=False),
    )
    op.add_column("run", sa.Column("crashes", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("schedule", sa.Column("planned_at", sa.DateTime()))
    # So each schedule is planned again, which mends one that a wrong clock has silenced.
    op.execute("UPDATE schedule SET planned_at = next_at")
    for table, references in _REFERENCES.items():
        with op.batch_alter_table(table) as changes:
            for column, parent, key in references:
                cascades = parent != "document"
                if cascades:  # Nothing can reach a row whose owner was deleted while it was being added.
                    owner = f"SELECT 1 FROM {parent} WHERE {parent}.{key} = {table}.{column}"
                    op.execute(f"DELETE FROM {table} WHERE NOT EXISTS ({owner})")
                changes.create_foreign_key(
                    f"fk_{table}_{column}",
                    parent,
                    [column],
                    [key],
                    ondelete="CASCADE" if cascades else None,
                    deferrable=True,
                    initially="DEFERRED",
                )
    for table, column in _INDEXES:
        op.create_index(f"ix_{table}_{column}", table, [column])
