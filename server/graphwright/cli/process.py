"""What `serve` and `worker` share: opening the data, and stopping."""

import gc
import logging
import os
import signal
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import click
from filelock import FileLock

from graphwright.cli.errors import explain_errors
from graphwright.cli.files import mcp_programs, open_project
from graphwright.cli.logs import start_logging
from graphwright.connections.addresses import AddressRule
from graphwright.connections.secret_key import open_vault
from graphwright.connections.vault import owner_token
from graphwright.files.store import open_store
from graphwright.knowledge.ingestion import Ingestion
from graphwright.knowledge.rereading import upgrade_in_background
from graphwright.notifications.announcer import Announcer
from graphwright.parts import Parts, node_services
from graphwright.runtime.program import load_langgraph
from graphwright.settings import Settings
from graphwright.storage.changes import EVERYTHING
from graphwright.storage.database import DATABASE_FILE, Database
from graphwright.worker.dispatch import Dispatcher
from graphwright.worker.jobs import job_kinds
from graphwright.worker.recovery import Recovery
from graphwright.worker.retention import keep_pruning
from graphwright.worker.upkeep import Upkeep

# Extra time after the drain, to hand over runs and answer the last requests.
SHUTDOWN_SECONDS = 4
# After Ctrl-C, how long the database gets to take the runs back.
_INTERRUPT_SECONDS = 3
# Delay loading LangGraph, so that the first requests are answered quickly.
_PRELOAD_DELAY_SECONDS = 0.2

log = logging.getLogger(__name__)


def prepare(settings: Settings) -> None:
    start_logging(settings)
    # What is loaded now stays, so one scan for garbage is enough.
    gc.set_threshold(gc.get_threshold()[0], 1000)
    # Everything that we have confirmed is on disk, so it is always safe to exit at once.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, _exit)


def _exit(*_: Any) -> None:
    os._exit(0)


def _finish_loading(is_worker: bool) -> None:
    if is_worker:
        load_langgraph()
    # Objects from start-up live forever, and scanning them again would stall every run.
    gc.freeze()
    gc.set_threshold(10_000, 10)  # At the start-up's threshold, garbage would hold 40 MB.


class Process:
    def __init__(self, settings: Settings, *, is_server: bool) -> None:
        self._settings = settings
        # Called after the drain, with the seconds that it may take.
        self.before_exit: Callable[[float], None] = lambda _: None
        with explain_errors(settings):
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not settings.database_url:
                self._lock = FileLock(settings.data_dir / "lock", timeout=2)
                self._lock.acquire()
            database = Database(settings.database_url or settings.data_dir / DATABASE_FILE)
            with database.read() as session:
                self.vault = open_vault(session.connection(), settings.data_dir, settings.secret_key)
            rule = AddressRule(not settings.is_exposed, settings.outbound_allow)
            files = open_store(database, settings.data_dir, settings.file_store, settings.max_file_mb)
            services = node_services(
                database, self.vault, rule, mcp_programs(settings), files, open_project(settings)
            )
            self.parts = Parts(database, services, settings.max_runs)
            if settings.database_url:
                self._join_deployment(is_server)

    def _join_deployment(self, is_server: bool) -> None:
        from graphwright.worker import deployment

        settings, database, outbound = self._settings, self.parts.database, self.parts.services.outbound
        deployment.require_same_key(database, self.vault.key)
        if is_server:
            token = settings.token or owner_token(settings.data_dir)
            deployment.require_same_token(database, self.vault.key, token)
            if settings.is_exposed:
                deployment.mark_exposed(database)

        def restrict_outbound(topics: set[str]) -> None:
            # Any worker may execute a run that an exposed server accepted.
            if topics & {deployment.EXPOSED, EVERYTHING} and deployment.is_exposed(database):
                outbound.restrict(replace(outbound.rule, server_on_loopback=False))

        database.listeners.append(restrict_outbound)
        database.listen_to_other_processes()
        restrict_outbound({EVERYTHING})

    def start(self, *, is_worker: bool) -> None:
        parts, database, settings = self.parts, self.parts.database, self._settings
        announcer = Announcer(database, self.vault, parts.services.outbound, parts.loop)
        ingestion = Ingestion(database, parts.services.search.embedder, parts.loop)
        runs_at_once = settings.worker_runs or settings.max_runs
        kinds = job_kinds(database, parts.executor, announcer, ingestion, runs_at_once)
        with explain_errors(self._settings):
            if is_worker:
                parts.workers.join()
            self._dispatcher = Dispatcher(
                database, parts.executor, parts.loop, kinds, parts.workers.id, is_worker=is_worker
            )
            if is_worker:
                self._start_background_work()
        keep_pruning(database, parts.services.files, settings.retention_days)
        threading.Timer(_PRELOAD_DELAY_SECONDS, _finish_loading, [is_worker]).start()
        signal.signal(signal.SIGINT, self._on_interrupt)
        signal.signal(signal.SIGTERM, self._on_terminate)

    def _start_background_work(self) -> None:
        parts, database = self.parts, self.parts.database
        executor, workers, dispatcher = parts.executor, parts.workers, self._dispatcher
        recovery = Recovery(database, executor, dispatcher, workers)
        Upkeep(database, workers, executor, dispatcher, recovery, parts.canceller, parts.schedules).start()
        upgrade_in_background(database)
        parts.sandbox.prepare()

    def _on_interrupt(self, *_: Any) -> None:
        """Queues the runs again without waiting for their steps, so that it isn't counted as a crash."""
        threading.Timer(_INTERRUPT_SECONDS, _exit).start()
        threading.Thread(target=self._hand_back_runs, name="interrupt").start()

    def _hand_back_runs(self) -> None:
        try:
            self._dispatcher.stop_taking_jobs(SHUTDOWN_SECONDS)
            self.parts.executor.drain(0)
        finally:
            _exit()

    def _on_terminate(self, *_: Any) -> None:
        # A second signal must not start a second drain.
        signal.signal(signal.SIGTERM, lambda *_: None)
        threading.Timer(self._settings.drain_seconds + SHUTDOWN_SECONDS, _exit).start()
        threading.Thread(target=self._stop, name="drain").start()

    def _stop(self) -> None:
        try:
            self._dispatcher.stop_taking_jobs(self._settings.drain_seconds + SHUTDOWN_SECONDS)
            self.parts.executor.drain(self._settings.drain_seconds)
            self.parts.database.changes.close()
            self.before_exit(SHUTDOWN_SECONDS / 2)
        except Exception:
            log.exception("The drain failed. Recovery will queue its runs again")
        _exit()


def work(settings: Settings) -> None:
    """`graphwright worker`."""
    if not settings.database_url:
        raise click.UsageError(
            "A worker needs GRAPHWRIGHT_DATABASE_URL. On SQLite, `serve` runs the workflows."
        )
    prepare(settings)
    process = Process(settings, is_server=False)
    process.start(is_worker=True)
    click.echo(f"Worker {process.parts.workers.id} is running.")
    while True:
        time.sleep(1)
