"""Gives jobs to DBOS. Its tables are in our database, so a job is stored by the commit that calls for it."""

import inspect
import threading
from collections.abc import Callable
from contextvars import Context
from functools import wraps
from pathlib import Path
from typing import Any, cast

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions
from sqlalchemy import Engine

from graphwright.event_loop import EventLoop
from graphwright.hooks import Job
from graphwright.runs.executor import Executor
from graphwright.storage.changes import EVERYTHING
from graphwright.storage.database import Database, Transaction, sqlite_engine
from graphwright.worker.jobs import Kind, Queue

_APPLICATION = "graphwright"
# DBOS runs only the jobs of its own version, so this never changes.
_APPLICATION_VERSION = "graphwright-1"
# DBOS counts a job as running until just after its function has returned.
_SETTLE_SECONDS = 0.03


def _engine_for_dbos(database: Database) -> Engine:
    """Its commits don't wait for the disk. If one is lost, a job is done again."""
    if not database.postgres:
        return sqlite_engine(Path(str(database.engine.url.database)), synchronous="NORMAL")
    from graphwright.storage.postgres import postgres_engine

    # A worker that freezes while it takes jobs blocks those jobs for `idle_seconds`.
    return postgres_engine(
        database.engine.url, idle_seconds=10, pool_size=4, overflow=4, waits_for_disk=False
    )


def _topic(queue: Queue) -> str:
    return f"jobs:{queue.name}"


class Dispatcher:
    """DBOS is a singleton, so create only one dispatcher in a process."""

    def __init__(
        self,
        database: Database,
        executor: Executor,
        loop: EventLoop,
        kinds: dict[str, Kind],
        worker: str,
        *,
        is_worker: bool,
    ) -> None:
        self._database, self._executor, self._loop = database, executor, loop
        self._kinds, self._takes_jobs = kinds, is_worker
        self._queues = {kind.queue for kind in kinds.values()}
        for name, kind in kinds.items():
            DBOS.workflow(name=name)(self._then_waking(kind))
        engine, serializer = _engine_for_dbos(database), DBOSPortableJSONSerializer()
        DBOS(
            config={
                "name": _APPLICATION,
                "application_version": _APPLICATION_VERSION,
                "executor_id": worker,
                # Only the kind of database is taken from this.
                "system_database_url": "postgresql://unused@unused/dispatch"
                if database.postgres
                else "sqlite:///dispatch",
                "system_database_engine": engine,
                "use_listen_notify": False,
                "serializer": serializer,
                "log_level": "ERROR",
                # No job sends or awaits DBOS's messages, and none is on its schedules.
                "notification_listener_polling_interval_sec": 3600,
                "scheduler_polling_interval_sec": 3600,
            }
        )
        DBOS.listen_queues([queue.name for queue in self._queues if is_worker])
        loop.run(self._launch())
        for name, at_once, poll_seconds in self._queues:
            DBOS.register_queue(
                name,
                worker_concurrency=at_once,
                polling_interval_sec=poll_seconds,
                on_conflict="always_update",
            )
        self._client = DBOSClient(
            system_database_engine=engine, serializer=serializer, application_name=_APPLICATION
        )
        database.hooks.job_added.add(self._on_job_added)
        database.listeners.append(self._wake)

    async def _launch(self) -> None:
        DBOS.launch()  # Launched on the runs' event loop, DBOS runs its async jobs there.

    def _then_waking(self, kind: Kind) -> Callable[..., Any]:
        """A job that waits for a place in its queue would otherwise wait for the next poll too."""
        if inspect.iscoroutinefunction(kind.work):
            return kind.work

        @wraps(kind.work)
        def work(*arguments: Any) -> None:
            try:
                kind.work(*arguments)
            finally:
                threading.Timer(_SETTLE_SECONDS, self._wake, [{_topic(kind.queue)}]).start()

        return work

    def _wake(self, topics: set[str]) -> None:
        for queue in self._queues:
            if self._takes_jobs and not topics.isdisjoint((_topic(queue), EVERYTHING)):
                DBOS.wake_queue(queue.name)

    def _on_job_added(self, transaction: Transaction, job: Job, delay: float) -> None:
        kind = self._kinds[job.kind]
        if job.kind == "advance" and not self._database.postgres:
            # No other process can take the run, and the queue would slow it. Its row is its job.
            if not self._executor.is_draining:
                transaction.after_commit(lambda: Context().run(self._loop.submit, kind.work(*job.arguments)))
            return
        options = EnqueueOptions(
            workflow_name=job.kind, queue_name=kind.queue.name, app_version=_APPLICATION_VERSION
        )
        if delay > 0:
            options["delay_seconds"] = delay
        else:
            transaction.changed.add(_topic(kind.queue))
        self._client.enqueue_in_transaction(transaction, options, *job.arguments)

    def unfinished_jobs(self) -> list[tuple[Job, str | None]]:
        """Each job that is due, and the worker that has taken it."""
        return [
            (
                Job(cast(Any, job.name), tuple(job.input["args"] if job.input else ())),
                job.executor_id if job.status == "PENDING" else None,
            )
            for job in DBOS.list_workflows(status=["ENQUEUED", "PENDING"], load_output=False)
        ]

    def requeue_jobs_of(self, workers: set[str]) -> None:
        DBOS.recover_workflows(list(workers))
        self._wake({EVERYTHING})

    def stop_taking_jobs(self, seconds: int) -> None:
        """Those that have begun get `seconds` to end. Jobs can still be added."""
        self._takes_jobs = False
        threading.Thread(target=DBOS.destroy, kwargs={"workflow_completion_timeout_sec": seconds}).start()

    def prune(self) -> None:
        """Deletes finished jobs, which DBOS would keep forever."""
        finished = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
        while jobs := DBOS.list_workflows(status=finished, limit=500, load_input=False, load_output=False):
            DBOS.delete_workflows([job.workflow_id for job in jobs])
