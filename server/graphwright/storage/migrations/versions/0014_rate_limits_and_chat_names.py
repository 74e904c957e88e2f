"""The rate limit of a key or a webhook, and the name by which chat clients find a version."""

import json

import sqlalchemy as sa
from alembic import op

from graphwright.hashing import digest

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("credential", sa.Column("rate_limit", sa.Integer()))
    op.add_column("version", sa.Column("chat_name", sa.Text()))
    op.add_column("version", sa.Column("chat_key", sa.String()))
    op.create_index("ix_version_chat_key", "version", ["chat_key"])

    connection = op.get_bind()
    for workflow, number, hash in connection.execute(
        sa.text("SELECT workflow, number, document FROM version")
    ).all():
        body = connection.scalar(sa.text("SELECT body FROM document WHERE hash = :hash"), {"hash": hash})
        if (name := _chat_name(body)) is not None:
            connection.execute(
                sa.text(
                    "UPDATE version SET chat_name = :name, chat_key = :key "
                    "WHERE workflow = :workflow AND number = :number"
                ),
                {
                    "name": json.dumps(name, ensure_ascii=False),
                    "key": digest(name),
                    "workflow": workflow,
                    "number": number,
                },
            )


def _chat_name(body: str) -> str | None:
    document = json.loads(body)
    state, output = document.get("state") or {}, document.get("output")
    for field in document.get("input") or ():
        if state.get(field, {}).get("type") == "messages" and (output is None or field in output):
            return str(document.get("name", "Untitled"))
    return None
