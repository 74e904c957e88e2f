"""Who may call what. The owner may call every route; anybody else only those listed here."""

from flask import Flask, g, request

from graphwright.api.access import caller
from graphwright.api.shapes import engine
from graphwright.runs.publishing import credentials, outside
from graphwright.runs.publishing.credentials import Credential
from graphwright.runs.refusal import Refusal, not_found
from graphwright.runs.views import require_run

API_PREFIXES = ("/api/", "/v1/")

_OPEN_TO_ALL = {("GET", "/api/health"), ("HEAD", "/api/health"), ("POST", "/api/session")}
# For each kind of credential: its routes, and what the `id` in each one's path stands for.
_READING = {"runs.get_run": "run", "runs.list_events": "run", "runs.stream_events": "run"}
_OPEN_TO: dict[str, dict[str, str | None]] = {
    "key": {
        **_READING,
        "runs.start_run": "workflow",
        "runs.cancel_run": "run",
        "chat.list_chat_models": None,
        "chat.get_chat_model": None,
        "chat.complete_chat": None,
    },
    "webhook": {**_READING, "triggers.call_webhook": "webhook"},
}


def guard_routes(app: Flask) -> None:
    app.before_request(_require_permission)


def outsider() -> Credential | None:
    """The key or webhook that sent this request. Its routes answer through `runs.publishing.outside`."""
    found: Credential | None = g.get("credential")
    return found


def _require_permission() -> None:
    if (
        not request.path.startswith(API_PREFIXES)
        or (request.method, request.path) in _OPEN_TO_ALL
        or caller()
    ):
        return
    given = request.authorization
    # Some senders of webhooks can set no header, but take a password in the address.
    secret = given and (given.token or given.password)
    with engine().database.read() as session:
        credential = credentials.with_secret(session, secret) if secret else None
        if credential is None:
            raise Refusal(401, "unauthorized", "Sign in, or send the header `Authorization: Bearer TOKEN`.")
        routes = _OPEN_TO[credential.kind]
        if request.endpoint not in routes:
            message = f"A {credential.kind} can only run its workflow, and follow those runs."
            raise Refusal(403, "forbidden", message)
        subject, id = routes[request.endpoint], (request.view_args or {}).get("id", "")
        own = {"workflow": credential.workflow, "webhook": credential.id}
        if subject and not (
            outside.may_see(credential, require_run(session, id)) if subject == "run" else id == own[subject]
        ):
            raise not_found(subject)
    g.credential = credential
