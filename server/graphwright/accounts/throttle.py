"""Limits password guesses. The counts are in the database, so all web processes share them."""

import math
from datetime import datetime, timedelta

from sqlmodel import col, select

from graphwright.accounts.tables import SignInAttemptRow
from graphwright.errors import TooManyRequests
from graphwright.hashing import digest
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import delete_unlocked, lock

WINDOW = timedelta(minutes=15)
MAX_PER_NAME = 10
MAX_PER_ADDRESS = 100


def count_attempt(database: Database, name: str, address: str, at: datetime) -> None:
    """Call it before checking the password, so that parallel guesses can't exceed the limit."""
    attempt = SignInAttemptRow(name=digest(name), address=digest(address), at=at)
    limits = [
        (col(SignInAttemptRow.name) == attempt.name, MAX_PER_NAME),
        (col(SignInAttemptRow.address) == attempt.address, MAX_PER_ADDRESS),
    ]
    # An attempt far in the future is from before the clock was set back.
    is_recent = (col(SignInAttemptRow.at) > at - WINDOW) & (col(SignInAttemptRow.at) < at + WINDOW)
    with database.write() as transaction:
        lock(transaction, "guesses for a name", attempt.name)
        lock(transaction, "guesses from an address", attempt.address)
        delete_unlocked(transaction, SignInAttemptRow, ~is_recent)
        for condition, limit in limits:
            times = transaction.exec(select(SignInAttemptRow.at).where(condition, is_recent)).all()
            if len(times) >= limit:
                seconds = math.ceil((min(times) + WINDOW - at).total_seconds())
                message = f"Too many wrong passwords. Try again in {math.ceil(seconds / 60)} min."
                raise TooManyRequests("too-many-attempts", message, retry_after=seconds)
        transaction.add(attempt)


def clear_attempts(transaction: Transaction, name: str) -> None:
    delete_unlocked(transaction, SignInAttemptRow, col(SignInAttemptRow.name) == digest(name))
