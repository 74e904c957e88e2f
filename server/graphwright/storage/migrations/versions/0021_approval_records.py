"""The records of approvals, also of those that are already stored, and the notes of unfinished erasures."""

import json
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"

_BATCH_SIZE = 100
_APPROVALS = sa.text("""
    SELECT pause.number, pause.id, pause.run, run.workflow, run.workflow_name, run.version, pause.node,
        pause.status, pause.assignees, pause.request, pause.answer, pause.votes, pause.created_at
    FROM pause JOIN run ON run.id = pause.run
    WHERE pause.kind = 'approval' AND pause.number > :after ORDER BY pause.number LIMIT :limit
""").columns(created_at=sa.DateTime())
_CLOSED_AT = sa.text("""
    SELECT time FROM event WHERE run = :run AND type = 'approval.closed' AND data LIKE '%' || :id || '%'
""").columns(time=sa.DateTime())


def _record(pause: Any) -> dict[str, Any]:
    request, answer = json.loads(pause.request), json.loads(pause.answer or "null")
    ended_at = None
    if answer:
        ended_at = datetime.fromisoformat(answer["at"]).astimezone(UTC).replace(tzinfo=None)
    elif pause.status != "pending":
        ended_at = op.get_bind().scalar(_CLOSED_AT, {"run": pause.run, "id": pause.id})
    votes = [
        {
            "account": vote.get("account", vote["by"]),
            "choice": vote["choice"],
            "at": vote["at"],
            "edited": list(vote["values"]),
        }
        for vote in json.loads(pause.votes) or filter(None, [answer])
    ]
    copied = ("id", "run", "workflow", "workflow_name", "version", "node", "status")
    return {
        **{name: getattr(pause, name) for name in copied},
        "workspace": "default",
        "title": _json(request.get("title")),
        "asked": pause.assignees,
        "required": request.get("required", 1),
        "choice": _json(answer and answer["choice"]),
        "votes": _json(votes),
        "asked_at": pause.created_at,
        "ended_at": ended_at,
    }


def _json(value: Any) -> str | None:
    return None if value is None else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def upgrade() -> None:
    op.create_table("scrub_request", sa.Column("id", sa.String(), primary_key=True))
    records = op.create_table(
        "approval_record",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("id", sa.String(), nullable=False, unique=True),
        sa.Column("run", sa.String(), nullable=False, index=True),
        sa.Column("workflow", sa.String(), nullable=False, index=True),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("workflow_name", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer()),
        sa.Column("node", sa.String(), nullable=False),
        sa.Column("title", sa.Text()),
        sa.Column("asked", sa.Text(), nullable=False),
        sa.Column("required", sa.Integer(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("choice", sa.Text()),
        sa.Column("votes", sa.Text(), nullable=False),
        sa.Column("asked_at", sa.DateTime(), nullable=False, index=True),
        sa.Column("ended_at", sa.DateTime()),
        sa.Column("erased_at", sa.DateTime()),
    )
    after = 0
    while pauses := op.get_bind().execute(_APPROVALS, {"after": after, "limit": _BATCH_SIZE}).all():
        op.bulk_insert(records, list(map(_record, pauses)))
        after = pauses[-1].number
