"""What the processes on one PostgreSQL database agree on, and its keyword index."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    if op.get_bind().dialect.name != "postgresql":
        return
    op.create_table(
        "deployment",
        sa.Column("name", sa.String(), primary_key=True),
        sa.Column("value", sa.String(), nullable=False),
    )
    op.execute("""
        CREATE TABLE knowledge_words (
            base text NOT NULL,
            edition integer NOT NULL,
            position integer NOT NULL,
            length integer NOT NULL,
            counts jsonb NOT NULL,
            PRIMARY KEY (base, edition, position) INCLUDE (length)
        )
    """)
    op.execute("CREATE INDEX ix_knowledge_words_counts ON knowledge_words USING gin (counts)")
