"""Locks that last until the transaction ends. docs/architecture.md gives the order in which to take them.

On SQLite they do nothing, because it has one writer at a time.
"""

import hashlib
from collections.abc import Callable
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Select, delete, inspect, select, text
from sqlmodel import SQLModel

from graphwright.storage.database import Transaction

Query = TypeVar("Query", bound=Select[Any])

_LOCK = text("SELECT pg_advisory_xact_lock(:key)")
_SHARE = text("SELECT pg_advisory_xact_lock_shared(:key)")
_HOLDERS = text("""
    SELECT count(*) FROM pg_locks
    WHERE locktype = 'advisory' AND objsubid = 1 AND granted
    AND (classid::bigint << 32 | objid::bigint) = :key
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
""")


def to_change(query: Query) -> Query:
    """Locks the query's rows against other changes, and reads them as they are once the lock is ours."""
    return query.with_for_update(key_share=True).execution_options(populate_existing=True)


def to_keep(query: Query) -> Query:
    """Locks the query's rows only against `to_remove`, a delete, and a change of a unique column."""
    return query.with_for_update(read=True, key_share=True).execution_options(populate_existing=True)


def to_remove(query: Query) -> Query:
    """Locks the query's rows against every other lock."""
    return query.with_for_update().execution_options(populate_existing=True)


def _key(name: tuple[str, ...]) -> dict[str, int]:
    return {"key": int.from_bytes(hashlib.sha256(ascii(name).encode()).digest()[:8]) >> 1}


def lock(transaction: Transaction, *name: str, shared: bool = False) -> None:
    """For what has no row to lock, such as a thread, or a name that nobody has taken yet."""
    if transaction.is_postgres:
        transaction.connection().execute(_SHARE if shared else _LOCK, _key(name))


def take_place(transaction: Transaction, name: str, free_places: Callable[[], int]) -> bool:
    """Whether this transaction may add one of a limited kind. It waits only if the last places are contested.

    Each taker holds a shared lock until it commits. So a rival is among the lock's holders, or is already
    counted by `free_places`, or comes later and sees us.
    """
    if transaction.is_postgres:
        connection = transaction.connection()
        with connection.begin_nested() as sharing:
            lock(transaction, name, shared=True)
            takers = connection.scalar(_HOLDERS, _key((name,)))
            if not 0 < (free := free_places()) < takers:
                return free > 0
            sharing.rollback()  # Two who kept the shared lock would wait for each other.
        lock(transaction, name)
    return free_places() > 0


def delete_unlocked(transaction: Transaction, table: type[SQLModel], condition: ColumnElement[bool]) -> None:
    """For tidying up on the way. Rows that another writer has locked are left for the next time."""
    [key] = inspect(table, raiseerr=True).primary_key
    unlocked = select(key).where(condition).with_for_update(skip_locked=True)
    transaction.connection().execute(delete(table).where(key.in_(unlocked)))
