"""The webhook that hears of new approvals: its settings, and what is queued for it."""

import base64
import secrets
from datetime import datetime

from pydantic import BaseModel, HttpUrl
from sqlalchemy import func
from sqlmodel import Session, delete, select

from graphwright.runs.engine import Engine
from graphwright.runs.views import Approval
from graphwright.storage.database import Transaction
from graphwright.storage.people_tables import AnnouncementRow, ApprovalWebhookRow
from graphwright.storage.tables import now

TOPIC = "announcements"
SECRET_PREFIX = "whsec_"

# Neither the message nor the values: those are for whoever signs in.
_ANNOUNCED = {"id", "workflow_name", "title", "assignees", "required", "created_at", "expires_at"}


class ApprovalWebhook(BaseModel):
    """`host` is null while none is set. `waiting` counts what is still to be delivered."""

    host: str | None = None
    site: str | None = None
    waiting: int = 0
    delivered_at: datetime | None = None
    error: str | None = None


class NewApprovalWebhook(ApprovalWebhook):
    secret: str


def current(session: Session) -> ApprovalWebhookRow | None:
    return session.exec(select(ApprovalWebhookRow)).first()


def view(session: Session) -> ApprovalWebhook:
    if (row := current(session)) is None:
        return ApprovalWebhook()
    waiting = session.exec(select(func.count()).select_from(AnnouncementRow)).one()
    return ApprovalWebhook.model_validate({**vars(row), "waiting": waiting})


def save(engine: Engine, url: HttpUrl, site: str) -> NewApprovalWebhook:
    """What was still waiting for the old address goes to the new one."""
    secret = SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
    sealed = engine.vault.seal({"url": str(url), "secret": secret})
    with engine.database.write() as transaction:
        transaction.exec(delete(ApprovalWebhookRow))
        transaction.add(ApprovalWebhookRow(sealed=sealed, host=url.host or "", site=site.rstrip("/")))
        for waiting in transaction.exec(select(AnnouncementRow)):
            waiting.tries, waiting.next_at = 0, now()
        transaction.changed.add(TOPIC)
        return NewApprovalWebhook(**vars(view(transaction)), secret=secret)


def remove(engine: Engine) -> None:
    with engine.database.write() as transaction:
        transaction.exec(delete(ApprovalWebhookRow))
        transaction.exec(delete(AnnouncementRow))


def announce(transaction: Transaction, approval: Approval) -> None:
    """Queued in the transaction that opens the approval, so that neither exists without the other."""
    if current(transaction):
        facts = approval.model_dump(mode="json", include=_ANNOUNCED)
        transaction.add(AnnouncementRow(approval=approval.id, facts=facts))
        transaction.changed.add(TOPIC)
