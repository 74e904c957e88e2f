"""What starts runs of the live version: API keys, webhooks and schedules."""

from typing import Any, Literal

from pydantic import Field

from graphwright.api.access import person
from graphwright.api.file_access import keep_for_workflow, require_sendable
from graphwright.api.permissions import caller
from graphwright.api.runs import IdempotencyHeader, start_and_respond
from graphwright.api.shapes import Body, ById, Name, Page, Waits, blueprint, database, use
from graphwright.api.webhook_body import webhook_input
from graphwright.errors import NotSignedIn
from graphwright.runs.starting import RunRequest
from graphwright.runs.views import Run
from graphwright.settings import MAX_RATE_LIMIT
from graphwright.storage.columns import now
from graphwright.triggers import credentials, schedules
from graphwright.triggers.credentials import Credential, NewCredential
from graphwright.triggers.cron import Cron
from graphwright.triggers.rate_limits import RateLimits
from graphwright.triggers.schedules import Schedule, Schedules, Times

routes = blueprint("triggers")


_ANY_BODY: dict[str, Any] = {
    "content": {"application/json": {"schema": {}}, "multipart/form-data": {"schema": {"type": "object"}}}
}


class ByTrigger(ById):
    trigger: str


class NewKey(Body):
    name: Name


class NewWebhook(NewKey):
    field: Name | None = Field(None, description="The input that takes the whole body.")


class RateLimit(Body):
    rate_limit: int | None = Field(ge=1, le=MAX_RATE_LIMIT, description="Runs a minute. Null is the default.")


class CredentialPage(Page[Credential]):
    default_rate_limit: int


class WebhookQuery(Waits):
    thread: str | None = None
    if_busy: Literal["refuse", "queue"] = "refuse"


class When(Body):
    cron: str = Field(max_length=200)
    timezone: str = "UTC"

    def parsed(self) -> Cron:
        return Cron.parse(self.cron, self.timezone, now())


class ScheduleForm(When):
    input: dict[str, Any] = Field({})
    enabled: bool = True

    def kept_input(self) -> dict[str, Any]:
        require_sendable(self.input)
        keep_for_workflow(self.input)
        return self.input


class ScheduleChange(ScheduleForm):
    """With the `fingerprint` that was read, the change is refused if the schedule has changed since."""

    fingerprint: str | None = None


class SchedulePage(Page[Schedule]):
    pass


def _page(workflow: str, kind: credentials.Kind) -> CredentialPage:
    items = credentials.of_workflow(database(), workflow, kind)
    return CredentialPage(items=items, next=None, default_rate_limit=use(RateLimits).default)


@routes.post("/workflows/<id>/keys", responses={201: NewCredential})
def create_key(path: ById, body: NewKey) -> tuple[NewCredential, int]:
    """Create an API key for this workflow; only this response has its secret"""
    return credentials.create(database(), person(), path.id, "key", body.name), 201


@routes.get("/workflows/<id>/keys", responses={200: CredentialPage})
def list_keys(path: ById) -> CredentialPage:
    """A workflow's API keys"""
    return _page(path.id, "key")


@routes.post("/workflows/<id>/keys/<trigger>/rotate", responses={200: NewCredential})
def rotate_key(path: ByTrigger) -> NewCredential:
    """Give an API key a new secret; it keeps its runs and threads"""
    return credentials.rotate(database(), person(), path.id, "key", path.trigger)


@routes.put("/workflows/<id>/keys/<trigger>", responses={200: Credential})
def limit_key(path: ByTrigger, body: RateLimit) -> Credential:
    """Set how many runs an API key may start in a minute"""
    return credentials.set_rate_limit(database(), path.id, "key", path.trigger, body.rate_limit)


@routes.delete("/workflows/<id>/keys/<trigger>", responses={204: None})
def revoke_key(path: ByTrigger) -> tuple[str, int]:
    """Revoke an API key; its runs continue"""
    credentials.revoke(database(), path.id, "key", path.trigger)
    return "", 204


@routes.post("/workflows/<id>/webhooks", responses={201: NewCredential})
def create_webhook(path: ById, body: NewWebhook) -> tuple[NewCredential, int]:
    """Create a webhook; only this response has its secret"""
    return credentials.create(database(), person(), path.id, "webhook", body.name, body.field), 201


@routes.get("/workflows/<id>/webhooks", responses={200: CredentialPage})
def list_webhooks(path: ById) -> CredentialPage:
    """A workflow's webhooks"""
    return _page(path.id, "webhook")


@routes.post("/workflows/<id>/webhooks/<trigger>/rotate", responses={200: NewCredential})
def rotate_webhook(path: ByTrigger) -> NewCredential:
    """Give a webhook a new secret; it keeps its runs and threads"""
    return credentials.rotate(database(), person(), path.id, "webhook", path.trigger)


@routes.put("/workflows/<id>/webhooks/<trigger>", responses={200: Credential})
def limit_webhook(path: ByTrigger, body: RateLimit) -> Credential:
    """Set how many runs a webhook may start in a minute"""
    return credentials.set_rate_limit(database(), path.id, "webhook", path.trigger, body.rate_limit)


@routes.delete("/workflows/<id>/webhooks/<trigger>", responses={204: None})
def revoke_webhook(path: ByTrigger) -> tuple[str, int]:
    """Revoke a webhook; its runs continue"""
    credentials.revoke(database(), path.id, "webhook", path.trigger)
    return "", 204


@routes.post("/hooks/<id>", responses={200: Run, 201: Run}, openapi_extensions={"requestBody": _ANY_BODY})
def call_webhook(path: ById, query: WebhookQuery, header: IdempotencyHeader) -> tuple[Run, int]:
    """Run the live version with the body as input; the token is the webhook's own secret"""
    if (webhook := caller()) is None:
        raise NotSignedIn("unauthorized", "A webhook takes only its own secret.")
    input = webhook_input(webhook)
    run_request = RunRequest(webhook.workflow, input, "live", query.thread, queue=query.if_busy == "queue")
    return start_and_respond(run_request, header, query.wait)


@routes.post("/schedule-times", responses={200: Times})
def preview_times(body: When) -> Times:
    """A cron expression in words, and its next times"""
    cron = body.parsed()
    cron.require_steps_in_range()
    return schedules.times(cron)


@routes.post("/workflows/<id>/schedules", responses={201: Schedule})
def create_schedule(path: ById, body: ScheduleForm) -> tuple[Schedule, int]:
    """Run the live version at set times"""
    return use(Schedules).save(path.id, None, body.parsed(), body.kept_input(), enabled=body.enabled), 201


@routes.get("/workflows/<id>/schedules", responses={200: SchedulePage})
def list_schedules(path: ById) -> SchedulePage:
    """A workflow's schedules, with their next times"""
    return SchedulePage(items=use(Schedules).of_workflow(path.id), next=None)


@routes.put("/workflows/<id>/schedules/<trigger>", responses={200: Schedule})
def update_schedule(path: ByTrigger, body: ScheduleChange) -> Schedule:
    """Change a schedule, or switch it off or on"""
    return use(Schedules).save(
        path.id, path.trigger, body.parsed(), body.kept_input(), enabled=body.enabled, seen=body.fingerprint
    )


@routes.delete("/workflows/<id>/schedules/<trigger>", responses={204: None})
def delete_schedule(path: ByTrigger) -> tuple[str, int]:
    """Delete a schedule; its runs continue"""
    use(Schedules).delete(path.id, path.trigger)
    return "", 204
