"""Opening the database, and transactions on it."""

import logging
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Engine, create_engine, event
from sqlmodel import Session

log = logging.getLogger(__name__)


class NewerDatabase(Exception):
    pass


def sqlite_engine(file: Path, *, synchronous: str = "FULL") -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(file)), connect_args={"timeout": 30}, pool_size=8, max_overflow=-1
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute(f"PRAGMA synchronous={synchronous}")
        connection.execute("PRAGMA foreign_keys=ON")

    return engine


class Transaction(Session):
    """A session that writes. What it asks for with `after_commit` happens only if it commits."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine, expire_on_commit=False)
        self.changed: set[str] = set()
        self.follow_ups: list[Callable[[], object]] = []

    def after_commit(self, action: Callable[[], object]) -> None:
        self.follow_ups.append(action)


class Database:
    def __init__(self, file: Path) -> None:
        self.engine = sqlite_engine(file)
        # Called with the topics that a commit changed: run ids, and "approvals".
        self.listeners: list[Callable[[set[str]], None]] = []
        # SQLite has one writer, and queueing here is fairer and quicker than its retries.
        self._writer = threading.Lock()
        self._migrate()

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", "graphwright.storage:migrations")
        with self.write() as transaction:
            config.attributes["connection"] = transaction.connection()
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise NewerDatabase(
                    "This data was stored by a newer Graphwright. Upgrade to open it."
                ) from error

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A session whose queries all see the same moment."""
        with Session(self.engine, expire_on_commit=False) as session:
            session.connection().exec_driver_sql("BEGIN")
            yield session

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        with self._writer, Transaction(self.engine) as transaction:
            transaction.connection().exec_driver_sql("BEGIN IMMEDIATE")
            yield transaction
            transaction.commit()
        for listener in self.listeners if transaction.changed else ():
            listener(transaction.changed)
        for action in transaction.follow_ups:
            try:
                action()
            except Exception:
                # What was committed stands, and the caller must hear so.
                log.exception("A follow-up to a commit failed")
