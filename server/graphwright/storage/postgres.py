"""What is particular to PostgreSQL: connecting, ending frozen writes, and notifications."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import URL, Connection, Engine, Integer, create_engine, event, make_url, text
from sqlalchemy.exc import DBAPIError

from graphwright.storage.columns import new_id

# A writer that blocks others and sends nothing for this long is treated as frozen.
FROZEN_SECONDS = 5
_WATCH_SECONDS = 0.5
_CHANNEL = "graphwright"
# A notification holds 8,000 bytes, and a topic has fewer than 80.
_TOPICS_PER_NOTIFICATION = 90
# These detect a lost server within seconds. The URL can override them.
_CONNECT_OPTIONS = {
    "application_name": "graphwright",
    "client_encoding": "utf8",
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "30000",
}

# idle_in_transaction_session_timeout isn't enough: it misses a client frozen in a statement.
_TERMINATE_FROZEN = text("""
    WITH ours AS (
        SELECT * FROM pg_stat_activity WHERE datname = current_database() AND usename = current_user
        AND application_name = current_setting('application_name')
    )
    SELECT pg_terminate_backend(pid) FROM ours
    WHERE wait_event_type = 'Client' AND state_change < now() - make_interval(secs => :seconds)
    AND pid IN (SELECT unnest(pg_blocking_pids(pid)) FROM ours WHERE wait_event_type = 'Lock')
""")

log = logging.getLogger(__name__)


class _TextDumper(StrDumperUnknown):
    """PostgreSQL refuses NUL in text. Users' text is stored as JSON, so this affects only bad ids."""

    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", "\ufffd"))


def postgres_engine(
    url: str | URL,
    *,
    idle_seconds: int = 60,
    pool_size: int = 10,
    overflow: int = -1,
    waits_for_disk: bool = True,
) -> Engine:
    given = make_url(url)
    address = given.set(drivername="postgresql+psycopg", query={**_CONNECT_OPTIONS, **given.query})
    engine = create_engine(address, pool_size=pool_size, max_overflow=overflow, pool_pre_ping=True)
    # Without the dialect's cast to 32 bits, a huge number in a filter compares as it does in SQLite.
    engine.dialect.colspecs = {**engine.dialect.colspecs, Integer: Integer}

    @event.listens_for(engine, "connect")
    def configure(connection: psycopg.Connection[Any], _: Any) -> None:
        connection.adapters.register_dumper(str, _TextDumper)
        connection.execute(f"SET idle_in_transaction_session_timeout = '{idle_seconds}s'")
        connection.execute("SET default_transaction_isolation = 'read committed'")
        if not waits_for_disk:
            connection.execute("SET synchronous_commit = off")
        connection.commit()

    return engine


@contextmanager
def dedicated_connection(engine: Engine) -> Iterator[psycopg.Connection[Any]]:
    """A connection outside the pool and transactions, for LISTEN and session-level locks."""
    _, options = engine.dialect.create_connect_args(engine.url)
    with psycopg.connect(**options, autocommit=True) as connection:
        yield connection


class Postgres:
    def __init__(self, url: str) -> None:
        self.engine = postgres_engine(url)
        self._origin = new_id()
        self._open_writes: set[object] = set()
        threading.Thread(target=self._watch_writes, name="frozen-writes", daemon=True).start()

    def unsupported_reason(self) -> str | None:
        with self.engine.connect() as connection:
            if (connection.dialect.server_version_info or ()) < (14,):
                return "Graphwright needs PostgreSQL 14 or later."
            if connection.exec_driver_sql("SHOW server_encoding").scalar() != "UTF8":
                return "The database's encoding must be UTF8. Make one with `createdb -E UTF8 -T template0`."
        return None

    def begin_reading(self, connection: Connection) -> None:
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")

    @contextmanager
    def writing(self, connection: Connection, lock_seconds: float | None) -> Iterator[None]:
        if lock_seconds:
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = {lock_seconds * 1000:.0f}")
        self._open_writes.add(write := object())
        try:
            yield
        finally:
            self._open_writes.remove(write)

    def _watch_writes(self) -> None:
        """While a write of this process is slow, ends each frozen write that another one waits for."""
        while True:
            earlier = self._open_writes.copy()
            time.sleep(_WATCH_SECONDS)
            if earlier & self._open_writes.copy():
                with suppress(DBAPIError), self.engine.connect() as connection:
                    if connection.execute(_TERMINATE_FROZEN, {"seconds": FROZEN_SECONDS}).all():
                        log.warning("A process stalled in the middle of a write, which was rolled back")

    def notify(self, connection: Connection, topics: set[str], *, include_self: bool = False) -> None:
        """Delivered when the transaction commits."""
        listed, origin = list(topics), "anyone" if include_self else self._origin
        for start in range(0, len(listed), _TOPICS_PER_NOTIFICATION):
            payload = " ".join([origin, *listed[start : start + _TOPICS_PER_NOTIFICATION]])
            connection.execute(text(f"SELECT pg_notify('{_CHANNEL}', :payload)"), {"payload": payload})

    def listen(self, on_topics: Callable[[set[str]], None], on_connect: Callable[[], None]) -> None:
        """Notifications are lost while disconnected, so each new connection calls `on_connect`."""

        def serve() -> None:
            while True:
                try:
                    with dedicated_connection(self.engine) as session:
                        session.execute(f"LISTEN {_CHANNEL}")
                        on_connect()
                        for notice in session.notifies():
                            origin, *topics = notice.payload.split(" ")
                            if origin != self._origin:
                                on_topics(set(topics))
                except psycopg.Error:
                    time.sleep(0.5)

        threading.Thread(target=serve, name="notifications", daemon=True).start()
