"""Removes what was deleted from SQLite's files.

`PRAGMA secure_delete` isn't enough: it misses the copies that a row leaves behind when it moves to another
page. So VACUUM writes the file anew, and a checkpoint then empties the write-ahead log.
"""

import logging
import threading
import time

from sqlalchemy.exc import OperationalError
from sqlmodel import Field, SQLModel, col, delete, select

from graphwright.storage.columns import new_id
from graphwright.storage.database import Database, Transaction

_WAIT_FOR_READERS_SECONDS = 20
_ATTEMPT_MS = 200

_scrubbing = threading.Lock()

log = logging.getLogger(__name__)


class ScrubRequestRow(SQLModel, table=True):
    """It stays until the files are scrubbed, so a crash only delays that."""

    __tablename__ = "scrub_request"

    id: str = Field(default_factory=new_id, primary_key=True)


def request_scrub(transaction: Transaction) -> None:
    if not transaction.is_postgres:
        transaction.add(ScrubRequestRow())


def scrub(database: Database) -> bool:
    """Serves all requests so far at once. If it returns False, they are left for the next call."""
    if database.postgres:
        return False
    with _scrubbing:
        with database.read() as session:
            requests = session.exec(select(ScrubRequestRow.id)).all()
        if not requests:
            return True
        try:
            with database.outside_transactions() as connection:
                connection.exec_driver_sql("VACUUM")
            if not _empty_log(database):
                return False
            with database.write() as transaction:
                transaction.exec(delete(ScrubRequestRow).where(col(ScrubRequestRow.id).in_(requests)))
        except OperationalError:
            log.exception("Erased data is still in the database's file, and this will be tried again")
            return False
        return True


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
