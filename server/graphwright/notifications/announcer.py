"""Delivers each announcement at least once. Each attempt is a job with two steps: send, and record."""

import logging
from datetime import timedelta
from http import HTTPStatus
from typing import TypedDict

from sqlmodel import Session, col, delete, select

from graphwright.connections.outbound import Outbound
from graphwright.connections.vault import Vault
from graphwright.errors import not_found
from graphwright.event_loop import EventLoop
from graphwright.hooks import Job
from graphwright.notifications import webhook
from graphwright.notifications.delivery import Receiver, deliver
from graphwright.notifications.tables import AnnouncementRow, ApprovalWebhookRow
from graphwright.runs.hold import held_since
from graphwright.storage.columns import new_id, now
from graphwright.storage.database import Database, Transaction
from graphwright.storage.workspaces import DEFAULT_WORKSPACE
from graphwright_nodes.kit import Json, NodeError

_MAX_RETRY_SECONDS = 3600
# About three days.
_MAX_ATTEMPTS = 84
_MAX_PAUSE_SECONDS = 24 * 3600
_OVERLOADED = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.BAD_GATEWAY, HTTPStatus.GATEWAY_TIMEOUT)

log = logging.getLogger(__name__)


class Attempt(TypedDict):
    """What came of sending. It is plain JSON, so that a job can store it between its steps."""

    webhook: str
    error: str | None
    status: int | None
    retry_after: float


def due_jobs(session: Session) -> list[Job]:
    if held_since(session):
        return []
    working = select(ApprovalWebhookRow.workspace).filter_by(stopped=False)
    due = select(AnnouncementRow).where(AnnouncementRow.next_at <= now())
    return list(map(webhook.job_of, session.exec(due.where(col(AnnouncementRow.workspace).in_(working)))))


def _open_webhook(session: Session, workspace: str) -> ApprovalWebhookRow | None:
    target = webhook.current(session, workspace)
    return None if target is None or target.stopped or held_since(session) else target


def _planned(session: Session, id: str, at: str) -> AnnouncementRow | None:
    row = session.get(AnnouncementRow, id)
    return row if row and row.next_at.isoformat() == at else None


def _link(target: ApprovalWebhookRow, page: str) -> str:
    prefix = "" if target.workspace == DEFAULT_WORKSPACE else f"/w/{target.workspace}"
    return f"{target.site}{prefix}/{page}"


def _message(target: ApprovalWebhookRow, facts: dict[str, Json]) -> Json:
    link, approval = _link(target, f"inbox/{facts['id']}"), dict(facts)
    why = approval.pop("why", "requested")
    # Chat services interpret markup in `text`, so it includes no free text from users.
    if facts.get("missing"):
        text = "An approval needs an admin, because too few people may answer it"
    elif why == "edited":
        text = f"An approval was edited, so {', '.join(facts['voided'])} must answer again"
    elif why == "handed_over":
        text = f"An approval was handed over to {facts['to']}"
    elif why == "reminder":
        text = f"An approval is still waiting for {', '.join(facts['awaited']) or 'a builder'}"
    else:
        text = f"An approval is waiting for {', '.join(facts['assignees']) or 'a builder'}"
    return {"type": f"approval.{why}", "text": f"{text}: {link}", "link": link, "approval": approval}


def _note(transaction: Transaction, attempt: Attempt, backoff: float) -> ApprovalWebhookRow | None:
    """Stores the result in the webhook's row. Returns None if the webhook has been replaced."""
    workspace = transaction.exec(
        select(ApprovalWebhookRow.workspace).filter_by(id=attempt["webhook"])
    ).first()
    target = webhook.lock_current(transaction, workspace) if workspace else None
    if target is None or target.id != attempt["webhook"]:
        return None
    target.error = attempt["error"]
    if not target.error:
        target.delivered_at = now()
    # As Standard Webhooks asks, a receiver can stop or slow all messages, not just the one it refused.
    target.stopped |= attempt["status"] == HTTPStatus.GONE
    if (seconds := attempt["retry_after"] or (backoff if attempt["status"] in _OVERLOADED else 0)) > 0:
        until = now() + timedelta(seconds=seconds)
        target.paused_until = max(until, target.paused_until or until)
    return target


class Announcer:
    def __init__(self, database: Database, vault: Vault, outbound: Outbound, loop: EventLoop) -> None:
        self._database = database
        self._vault = vault
        self._outbound = outbound
        self._loop = loop

    def send_test(self, workspace: str) -> None:
        """Sends a test message, and stores the result in the webhook's row."""
        target = self._database.fetch(webhook.current, workspace)
        if target is None:
            raise not_found("webhook")
        link = _link(target, "inbox")
        message = {"type": "test", "text": f"Graphwright will announce approvals here: {link}", "link": link}
        attempt = self._send(target, new_id(), message)
        with self._database.write() as transaction:
            if (current := _note(transaction, attempt, backoff=1)) and not attempt["error"]:
                current.stopped, current.paused_until = False, None
                webhook.retry_now(transaction, workspace)

    def send(self, id: str, at: str) -> Attempt | None:
        """Makes the attempt that was planned for `at`. Returns None if it isn't to be made now."""
        with self._database.read() as session:
            row = _planned(session, id, at)
            target = _open_webhook(session, row.workspace) if row else None
        if target is None or row is None:
            return None
        if not webhook.pause_end(target):
            return self._send(target, id, _message(target, row.facts))
        with self._database.write() as transaction:
            target = webhook.lock_current(transaction, row.workspace)
            if target and (row := _planned(transaction, id, at)):
                webhook.plan(transaction, row, webhook.pause_end(target) or now())
        return None

    def record(self, id: str, at: str, attempt: Attempt) -> None:
        row = self._database.fetch(_planned, id, at)
        backoff = min(2 ** (row.tries if row else 0), _MAX_RETRY_SECONDS)
        with self._database.write() as transaction:
            if _note(transaction, attempt, backoff) is None:
                return  # The announcement is due at the new URL.
            if not attempt["error"]:
                transaction.exec(delete(AnnouncementRow).filter_by(id=id))
            elif row := _planned(transaction, id, at):
                row.tries += 1
                if row.tries < _MAX_ATTEMPTS:
                    webhook.plan(transaction, row, now() + timedelta(seconds=backoff))
                else:
                    log.warning("Gave up the announcement %s: %s", id, attempt["error"])
                    transaction.delete(row)

    def _send(self, target: ApprovalWebhookRow, id: str, message: Json) -> Attempt:
        error: NodeError | None = NodeError(
            "http-error", "The secret key has changed. Set the webhook's URL again."
        )
        if (decrypted := self._vault.open(target.encrypted)) is not None:
            error = self._loop.run(
                deliver(self._outbound.client, Receiver(target.service, **decrypted), id, message)
            )
        if error is None:
            return Attempt(webhook=target.id, error=None, status=None, retry_after=0)
        retry_after = min(error.retry_after or 0, _MAX_PAUSE_SECONDS)
        return Attempt(webhook=target.id, error=error.message, status=error.status, retry_after=retry_after)
