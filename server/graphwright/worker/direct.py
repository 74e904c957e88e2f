"""Dispatches without DBOS, for a run that lives only as long as its command."""

import asyncio
from typing import Any

from graphwright.event_loop import EventLoop
from graphwright.hooks import Job
from graphwright.runs import pauses
from graphwright.runs.executor import Executor
from graphwright.storage.database import Database, Transaction


def dispatch_directly(database: Database, executor: Executor, loop: EventLoop) -> None:
    async def do(kind: str, arguments: Any, delay: float) -> None:
        if kind == "advance":
            await executor.execute(*arguments)
        elif kind == "expire":
            await asyncio.sleep(delay)
            await asyncio.to_thread(pauses.expire, database, *arguments)

    def on_job_added(transaction: Transaction, job: Job, delay: float) -> None:
        transaction.after_commit(lambda: loop.submit(do(*job, delay)))

    database.hooks.job_added.add(on_job_added)
