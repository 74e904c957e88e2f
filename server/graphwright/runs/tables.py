"""The tables of runs. A change here needs a migration in `storage/migrations`."""

from datetime import datetime
from typing import Any

from sqlalchemy import Index, LargeBinary, text
from sqlmodel import Field, SQLModel

from graphwright.storage.columns import JsonText, UtcDateTime, new_id, now, refers_to

ACTIVE = ("queued", "running")
UNFINISHED = (*ACTIVE, "waiting", "paused")
# The owner of the threads that people and schedules start.
TEAM = ""
# The owner of the published threads that were stored before threads had owners.
SHARED = "shared"


class DocumentRow(SQLModel, table=True):
    """A pinned document. All runs of the same document share one row."""

    __tablename__ = "document"

    hash: str = Field(primary_key=True)
    body: dict[str, Any] = Field(sa_type=JsonText)


class RunRow(SQLModel, table=True):
    __tablename__ = "run"
    __table_args__ = (
        Index("ix_run_workflow", "workflow", "number"),
        Index("ix_run_workspace", "workspace", "number", "status"),
        Index("ix_run_thread", "thread_key", "workflow", "number"),
        Index("ix_run_status", "status", "number"),
        Index("ix_run_trigger", "trigger_id", "number"),
    )

    number: int | None = Field(default=None, primary_key=True)
    id: str = Field(default_factory=new_id, unique=True)
    # Its workflow's, which it may outlast.
    workspace: str
    workflow: str
    workflow_name: str = Field(sa_type=JsonText)
    document: str = Field(index=True, sa_column_args=refers_to("document.hash", deleted_with_it=False))
    thread: str = Field(sa_type=JsonText)
    # A hash, since a thread may be any text, of any length.
    thread_key: str
    # The id of the key or webhook whose thread this is, or TEAM or SHARED.
    thread_owner: str = TEAM
    status: str = "queued"
    input: dict[str, Any] = Field(sa_type=JsonText)
    error: dict[str, Any] | None = Field(default=None, sa_type=JsonText)
    # None for a run of the draft.
    version: int | None = None
    # The key, webhook or schedule that started it.
    trigger: dict[str, Any] | None = Field(default=None, sa_type=JsonText)
    trigger_id: str | None = None
    # The accounts that started, forked or resumed this run. A fork inherits them.
    started_by: list[str] = Field(default_factory=list, sa_type=JsonText)
    # The `name` and `email` of the account that started it, or the run that it was forked from.
    starter: dict[str, str | None] | None = Field(default=None, sa_type=JsonText)
    # True while it waits for earlier runs of its thread. It stays true if it is cancelled before it starts.
    in_line: bool = Field(default=False, sa_column_kwargs={"name": "held"})
    # True from a restore until an admin releases the run.
    on_hold: bool = False
    # The thread's last checkpoint when this run started.
    follows: str | None = None
    forked_from: str | None = None
    # The seq of the event of `forked_from` at which this fork began. Older forks have none.
    forked_at: int | None = None
    pause_before: list[str] = Field(default_factory=list, sa_type=JsonText)
    stepping: bool = False
    # Rises each time that the run is queued. A job for an earlier generation does nothing.
    generation: int = Field(default=1, sa_column_kwargs={"name": "turn"})
    # Identifies the only worker that may write to the run.
    lease: str | None = None
    # How many workers have died while they executed it, since it last finished a node.
    crashes: int = 0
    last_seq: int = 0
    usage: dict[str, Any] | None = Field(default=None, sa_type=JsonText)
    created_at: datetime = Field(default_factory=now, sa_type=UtcDateTime, index=True)
    finished_at: datetime | None = Field(default=None, sa_type=UtcDateTime)


class EventRow(SQLModel, table=True):
    __tablename__ = "event"
    __table_args__ = (
        Index(
            "ix_event_token",
            "time",
            sqlite_where=text("type = 'token'"),
            postgresql_where=text("type = 'token'"),
        ),
    )

    run: str = Field(primary_key=True, sa_column_args=refers_to("run.id"))
    seq: int = Field(primary_key=True)
    type: str
    time: datetime = Field(sa_type=UtcDateTime)
    node: str | None = None
    data: dict[str, Any] = Field(sa_type=JsonText)


class CheckpointRow(SQLModel, table=True):
    __tablename__ = "checkpoint"
    __table_args__ = (Index("ix_checkpoint_place", "run", "scope", "number", unique=True),)

    id: str = Field(primary_key=True)
    # Not a foreign key, because a checkpoint that another run starts from outlasts its own run.
    run: str
    scope: str
    number: int
    # The run's last event when this was stored.
    seq: int
    # The checkpoint that `body` is a diff from, or None for a full checkpoint.
    base: str | None = None
    # How many more bytes of diffs may follow before the next full checkpoint.
    budget: int
    body: bytes = Field(sa_type=LargeBinary)


class MemoRow(SQLModel, table=True):
    """A result from inside an unfinished step, kept so that the work isn't repeated."""

    __tablename__ = "memo"

    run: str = Field(primary_key=True, sa_column_args=refers_to("run.id"))
    step: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    value: Any = Field(sa_type=JsonText)


class PauseRow(SQLModel, table=True):
    """An approval, a wait node, a breakpoint, or the timeout of a visit that waits."""

    __tablename__ = "pause"
    __table_args__ = (
        Index("ix_pause_run", "run", "status", "kind"),
        Index("ix_pause_node", "run", "node"),
        Index("ix_pause_unseen", "run", "unseen"),
        Index("ix_pause_inbox", "kind", "status", "number", "workspace"),
        Index("ix_pause_due", "status", "expires_at"),
        Index("ix_pause_reminder", "status", "remind_at"),
    )

    number: int | None = Field(default=None, primary_key=True)
    id: str = Field(default_factory=new_id, unique=True)
    run: str = Field(sa_column_args=refers_to("run.id"))
    # Its run's, so that the inbox is counted from an index alone.
    workspace: str
    key: str
    kind: str
    node: str
    status: str = "pending"
    request: dict[str, Any] = Field(sa_type=JsonText)
    answer: dict[str, Any] | None = Field(default=None, sa_type=JsonText)
    # For an approval. They are copied from `request`, so that the inbox can query them.
    assignees: list[str] = Field(default_factory=list, sa_type=JsonText)
    bar_starter: bool = False
    # All votes in order, and the ids of the accounts whose votes count.
    votes: list[dict[str, Any]] = Field(default_factory=list, sa_type=JsonText)
    agreed: list[str] = Field(default_factory=list, sa_type=JsonText)
    # All handovers in order, and the names that they have left with a vote, or without one.
    handovers: list[dict[str, Any]] = Field(default_factory=list, sa_type=JsonText)
    delegates: list[str] = Field(default_factory=list, sa_type=JsonText)
    excused: list[str] = Field(default_factory=list, sa_type=JsonText)
    # How many reminders there have been since it opened or was handed over, and when the next is due.
    reminders: int = 0
    remind_at: datetime | None = Field(default=None, sa_type=UtcDateTime)
    # True if the pause has ended and no worker has loaded the result yet.
    unseen: bool = False
    created_at: datetime = Field(default_factory=now, sa_type=UtcDateTime)
    expires_at: datetime | None = Field(default=None, sa_type=UtcDateTime)


class SignalRow(SQLModel, table=True):
    """An event that was posted to a run before any node waited for it."""

    __tablename__ = "signal"

    number: int | None = Field(default=None, primary_key=True)
    run: str = Field(index=True, sa_column_args=refers_to("run.id"))
    name: str = Field(sa_type=JsonText)
    answer: dict[str, Any] = Field(sa_type=JsonText)


class HoldRow(SQLModel, table=True):
    """This table has one row while restored data is on hold."""

    __tablename__ = "hold"

    since: datetime = Field(default_factory=now, sa_type=UtcDateTime, primary_key=True)


class CacheRow(SQLModel, table=True):
    __tablename__ = "cache"

    key: str = Field(primary_key=True)
    value: dict[str, Any] = Field(sa_type=JsonText)
    expires_at: datetime = Field(sa_type=UtcDateTime, index=True)


class CallRow(SQLModel, table=True):
    __tablename__ = "recorded_call"

    number: int | None = Field(default=None, primary_key=True)
    run: str = Field(index=True, sa_column_args=refers_to("run.id"))
    visit: str
    # The run's generation. It tells a retry from a visit that restarted after a crash, a wait or a resume.
    generation: int = Field(sa_column_kwargs={"name": "turn", "key": "generation"})
    # {key, kind, request, result}
    body: dict[str, Any] = Field(sa_type=JsonText)


class ReceiptRow(SQLModel, table=True):
    """An idempotency key that has started a run. The key and the request are hashes."""

    __tablename__ = "receipt"

    key: str = Field(primary_key=True)
    workflow: str = Field(index=True, sa_column_args=refers_to("workflow.id"))
    request: str
    run: str = Field(index=True, sa_column_args=refers_to("run.id"))


class StoreItemRow(SQLModel, table=True):
    """An item in the store of a workflow's LangGraph programs."""

    __tablename__ = "store_item"
    __table_args__ = (Index("ix_store_item_place", "workflow", "namespace", "key", unique=True),)

    number: int | None = Field(default=None, primary_key=True)
    workflow: str = Field(sa_column_args=refers_to("workflow.id"))
    # A hash for each label, and one for the key, since they may be any text.
    namespace: str
    key: str
    body: dict[str, Any] = Field(sa_type=JsonText)
