"""Executes a run's job, until the run ends or has to wait."""

import asyncio
import contextvars
import logging
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial

from sqlalchemy import bindparam
from sqlmodel import col, select, update

from graphwright.runs import crashes, status
from graphwright.runs.answers import Answers, while_taking_answers
from graphwright.runs.event_types import RunFailed, RunResumed, RunSucceeded, RunWaiting
from graphwright.runs.freezes import Freezes
from graphwright.runs.host import RunHost
from graphwright.runs.journal import GivenUp, LostLease, Unstorable
from graphwright.runs.locking import find_locked, lock_run
from graphwright.runs.node_services import NodeServices
from graphwright.runs.pinning import PinnedDocuments
from graphwright.runs.tables import ACTIVE, PauseRow, RunRow
from graphwright.runtime.host import Draining, HostError
from graphwright.runtime.scope import Scope
from graphwright.storage.batches import BatchWriter
from graphwright.storage.columns import new_id
from graphwright.storage.database import Database, Transaction
from graphwright_nodes.kit import Json, NodeError, Suspended

# How a job ended. RunResumed means that the run needs a new job.
_Result = RunSucceeded | RunFailed | RunWaiting | RunResumed

_MARK_ANSWERS_SEEN = (
    update(PauseRow)
    .where(col(PauseRow.run) == bindparam("run_id"), col(PauseRow.unseen))
    .values(unseen=False)
    .returning(col(PauseRow.key))
)

log = logging.getLogger(__name__)


class Executor:
    def __init__(
        self,
        database: Database,
        documents: PinnedDocuments,
        services: NodeServices,
        worker: str,
        live_workers: Callable[[], list[str]],
    ) -> None:
        self._database, self._documents, self._services, self._worker = database, documents, services, worker
        self._live_workers, self._freezes = live_workers, Freezes()
        self._writer, self._trials = BatchWriter(database), crashes.Trials()
        # For each run that this process executes: its tasks, and the generation that each is for.
        self.tasks: dict[str, dict[asyncio.Task[None], int]] = {}
        self.is_draining = False
        self._answers = Answers(database)

    async def execute(self, run_id: str, generation: int) -> None:
        # The work has its own task, so that cancelling it doesn't cancel the job.
        task = asyncio.create_task(self._execute(run_id, generation), context=contextvars.Context())
        tasks = self.tasks.setdefault(run_id, {})
        tasks[task] = generation
        try:
            await asyncio.wait([task])
        finally:
            del tasks[task]
            if not tasks:
                del self.tasks[run_id]

    def running(self) -> list[tuple[str, int]]:
        """Each run that this process executes, with the generation. Any thread may ask."""
        return [(run, each) for run, tasks in self.tasks.copy().items() for each in tasks.copy().values()]

    async def stop(self, run_id: str, last_generation: int) -> None:
        """Returns once the work on this generation, and on earlier ones, has stopped."""
        running = self.tasks.get(run_id, {})
        if tasks := [task for task, generation in running.items() if generation <= last_generation]:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def drain(self, seconds: float) -> None:
        """Queues each run again when its current step ends, or after `seconds` at the latest."""
        self.is_draining = True
        if self.tasks and seconds:
            log.warning("Draining: waiting up to %g s for the steps of %d runs", seconds, len(self.tasks))
        deadline = time.monotonic() + seconds
        while self.tasks and time.monotonic() < deadline:
            time.sleep(0.05)
        self._queue_again(self.running())

    def _queue_again(self, runs: list[tuple[str, int]]) -> None:
        with self._database.write() as transaction:
            for run_id, generation in sorted(runs):
                run = lock_run(transaction, run_id)
                if run.status in ACTIVE and run.generation == generation:
                    status.enqueue(transaction, run, RunResumed(recovered=True))

    async def _execute(self, run_id: str, generation: int) -> None:
        try:
            async with AsyncExitStack() as trial:
                news = trial.enter_context(self._answers.watch(run_id))
                claim = partial(self._claim, run_id, generation)
                run, host = await asyncio.wrap_future(self._writer.submit(partial(claim, is_tried=False)))
                if run and not host:
                    watch = await trial.enter_async_context(self._trials.trial(run))
                    run, host = await asyncio.wrap_future(self._writer.submit(partial(claim, is_tried=True)))
                    if host:
                        watch(host.journal)
                if run and host:
                    result = await self._run_graph(run, host, news)
                    host.journal.act(partial(self._store_result, result, host.left_pauses))
                    await host.journal.flush()
        except LostLease:
            pass
        except GivenUp:
            await asyncio.to_thread(self._queue_again, [(run_id, generation)])
        except Unstorable as fault:
            await asyncio.to_thread(self._fail_unstorable, run_id, generation, fault)
        except Exception:
            log.exception("Run %s can't be recorded; it will be tried again from its last step", run_id)

    def _claim(
        self, run_id: str, generation: int, transaction: Transaction, *, is_tried: bool
    ) -> tuple[RunRow | None, RunHost | None]:
        """Gives no run if the job has nothing to do, and no host if the run must wait for its trial."""
        run = find_locked(transaction, run_id)
        if run is None or run.generation != generation or run.status not in ACTIVE or run.on_hold:
            return None, None
        if run.lease:  # The job was recovered.
            has_crashed = run.lease.partition(":")[0] not in self._live_workers()
            crashes.recover(transaction, self._documents, run, has_crashed=has_crashed)
            return None, None
        if crashes.is_suspect(run) and not is_tried:
            return run, None
        run.status, run.lease = "running", f"{self._worker}:{new_id()}"
        woken = transaction.connection().execute(_MARK_ANSWERS_SEEN, {"run_id": run_id}).scalars().all()
        return run, RunHost(
            transaction,
            run,
            woken,
            self._database,
            self._documents,
            self._writer,
            self._services,
            lambda: self.is_draining,
            self._freezes,
        )

    async def _run_graph(self, run: RunRow, host: RunHost, news: asyncio.Event) -> _Result:
        try:
            program = await self._documents.program(run.document)

            async def run_scope() -> None:
                async def opening() -> dict[str, Json]:
                    return await scope.opening_values(program.plan, run.input, await host.thread_values())

                scope = Scope(program, host, program.plan)
                await scope.run(opening)

            await while_taking_answers(host, news, run_scope)
        except Suspended:
            host.rest()
            return RunWaiting()
        except NodeError as error:
            return RunFailed({**error.as_value(), **error.about})
        except Draining:
            return RunResumed(recovered=True)
        except HostError:
            raise
        except Exception as fault:
            log.exception("Run %s hit an internal error", run.id)
            message = "Graphwright itself failed; the server's log has the details. The run can be resumed."
            return RunFailed(NodeError("internal", message, type=type(fault).__name__).as_value())
        return RunSucceeded()

    def _store_result(self, result: _Result, left: set[str], transaction: Transaction, run: RunRow) -> None:
        unseen_answers = select(PauseRow.id).where(PauseRow.run == run.id, col(PauseRow.unseen))
        if isinstance(result, RunResumed):
            status.enqueue(transaction, run, result)
        elif not isinstance(result, RunWaiting):
            status.finish(transaction, self._documents, run, result)
        elif transaction.exec(unseen_answers.limit(1)).first():
            status.enqueue(transaction, run, RunResumed())  # An answer came while the job was running.
        else:
            status.suspend(transaction, run, left)

    def _fail_unstorable(self, run_id: str, generation: int, fault: Unstorable) -> None:
        error = NodeError("internal", f"A step made something that can't be stored: {fault!a:.300}")
        with self._database.write() as transaction:
            run = lock_run(transaction, run_id)
            if run.generation == generation and run.status in ACTIVE:
                status.finish(transaction, self._documents, run, RunFailed(error.as_value()))
