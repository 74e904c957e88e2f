"""Finds out whether the database takes writes. One with a full disk, or a standby, still answers reads."""

import secrets
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor

from sqlalchemy import LargeBinary, true
from sqlalchemy.exc import SQLAlchemyError
from sqlmodel import Field, SQLModel

from graphwright.storage.columns import new_id
from graphwright.storage.database import Database
from graphwright.storage.locks import delete_unlocked

# About as much as a small run stores.
_BYTES = 16 * 1024
# Anybody may ask, so one write answers all who ask within this time.
_VALID_SECONDS = 1
_PATIENCE_SECONDS = 10


class WriteCheckRow(SQLModel, table=True):
    __tablename__ = "write_check"

    id: str = Field(default_factory=new_id, primary_key=True)
    body: bytes = Field(sa_type=LargeBinary)


class WriteCheck:
    def __init__(self, database: Database) -> None:
        self._database, self._thread = database, ThreadPoolExecutor(1, "write-check")
        self._lock = threading.Lock()
        self._latest: Future[None] | None = None
        self._began = 0.0

    def passes(self) -> bool:
        with self._lock:
            if not self._latest or (self._latest.done() and time.monotonic() > self._began + _VALID_SECONDS):
                self._latest, self._began = self._thread.submit(self._write), time.monotonic()
            latest = self._latest
        try:
            latest.result(_PATIENCE_SECONDS)
        except (SQLAlchemyError, TimeoutError):
            return False
        return True

    def _write(self) -> None:
        with self._database.write() as transaction:
            delete_unlocked(transaction, WriteCheckRow, true())
            transaction.add(WriteCheckRow(body=secrets.token_bytes(_BYTES)))
