"""Removes what was deleted from SQLite's files.

`PRAGMA secure_delete` isn't enough: it misses the copies that a row leaves behind when it moves to another
page. So VACUUM writes the file anew, and a checkpoint then empties the write-ahead log.
"""

import logging
import shutil
import threading
import time
from pathlib import Path

from sqlalchemy.exc import OperationalError
from sqlmodel import Field, SQLModel, col, delete, select

from graphwright.storage.columns import new_id
from graphwright.storage.database import Database, Transaction
from graphwright.storage.paging import in_batches

_WAIT_FOR_READERS_SECONDS = 20
_ATTEMPT_MS = 200

# Writers wait for a scrub. So after a burst of this length, scrubs get only this share of the time.
_BURST_SECONDS, _SHARE = 30, 0.1

log = logging.getLogger(__name__)


class ScrubRequestRow(SQLModel, table=True):
    """It stays until the files are scrubbed, so a crash only delays that."""

    __tablename__ = "scrub_request"

    id: str = Field(default_factory=new_id, primary_key=True)


def request_scrub(transaction: Transaction) -> None:
    if not transaction.is_postgres:
        transaction.add(ScrubRequestRow())


class _Pace:
    def __init__(self) -> None:
        self._rested_at = 0.0
        self._timer: threading.Timer | None = None

    def spend(self, began: float) -> None:
        self._rested_at = max(self._rested_at, began) + (time.monotonic() - began) / _SHARE

    def puts_off(self, database: Database) -> bool:
        """If it does, it calls `scrub` again when the time has come."""
        wait = self._rested_at - _BURST_SECONDS / _SHARE - time.monotonic()
        if wait <= 0:
            return False
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(wait, scrub, [database])
        self._timer.daemon = True
        self._timer.start()
        return True


_scrubbing, _pace = threading.Lock(), _Pace()


def scrub(database: Database) -> bool:
    """Serves all requests so far at once. If it returns False, they are left for the next call."""
    if database.postgres:
        return False
    with _scrubbing:
        with database.read() as session:
            requests = session.exec(select(ScrubRequestRow.id)).all()
        if not requests:
            return True
        if _pace.puts_off(database):
            return False
        began = time.monotonic()
        try:
            if not _rewrite(database):
                return False
            with database.write() as transaction:
                for batch in in_batches(requests):
                    transaction.exec(delete(ScrubRequestRow).where(col(ScrubRequestRow.id).in_(batch)))
        except OperationalError:
            log.exception("Erased data is still in the database's file, and this will be tried again")
            return False
        finally:
            _pace.spend(began)
        return True


def _rewrite(database: Database) -> bool:
    """VACUUM puts a whole copy in the log. So it starts only if that fits, and can be emptied again."""
    if not _empty_log(database):
        return False
    file = Path(str(database.engine.url.database))
    if shutil.disk_usage(file.parent).free < (needed := 2 * file.stat().st_size):
        log.error("Erased data stays in the database's file until %d MB of disk are free", needed / 1e6 + 1)
        return False
    try:
        with database.outside_transactions() as connection:
            connection.exec_driver_sql("VACUUM")
    finally:
        is_empty = _empty_log(database)
    return is_empty


def _empty_log(database: Database) -> bool:
    """It must wait for older readers. One of them may wait to write, so each attempt is short."""
    deadline = time.monotonic() + _WAIT_FOR_READERS_SECONDS
    while time.monotonic() < deadline:
        with database.outside_transactions() as connection:
            connection.exec_driver_sql(f"PRAGMA busy_timeout={_ATTEMPT_MS}")
            is_blocked = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        if not is_blocked:
            return True
        time.sleep(_ATTEMPT_MS / 1000)
    return False
