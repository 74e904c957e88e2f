"""The kinds of job: what each does, which queue it waits in, and which jobs the tables call for."""

from collections.abc import Callable
from typing import Any, NamedTuple

from dbos import DBOS
from sqlmodel import Session, col, select

from graphwright.hooks import Job
from graphwright.knowledge import jobs as knowledge_jobs
from graphwright.knowledge.ingestion import Ingestion
from graphwright.notifications import announcer as announcements
from graphwright.notifications.announcer import Announcer
from graphwright.runs import pauses
from graphwright.runs.executor import Executor
from graphwright.runs.tables import ACTIVE, RunRow
from graphwright.storage.database import Database

_ACTIVE_RUNS = (
    select(RunRow.id, RunRow.generation)
    .where(col(RunRow.status).in_(ACTIVE), ~col(RunRow.in_line), ~col(RunRow.on_hold))
    .order_by(col(RunRow.number))
)


class Queue(NamedTuple):
    name: str
    # How many of its jobs one worker does at once.
    at_once: int
    # A new job wakes its queue, so only delayed jobs and missed signals wait for a poll.
    poll_seconds: float


class Kind(NamedTuple):
    queue: Queue
    work: Callable[..., Any]


def job_kinds(
    database: Database, executor: Executor, announcer: Announcer, ingestion: Ingestion, runs_at_once: int
) -> dict[str, Kind]:
    # A run's steps aren't DBOS's steps. Its journal stores them, under the run's lease.
    async def advance(run: str, generation: int) -> None:
        await executor.execute(run, generation)

    def expire(pause: str) -> None:
        DBOS.run_step({"name": "expire"}, pauses.expire, database, pause)

    def announce(id: str, at: str) -> None:
        if attempt := DBOS.run_step({"name": "send"}, announcer.send, id, at):
            DBOS.run_step({"name": "record"}, announcer.record, id, at, attempt)

    def index(edition: int) -> None:
        DBOS.run_step({"name": "index"}, ingestion.index, edition)

    def embed(edition: int) -> None:
        DBOS.run_step({"name": "embed"}, ingestion.embed, edition)

    runs = Queue("runs", runs_at_once, 0.25)
    return {
        "advance": Kind(runs, advance),
        "expire": Kind(runs, expire),
        "announce": Kind(Queue("announcements", 10, 1), announce),
        # Two queues, so that a slow embedding service doesn't block other uploads.
        "index": Kind(Queue("indexing", 1, 1), index),
        "embed": Kind(Queue("embedding", 1, 1), embed),
    }


def due_jobs(session: Session) -> list[Job]:
    """The jobs that should be waiting or running now, except for deadlines."""
    runs = [Job("advance", tuple(run)) for run in session.exec(_ACTIVE_RUNS)]
    return [*runs, *announcements.due_jobs(session), *knowledge_jobs.due_jobs(session)]
