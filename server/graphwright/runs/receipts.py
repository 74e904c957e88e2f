"""A receipt lets a repeated request find the run that the first request started."""

from typing import Protocol

from sqlmodel import Session

from graphwright.errors import Conflict
from graphwright.hashing import digest
from graphwright.runs.tables import ReceiptRow
from graphwright.storage.database import Transaction
from graphwright_nodes.kit import Json


class Receipt(Protocol):
    # Equal for requests that may be repeats of each other.
    key: str

    def earlier_run(self, session: Session) -> str | None: ...

    def store(self, transaction: Transaction, run: str) -> None: ...


def request_hash(request: Json) -> str:
    return digest(_sorted(request))


def _sorted(value: Json) -> Json:
    """A repeated request may have its keys in another order."""
    if isinstance(value, dict):
        return {key: _sorted(value[key]) for key in sorted(value)}
    return [_sorted(item) for item in value] if isinstance(value, list) else value


class IdempotencyKey:
    def __init__(self, workflow: str, sender: str, key: str, request: Json) -> None:
        self._workflow, self._request = workflow, request_hash(request)
        self.key = digest([workflow, sender, key])

    def earlier_run(self, session: Session) -> str | None:
        earlier = session.get(ReceiptRow, self.key)
        if earlier and earlier.request != self._request:
            message = "This Idempotency-Key was used for another request. Give each its own."
            raise Conflict("idempotency-conflict", message)
        return earlier.run if earlier else None

    def store(self, transaction: Transaction, run: str) -> None:
        transaction.add(ReceiptRow(key=self.key, workflow=self._workflow, request=self._request, run=run))
