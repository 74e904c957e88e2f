"""Places the jobs "advance this run" and "this pause is due" with DBOS.

A job carries only ids, and repeating one does no harm. So the runs' own tables stay the truth, and
`upkeep` can place again whatever a crash kept from being placed.
"""

import logging
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from dbos import DBOS, SetEnqueueOptions, SetWorkflowID
from dbos._serialization import DBOSPortableJSONSerializer

from graphwright.runs import pauses
from graphwright.runs.advance import advance
from graphwright.runs.engine import Engine
from graphwright.storage.database import sqlite_engine

QUEUE = "runs"
# DBOS runs only the jobs of its own version, so this never changes.
_APPLICATION_VERSION = "graphwright-1"

log = logging.getLogger(__name__)


class DurableDispatcher:
    """DBOS is one to a process, and so is this."""

    def __init__(self, engine: Engine) -> None:
        @DBOS.workflow(name="advance")
        async def advance_job(run: str, turn: int) -> None:
            await advance(engine, run, turn)

        @DBOS.workflow(name="expire")
        def expire_job(pause: str) -> None:
            pauses.expire(engine, pause)

        self._advance_job, self._expire_job = advance_job, expire_job
        # Jobs are placed from a thread of their own, outside whatever DBOS job asked for them.
        self._placer = ThreadPoolExecutor(1, "dispatch")
        DBOS(
            config={
                "name": "graphwright",
                "application_version": _APPLICATION_VERSION,
                "system_database_url": "sqlite:///dispatch",
                "system_database_engine": sqlite_engine(
                    engine.folder / "dispatch.sqlite", synchronous="NORMAL"
                ),
                "serializer": DBOSPortableJSONSerializer(),
                "log_level": "ERROR",
            }
        )
        engine.dispatcher = self
        engine.call(self._launch())
        DBOS.register_queue(QUEUE, polling_interval_sec=0.25, on_conflict="always_update")

    async def _launch(self) -> None:
        DBOS.launch()  # Launched on the runs' event loop, DBOS runs its async jobs there.

    def advance(self, run: str, turn: int) -> None:
        self._placer.submit(self._place, f"{run}:{turn}", None, self._advance_job, run, turn)

    def expire(self, pause: str, seconds: float) -> None:
        self._placer.submit(self._place, pause, seconds or None, self._expire_job, pause)

    def _place(self, id: str, delay: float | None, job: Any, *arguments: str | int) -> None:
        try:
            with SetWorkflowID(id), SetEnqueueOptions(delay_seconds=delay):
                DBOS.enqueue_workflow(QUEUE, job, *arguments)
            DBOS.wake_queue(QUEUE)
        except Exception:
            log.exception("The job %s can't be placed; it will be tried again", id)

    def prune(self) -> None:
        """DBOS keeps finished jobs for ever."""
        finished = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
        while jobs := DBOS.list_workflows(status=finished, limit=500, load_input=False, load_output=False):
            DBOS.delete_workflows([job.workflow_id for job in jobs])
