"""Opening the database, and transactions on it, which behave alike on SQLite and PostgreSQL."""

import logging
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar, cast

from sqlalchemy import URL, Connection, Engine, Insert, create_engine, event, inspect, text
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError
from sqlmodel import Session

from graphwright.hooks import Hooks, Job
from graphwright.storage.changes import EVERYTHING, Changes
from graphwright.storage.columns import now

if TYPE_CHECKING:
    from graphwright.storage.postgres import Postgres

DATABASE_FILE = "graphwright.sqlite"
# PostgreSQL takes 100 connections by default, and a server has more threads than that.
_READERS, _WRITERS = 8, 6
# The first of an advisory lock's two numbers. Heartbeats use the next ones.
_MIGRATION_LOCK = 0x67770001
_READ_ONLY = "25006"
# The first with RETURNING, which the journal and DBOS use.
_OLDEST_SQLITE = (3, 35)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

log = logging.getLogger(__name__)


class UnusableDatabase(Exception):
    """Its message is for the operator."""


def is_refusal(error: DBAPIError) -> bool:
    """Whether the cause is the database's condition, and not our statement."""
    return isinstance(error, OperationalError) or getattr(error.orig, "sqlstate", None) == _READ_ONLY


def sqlite_engine(file: Path, *, synchronous: str = "FULL") -> Engine:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise UnusableDatabase(
            f"Graphwright needs SQLite {'.'.join(map(str, _OLDEST_SQLITE))} or later, but this Python has "
            f"{sqlite3.sqlite_version}. Use a Python with a newer one, such as uv's or conda-forge's."
        )
    engine = create_engine(
        URL.create("sqlite", database=str(file)), connect_args={"timeout": 30}, pool_size=8, max_overflow=-1
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        # On macOS a plain fsync leaves the data in the drive's cache. Other systems ignore this.
        connection.execute("PRAGMA fullfsync=ON")
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute(f"PRAGMA synchronous={synchronous}")
        connection.execute("PRAGMA foreign_keys=ON")

    return engine


def _open_postgres(url: str) -> "Postgres":
    from graphwright.storage.postgres import Postgres

    try:
        postgres = Postgres(url)
        problem = postgres.unsupported_reason()
    except (ArgumentError, ValueError):
        problem = "The database's URL can't be read. Percent-encode the special characters in its password."
    except DBAPIError as error:
        problem = f"Can't connect to PostgreSQL: {error.orig}"
    if problem:
        raise UnusableDatabase(problem)
    return postgres


@contextmanager
def _immediate(connection: Connection) -> Iterator[None]:
    connection.exec_driver_sql("BEGIN IMMEDIATE")
    yield


class Transaction(Session):
    """A session that writes. Actions given to `after_commit` run only if it commits."""

    def __init__(self, engine: Engine, hooks: "Hooks[Transaction]") -> None:
        super().__init__(engine, expire_on_commit=False)
        self.hooks, self.is_postgres = hooks, engine.dialect.name == "postgresql"
        self.changed: set[str] = set()
        self.after_commit_actions: list[Callable[[], object]] = []
        self._deferred: dict[Insert, list[dict[str, Any]]] = {}

    def after_commit(self, action: Callable[[], object]) -> None:
        self.after_commit_actions.append(action)

    def add_job(self, job: Job, delay: float = 0) -> None:
        self.hooks.job_added(self, job, delay)

    def insert_later(self, statement: Insert, rows: list[dict[str, Any]]) -> None:
        """Defers an insert to the end, to batch it. This transaction can't read the rows."""
        self._deferred.setdefault(statement, []).extend(rows)

    def insert_deferred(self) -> None:
        while self._deferred:
            self.connection().execute(*self._deferred.popitem())


class Database:
    def __init__(self, location: Path | str) -> None:
        """`location` is a SQLite file, or a PostgreSQL URL."""
        self.postgres = _open_postgres(location) if isinstance(location, str) else None
        self.engine = self.postgres.engine if self.postgres else sqlite_engine(Path(location))
        self.hooks: Hooks[Transaction] = Hooks()
        self.changes = Changes()
        # Called with the topics that a commit changed, such as run ids and "approvals", or with EVERYTHING.
        self.listeners: list[Callable[[set[str]], None]] = [self.changes.publish]
        # SQLite has one writer. Waiting here is fairer and faster than its own retries.
        self._writers = threading.Semaphore(_WRITERS if self.postgres else 1)
        self._readers = threading.Semaphore(_READERS) if self.postgres else nullcontext()
        self._thread = threading.local()
        try:
            if not self._is_current():
                self._migrate()
        except DBAPIError as error:
            if getattr(error.orig, "sqlite_errorname", None) not in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
                raise
            message = f"{location} is damaged ({error.orig}). Move it away, and restore a backup."
            raise UnusableDatabase(message) from None

    def _is_current(self) -> bool:
        """Avoids the slow import of Alembic. A migration's file name starts with its revision."""
        newest = max(file.name[:4] for file in Path(__file__).parent.glob("migrations/versions/*.py"))
        with self.read() as session:
            connection = session.connection()
            is_new = not inspect(connection).has_table("alembic_version")
            return not is_new and connection.scalar(text("SELECT version_num FROM alembic_version")) == newest

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        config = Config()
        config.set_main_option("script_location", "graphwright.storage:migrations")
        with self.engine.begin() as connection:
            if self.postgres:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK}, 0)")
            else:
                # Alembic changes a table by copying and dropping it, and the drop must not cascade.
                connection.detach()
                connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            config.attributes["connection"] = connection
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                message = "This data was stored by a newer Graphwright. Upgrade to open it."
                raise UnusableDatabase(message) from error

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A session whose queries all see the same snapshot."""
        # A thread that already has a connection must not wait for a slot, or it could deadlock.
        slot = nullcontext() if getattr(self._thread, "depth", 0) else self._readers
        with slot, self._connected(), Session(self.engine, expire_on_commit=False) as session:
            if self.postgres:
                self.postgres.begin_reading(session.connection())
            else:
                session.connection().exec_driver_sql("BEGIN")
            yield session

    def fetch(
        self,
        query: Callable[Concatenate[Session, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Calls `query` with a new read session as its first argument."""
        with self.read() as session:
            return query(session, *args, **kwargs)

    @contextmanager
    def write(self, *, lock_seconds: float | None = None) -> Iterator[Transaction]:
        """On PostgreSQL other writes run beside this one, so it must lock what it relies on (`locks.py`).

        There, a statement fails if it has waited `lock_seconds` for a lock.
        """
        with self._writers, self._connected(), Transaction(self.engine, self.hooks) as transaction:
            connection = transaction.connection()
            with self.postgres.writing(connection, lock_seconds) if self.postgres else _immediate(connection):
                yield transaction
                transaction.insert_deferred()
                if self.postgres:
                    self.postgres.notify(connection, transaction.changed)
                transaction.commit()
        self._call_listeners(transaction.changed)
        for action in transaction.after_commit_actions:
            try:
                action()
            except Exception:
                # The commit succeeded, so the calling code must not get an error.
                log.exception("An action after a commit failed")

    @contextmanager
    def outside_transactions(self) -> Iterator[Connection]:
        """For SQLite's maintenance. Writers wait meanwhile, and the connection isn't used again."""
        with self._writers, self.engine.connect() as connection:
            connection.detach()
            yield connection

    def clock(self) -> datetime:
        """The time that all processes agree on."""
        if not self.postgres:
            return now()
        with self.read() as session:
            return cast(datetime, session.connection().scalar(text("SELECT now()")))

    def broadcast(self, topic: str) -> None:
        """Notifies the listeners of all processes, including this one, without storing anything."""
        if self.postgres:
            with self._readers, self.engine.connect() as connection:
                autocommit = connection.execution_options(isolation_level="AUTOCOMMIT")
                self.postgres.notify(autocommit, {topic}, include_self=True)
        else:
            self._call_listeners({topic})

    def listen_to_other_processes(self) -> None:
        if self.postgres:
            self.postgres.listen(self._call_listeners, lambda: self._call_listeners({EVERYTHING}))

    def _call_listeners(self, topics: set[str]) -> None:
        for listener in self.listeners if topics else ():
            try:
                listener(topics)
            except Exception:
                log.exception("A listener to commits failed")

    @contextmanager
    def _connected(self) -> Iterator[None]:
        self._thread.depth = getattr(self._thread, "depth", 0) + 1
        try:
            yield
        finally:
            self._thread.depth -= 1
