"""The webhook that is notified of a workspace's new approvals."""

from pydantic import Field, HttpUrl

from graphwright.api.access import site, workspace
from graphwright.api.shapes import Body, blueprint, database, use
from graphwright.connections.vault import Vault
from graphwright.notifications import webhook
from graphwright.notifications.announcer import Announcer
from graphwright.notifications.services import Service
from graphwright.notifications.webhook import ApprovalWebhook, NewApprovalWebhook

routes = blueprint("announcements")


class ApprovalWebhookForm(Body):
    url: HttpUrl
    service: Service = Field("standard", description="Whose form of message the URL takes.")
    signing_secret: str | None = Field(None, max_length=200, description="A Feishu or DingTalk bot's secret.")
    site: HttpUrl | None = Field(None, description="The base URL for links. By default, this request's.")


@routes.get("/approval-webhook", responses={200: ApprovalWebhook})
def get_approval_webhook() -> ApprovalWebhook:
    """The approval webhook and its delivery status"""
    return database().fetch(webhook.view, workspace())


@routes.put("/approval-webhook", responses={200: NewApprovalWebhook})
def set_approval_webhook(body: ApprovalWebhookForm) -> NewApprovalWebhook:
    """Send new approvals to a URL; only this response has the signing secret"""
    links, secret = str(body.site or site()), (body.signing_secret or "").strip() or None
    return webhook.save(database(), use(Vault), workspace(), body.url, links, body.service, secret)


@routes.post("/approval-webhook/test", responses={200: ApprovalWebhook})
def test_approval_webhook() -> ApprovalWebhook:
    """Send a test message, once; `error` says why it failed, and a success ends a pause or a stop"""
    use(Announcer).send_test(workspace())
    return database().fetch(webhook.view, workspace())


@routes.delete("/approval-webhook", responses={204: None})
def remove_approval_webhook() -> tuple[str, int]:
    """Remove the approval webhook and its undelivered messages"""
    webhook.remove(database(), workspace())
    return "", 204
