"""A workspace's approval webhook: its settings and its queue of announcements."""

import base64
import secrets
from datetime import datetime

from pydantic import BaseModel, HttpUrl
from sqlalchemy import func
from sqlmodel import Session, delete, select

from graphwright.audit.log import audit
from graphwright.connections.vault import Vault
from graphwright.errors import bad_input
from graphwright.hooks import Job
from graphwright.notifications.services import SIGNED_SERVICES, Service
from graphwright.notifications.tables import AnnouncementRow, ApprovalWebhookRow
from graphwright.storage.columns import new_id, now
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import lock, to_change
from graphwright.storage.workspaces import keep_workspace
from graphwright_nodes.kit import Json

_LOCK = "approval webhook"
SECRET_PREFIX = "whsec_"

# The message and the values are left out, because only signed-in people may see them.
_ANNOUNCED = {"id", "workflow_name", "title", "assignees", "required", "missing", "created_at", "expires_at"}


class ApprovalWebhook(BaseModel):
    """`host` is null if no webhook is set. `waiting` counts the undelivered messages.

    The receiver can ask for no messages until `paused_until`. After a 410, the webhook is `stopped`.
    """

    host: str | None = None
    service: Service | None = None
    site: str | None = None
    waiting: int = 0
    delivered_at: datetime | None = None
    error: str | None = None
    paused_until: datetime | None = None
    stopped: bool = False


class NewApprovalWebhook(ApprovalWebhook):
    secret: str


def current(session: Session, workspace: str) -> ApprovalWebhookRow | None:
    return session.exec(select(ApprovalWebhookRow).filter_by(workspace=workspace)).first()


def lock_current(transaction: Transaction, workspace: str) -> ApprovalWebhookRow | None:
    """Held by whatever changes the webhook's state, or an announcement that is already stored."""
    lock(transaction, _LOCK, shared=True)
    return transaction.exec(to_change(select(ApprovalWebhookRow).filter_by(workspace=workspace))).first()


def job_of(announcement: AnnouncementRow) -> Job:
    """It names the time of its attempt, so it does nothing once another time is planned."""
    return Job("announce", (announcement.id, announcement.next_at.isoformat()))


def plan(transaction: Transaction, announcement: AnnouncementRow, at: datetime) -> None:
    announcement.next_at = at
    transaction.add_job(job_of(announcement), (at - now()).total_seconds())


def pause_end(row: ApprovalWebhookRow) -> datetime | None:
    return row.paused_until if row.paused_until and row.paused_until > now() else None


def view(session: Session, workspace: str) -> ApprovalWebhook:
    if (row := current(session, workspace)) is None:
        return ApprovalWebhook()
    waiting = session.exec(
        select(func.count()).select_from(AnnouncementRow).filter_by(workspace=workspace)
    ).one()
    return ApprovalWebhook.model_validate({**vars(row), "waiting": waiting, "paused_until": pause_end(row)})


def save(
    database: Database,
    vault: Vault,
    workspace: str,
    url: HttpUrl,
    site: str,
    service: Service,
    signing_secret: str | None,
) -> NewApprovalWebhook:
    """Replaces the webhook. Undelivered announcements go to the new URL."""
    if signing_secret and service not in SIGNED_SERVICES:
        raise bad_input("Only Feishu and DingTalk take a signing secret.", field="signing_secret")
    secret = SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
    encrypted = vault.seal({"url": str(url), "secret": secret, "signing_secret": signing_secret})
    with database.write() as transaction:
        keep_workspace(transaction, workspace)
        lock(transaction, _LOCK)
        transaction.exec(delete(ApprovalWebhookRow).filter_by(workspace=workspace))
        transaction.add(
            ApprovalWebhookRow(
                workspace=workspace,
                encrypted=encrypted,
                host=url.host or "",
                site=site.rstrip("/"),
                service=service,
            )
        )
        audit(transaction, "approval_webhook.set", url.host or "", workspace=workspace, service=service)
        retry_now(transaction, workspace)
        return NewApprovalWebhook(**vars(view(transaction, workspace)), secret=secret)


def retry_now(transaction: Transaction, workspace: str) -> None:
    for waiting in transaction.exec(select(AnnouncementRow).filter_by(workspace=workspace)).all():
        waiting.tries = 0
        plan(transaction, waiting, now())


def retry_all_now(transaction: Transaction) -> None:
    for workspace in sorted(transaction.exec(select(ApprovalWebhookRow.workspace))):
        if lock_current(transaction, workspace):
            retry_now(transaction, workspace)


def remove(database: Database, workspace: str) -> None:
    with database.write() as transaction:
        lock(transaction, _LOCK)
        if row := current(transaction, workspace):
            audit(transaction, "approval_webhook.removed", row.host, workspace=workspace)
        transaction.exec(delete(ApprovalWebhookRow).filter_by(workspace=workspace))
        transaction.exec(delete(AnnouncementRow).filter_by(workspace=workspace))


def _voided(votes: list[Json]) -> list[str]:
    """Those whose last vote an edit has voided."""
    last = {vote["by"]: vote for vote in votes}
    return [name for name, vote in last.items() if vote["voided_by"] == "edit"]


def _awaited(approval: dict[str, Json]) -> list[str]:
    done = {*approval["excused"], *approval["barred"], *(v["by"] for v in approval["votes"] if v["counts"])}
    named = dict.fromkeys([*approval["assignees"], *approval["delegates"]])
    return [name for name in named if name not in done]


def announce(transaction: Transaction, why: str, approval: dict[str, Json]) -> None:
    """Queues an announcement in the transaction that gives cause for it, so it can't be lost."""
    lock(transaction, _LOCK, shared=True)
    if (target := current(transaction, approval["workspace"])) and not target.stopped:
        facts = {key: value for key, value in approval.items() if key in _ANNOUNCED}
        if why == "edited":
            facts["voided"] = _voided(approval["votes"])
        if why == "reminder":
            facts["awaited"] = _awaited(approval)
        if why == "handed_over":
            facts["to"] = approval["handovers"][-1]["to"]
        id = approval["id"] if why == "requested" else new_id()
        announcement = AnnouncementRow(id=id, workspace=target.workspace, facts={**facts, "why": why})
        transaction.add(announcement)
        plan(transaction, announcement, now())
