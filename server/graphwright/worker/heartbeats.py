"""Tracks which processes are alive on a PostgreSQL database.

Each process holds an advisory lock on its own connection, and sends a heartbeat every second. The lock
is released when the process dies, or when its heartbeats stop. No clocks are compared.
"""

import logging
import threading
import time

import psycopg
from sqlalchemy import Engine, text

from graphwright.storage.postgres import dedicated_connection

# The kinds of heartbeat. Each is the first of an advisory lock's two numbers.
WORKERS, TOKENS = 0x67770002, 0x67770003
TIMEOUT_SECONDS = 10
_BEAT_SECONDS = 1
_HOLDERS = text("""
    SELECT objid::int FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND granted AND objsubid = 2 AND datname = current_database()
    AND classid::int = :kind ORDER BY backend_start, objid
""")

log = logging.getLogger(__name__)


def start_heartbeat(engine: Engine, kind: int, number: int) -> None:
    """Returns once others can see this process, and takes the lock again whenever it is lost."""
    seen = threading.Event()

    def beat() -> None:
        while True:
            try:
                with dedicated_connection(engine) as session:
                    session.execute(f"SET idle_session_timeout = '{TIMEOUT_SECONDS}s'")
                    session.execute(f"SELECT pg_advisory_lock_shared({kind:d}, {number:d})")
                    seen.set()
                    log.info("The heartbeat is connected to PostgreSQL")
                    while True:
                        time.sleep(_BEAT_SECONDS)
                        session.execute("SELECT")
            except psycopg.Error as error:
                log.warning("The heartbeat lost its connection to PostgreSQL, and will retry: %s", error)
                time.sleep(_BEAT_SECONDS)

    threading.Thread(target=beat, name="heartbeat", daemon=True).start()
    seen.wait()


def alive(engine: Engine, kind: int) -> list[int]:
    """Returns the numbers of the live processes, the oldest first."""
    with engine.connect() as connection:
        return list(connection.scalars(_HOLDERS, {"kind": kind}))
