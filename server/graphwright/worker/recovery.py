"""Finds the work that nobody is doing. Every worker does this."""

from sqlalchemy import exists
from sqlmodel import col, select

from graphwright.hooks import Job
from graphwright.runs import pauses
from graphwright.runs.executor import Executor
from graphwright.runs.tables import PauseRow, RunRow
from graphwright.storage.columns import now
from graphwright.storage.database import Database
from graphwright.storage.locks import lock
from graphwright.worker.dispatch import Dispatcher
from graphwright.worker.jobs import due_jobs
from graphwright.worker.workers import Workers

_DEADLINES = (
    select(PauseRow.id)
    .where(PauseRow.status == "pending")
    .where(~exists().where(col(RunRow.id) == PauseRow.run, col(RunRow.on_hold)))
    .order_by(col(PauseRow.expires_at))
)


class Recovery:
    """Acts on what two checks in a row find. One check could miss a new job, or a reconnecting worker."""

    def __init__(
        self, database: Database, executor: Executor, dispatcher: Dispatcher, workers: Workers
    ) -> None:
        self._database, self._executor = database, executor
        self._dispatcher, self._workers = dispatcher, workers
        self.reset_checks()

    def reset_checks(self) -> None:
        self._dead_before: set[str] = set()
        self._missing_before: set[Job] = set()

    def check(self) -> None:
        due, unfinished = self._database.fetch(due_jobs), self._dispatcher.unfinished_jobs()
        dead = {worker for _, worker in unfinished if worker} - {*self._workers.alive(), self._workers.id}
        missing = self._missing(due, unfinished)
        confirmed_dead, self._dead_before = dead & self._dead_before, dead - self._dead_before
        lost = [job for job in missing if job in self._missing_before]
        self._missing_before = set(missing) - self._missing_before
        if confirmed_dead:
            self._dispatcher.requeue_jobs_of(confirmed_dead)
        if lost:
            self._add_again(lost)

    def _missing(self, due: list[Job], unfinished: list[tuple[Job, str | None]]) -> list[Job]:
        """Work has no job after a restore, after a full disk failed its job, and after a crash on SQLite."""
        # For our own runs we ask the executor, which also knows of those that skipped the queue.
        held = {job for job, worker in unfinished if (job.kind, worker) != ("advance", self._workers.id)}
        held |= {Job("advance", running) for running in self._executor.running()}
        return [job for job in due if job not in held]

    def _add_again(self, lost: list[Job]) -> None:
        with self._database.write() as transaction:
            lock(transaction, "recovery")
            for job in self._missing(
                lost, self._dispatcher.unfinished_jobs()
            ):  # Another worker may be first.
                transaction.add_job(job)

    def expire_overdue_pauses(self) -> None:
        """Restored deadlines have no jobs, and a frozen worker can keep DBOS from starting delayed ones."""
        with self._database.read() as session:
            overdue = session.exec(_DEADLINES.where(col(PauseRow.expires_at) <= now())).all()
        for pause in overdue:
            pauses.expire(self._database, pause)
