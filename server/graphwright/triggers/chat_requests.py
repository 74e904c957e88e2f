"""Chat clients retry, but send no idempotency key.

So a request joins the run of an equal request whose client has disconnected. If that client is still
waiting, or has received its reply, the request starts a new run.
"""

import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import timedelta

from sqlmodel import Session, col, select, update

from graphwright.runs.tables import RunRow
from graphwright.storage.columns import new_id, now
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import delete_unlocked
from graphwright.triggers.tables import ChatRequestRow

# How long an undelivered reply stays available after its run has ended.
_UNDELIVERED_KEPT = timedelta(hours=1)
# A reply can be lost in transit. For this long, a request marked as a retry gets it again.
_DELIVERED_KEPT = timedelta(minutes=1)
_ANSWER_SECONDS = 1.0
_ASK, _ANSWER = "waiting?:", "waiting:"


class WaitingClients:
    """The chat requests that this process is serving. Other processes are asked about theirs."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.requests: set[ChatRequest] = set()
        database.listeners.append(self._answer)

    def disconnected(self, ids: list[str]) -> set[str]:
        """Returns the ids of the requests whose clients no longer wait."""
        disconnected = set(ids) - self._waiting_here()
        if not (disconnected and self.database.postgres):
            return disconnected
        deadline = time.monotonic() + _ANSWER_SECONDS
        with ExitStack() as stack:
            answers = {
                id: stack.enter_context(self.database.changes.listen(_ANSWER + id)) for id in disconnected
            }
            for id in disconnected:
                self.database.broadcast(_ASK + id)
            return {id for id, answer in answers.items() if not answer.wait(deadline - time.monotonic())}

    def _waiting_here(self) -> set[str]:
        return {request.id for request in self.requests.copy() if request.is_connected()}

    def _answer(self, topics: set[str]) -> None:
        if asked := {topic.removeprefix(_ASK) for topic in topics if topic.startswith(_ASK)}:
            for id in asked & self._waiting_here():
                self.database.broadcast(_ANSWER + id)


class ChatRequest:
    """A `Receipt`. Close it when the request ends."""

    def __init__(
        self,
        clients: WaitingClients,
        workflow: str,
        fingerprint: str,
        is_connected: Callable[[], bool],
        *,
        is_retry: bool,
    ) -> None:
        self._clients, self._workflow, self.key = clients, workflow, fingerprint
        self.id, self.is_connected, self._is_retry = new_id(), is_connected, is_retry
        with clients.database.read() as session:
            unanswered = [row.id for row in self._equal_requests(session) if row.answered_at is None]
        self._abandoned = clients.disconnected(unanswered) if unanswered else set()
        clients.requests.add(self)

    def earlier_run(self, session: Session) -> str | None:
        equal = self._equal_requests(session)
        abandoned = [row for row in equal if row.id in self._abandoned]
        # A proxy may hide a disconnect, so we also accept a request that is marked as a retry.
        if not (candidates := abandoned or (equal if self._is_retry else [])):
            return None
        self.id = candidates[-1].id
        return candidates[-1].run

    def store(self, transaction: Transaction, run: str) -> None:
        long_answered = col(ChatRequestRow.answered_at) < now() - _DELIVERED_KEPT
        delete_unlocked(transaction, ChatRequestRow, long_answered)
        row = ChatRequestRow(id=self.id, fingerprint=self.key, workflow=self._workflow, run=run)
        transaction.add(row)

    def deliver(self) -> None:
        """Records that the run's reply or error is about to be sent."""
        if self.is_connected():
            with self._clients.database.write() as transaction:
                own = update(ChatRequestRow).where(col(ChatRequestRow.id) == self.id)
                transaction.exec(own.values(answered_at=now()))

    def close(self) -> None:
        self._clients.requests.discard(self)

    def _equal_requests(self, session: Session) -> list[ChatRequestRow]:
        answered, finished = col(ChatRequestRow.answered_at), col(RunRow.finished_at)
        undelivered = answered.is_(None) & (finished.is_(None) | (finished > now() - _UNDELIVERED_KEPT))
        query = select(ChatRequestRow).join(RunRow, col(RunRow.id) == ChatRequestRow.run)
        query = query.where(ChatRequestRow.fingerprint == self.key)
        query = query.where(undelivered | (answered > now() - _DELIVERED_KEPT))
        return list(session.exec(query.order_by(answered.is_(None), col(RunRow.number))))
