"""Places the jobs "advance this run" and "this pause is due" with DBOS.

A job carries only ids, and repeating one does no harm. So the runs' own tables stay the truth, and
`upkeep` can place again whatever a crash kept from being placed.
"""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from datetime import timedelta
from typing import Any

from dbos import DBOS, SetEnqueueOptions, SetWorkflowID
from dbos._serialization import DBOSPortableJSONSerializer
from sqlalchemy import Engine as SqlEngine

from graphwright.runs import pauses
from graphwright.runs.advance import advance
from graphwright.runs.engine import Engine
from graphwright.storage.database import sqlite_engine
from graphwright.storage.tables import now

QUEUE = "runs"
_NEW_JOB = "jobs"
# DBOS runs only the jobs of its own version, so this never changes.
_APPLICATION_VERSION = "graphwright-1"

log = logging.getLogger(__name__)


def job_id(run: str, turn: int) -> str:
    return f"{run}:{turn}"


def _job_store(engine: Engine) -> SqlEngine:
    if not engine.database.postgres:
        return sqlite_engine(engine.folder / "dispatch.sqlite", synchronous="NORMAL")
    from graphwright.storage.postgres import postgres_engine

    # A worker that freezes while it takes jobs keeps them from the others for this long.
    return postgres_engine(engine.database.engine.url, idle_seconds=10, pool_size=4, overflow=4)


class DurableDispatcher:
    """DBOS is one to a process, and so is this."""

    def __init__(self, engine: Engine, *, works: bool = True) -> None:
        self._engine = engine

        @DBOS.workflow(name="advance")
        async def advance_job(run: str, turn: int) -> None:
            await advance(engine, run, turn)

        @DBOS.workflow(name="expire")
        def expire_job(pause: str) -> None:
            pauses.expire(engine, pause)

        self._advance_job, self._expire_job = advance_job, expire_job
        # Jobs are placed from a thread of their own, outside whatever DBOS job asked for them.
        self._placer = ThreadPoolExecutor(1, "dispatch")
        store = _job_store(engine)
        self._dbos = DBOS(
            config={
                "name": "graphwright",
                "application_version": _APPLICATION_VERSION,
                # New at each start, so DBOS resumes nothing itself, and the log shows every recovery.
                "executor_id": engine.worker,
                # Only the kind of database is taken from this.
                "system_database_url": "postgresql://unused@unused/dispatch"
                if engine.database.postgres
                else "sqlite:///dispatch",
                "system_database_engine": store,
                "use_listen_notify": False,
                "serializer": DBOSPortableJSONSerializer(),
                "log_level": "ERROR",
                # No job sends or awaits DBOS's messages, and none is on its schedules.
                "notification_listener_polling_interval_sec": 3600,
                "scheduler_polling_interval_sec": 3600,
            }
        )
        engine.dispatcher = self
        DBOS.listen_queues([QUEUE] if works else [])
        engine.call(self._launch())
        # A new job wakes the queue, so only timers and missed signals wait for a poll.
        DBOS.register_queue(QUEUE, polling_interval_sec=0.25, on_conflict="always_update")
        engine.database.listeners.append(
            lambda topics: DBOS.wake_queue(QUEUE) if works and _NEW_JOB in topics else None
        )

    async def _launch(self) -> None:
        DBOS.launch()  # Launched on the runs' event loop, DBOS runs its async jobs there.

    def advance(self, run: str, turn: int) -> None:
        if self._engine.database.postgres or self._engine.draining:
            self._placer.submit(self._place, job_id(run, turn), None, self._advance_job, run, turn)
        else:
            # No other process could take it, so it is spared the queue. In a context of its own,
            # DBOS doesn't take it for a child of the job that asked for it.
            Context().run(asyncio.run_coroutine_threadsafe, self._start(run, turn), self._engine.loop)

    async def _start(self, run: str, turn: int) -> None:
        try:
            with SetWorkflowID(job_id(run, turn)):
                await DBOS.start_workflow_async(self._advance_job, run, turn)
        except Exception:
            log.exception("The job %s can't be started; it will be tried again", job_id(run, turn))

    def expire(self, pause: str, seconds: float) -> None:
        self._placer.submit(self._place, pause, seconds or None, self._expire_job, pause)

    def _place(self, id: str, delay: float | None, job: Any, *arguments: str | int) -> None:
        try:
            with SetWorkflowID(id), SetEnqueueOptions(delay_seconds=delay):
                DBOS.enqueue_workflow(QUEUE, job, *arguments)
            self._engine.database.announce(_NEW_JOB)
        except Exception:
            log.exception("The job %s can't be placed; it will be tried again", id)

    def in_hand_elsewhere(self) -> set[str]:
        """The ids of the jobs that wait in the queue, or that another live worker has taken."""
        others = set(self._engine.workers()) - {self._engine.worker}
        jobs = DBOS.list_workflows(status=["ENQUEUED", "PENDING"], load_input=False, load_output=False)
        return {job.workflow_id for job in jobs if job.status == "ENQUEUED" or job.executor_id in others}

    def stop_taking_jobs(self) -> None:
        # `DBOS.destroy` begins with this, but would stop the placing of jobs as well.
        for stop in self._dbos.background_thread_stop_events:
            stop.set()

    def finish_placing(self) -> None:
        self._placer.submit(lambda: None).result()

    def prune(self) -> None:
        """DBOS keeps finished jobs for ever."""
        finished = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
        while jobs := DBOS.list_workflows(status=finished, limit=500, load_input=False, load_output=False):
            DBOS.delete_workflows([job.workflow_id for job in jobs])
        # Those of dead workers never finish. Their runs were given new jobs long ago.
        workers, long_ago = self._engine.workers(), (now() - timedelta(hours=1)).isoformat()
        taken = DBOS.list_workflows(status="PENDING", end_time=long_ago, load_input=False, load_output=False)
        if abandoned := [job.workflow_id for job in taken if job.executor_id not in workers]:
            DBOS.delete_workflows(abandoned)
