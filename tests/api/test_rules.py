"""Walks every route and socket event as everybody. A route not listed here is for builders and admins."""

import re

import pytest
import socketio

from graphwright.accounts.person import OWNER, Person
from graphwright.api import rules
from graphwright.api.permissions import require_role
from graphwright.app import create_app, describe_api
from graphwright.connections.vault import Vault
from graphwright.errors import Forbidden
from graphwright.settings import Settings
from tests.support.people import payment, socket_of

OPEN_TO_ALL = {"GET /api/health", "POST /api/session", "POST /api/invitation"}
FILES = {"POST /api/files", "GET /api/files/*"}
FOR_APPROVERS_TOO = {
    *FILES,
    "GET /api/session",
    "DELETE /api/session",
    "GET /api/account",
    "PUT /api/account/password",
    "GET /api/account/tokens",
    "POST /api/account/tokens",
    "DELETE /api/account/tokens/*",
    "GET /api/approvals",
    "GET /api/approvals/*",
    "POST /api/approvals/*",
    "POST /api/approvals/*/preview",
    "GET /api/files/*/pages",
    "GET /api/files/*/pages/*",
    "GET /api/files/*/excerpt",
}
FOR_ADMINS_ONLY = {
    "POST /api/people",
    "PUT /api/people/*",
    "DELETE /api/people/*",
    "POST /api/people/*/invitation",
    "GET /api/people/*/credentials",
    "POST /api/release",
    "GET /api/audit",
    "GET /api/audit/export",
    "GET /api/audit/approvals",
    "GET /api/audit/approvals/export",
    "GET /api/approval-webhook",
    "PUT /api/approval-webhook",
    "DELETE /api/approval-webhook",
    "POST /api/approval-webhook/test",
}
FOLLOWING = {"GET /api/runs/*", "GET /api/runs/*/events", "GET /api/runs/*/stream"}
FOR_KEYS_TOO = {
    *FILES,
    *FOLLOWING,
    "POST /api/workflows/*/runs",
    "POST /api/runs/*/cancel",
    "GET /v1/models",
    "GET /v1/models/*",
    "POST /v1/chat/completions",
    *(f"{method} /mcp" for method in ("GET", "POST", "DELETE")),
}
FOR_WEBHOOKS_ONLY = {"POST /api/hooks/*"}

EVENTS = {"watch", "unwatch", "watch_inbox", "watch_workflow"}
EVENTS_FOR_APPROVERS = {"watch_inbox"}


@pytest.fixture
def app(parts, tmp_path):
    return create_app(Settings(token="the-token", data_dir=tmp_path), parts, Vault(tmp_path))


@pytest.fixture
def callers(team, hire):
    saved = team.create(payment())
    secret_of = {
        kind: team.ok("POST", f"/api/workflows/{saved['id']}/{kind}s", {"name": "Theirs"})["secret"]
        for kind in ("key", "webhook")
    }
    return {
        "nobody": {},
        **{role: hire(role).token_headers() for role in ("admin", "builder", "approver")},
        **{kind: {"Authorization": f"Bearer {secret}"} for kind, secret in secret_of.items()},
    }


def test_every_route_and_event_has_a_rule_and_lets_in_just_whom_it_should(team, callers, app):
    assert set(app.flask.view_functions) == set(rules.ROUTES)
    routes = {
        f"{method} {re.sub(r'<[^>]+>', '*', route.rule)}"
        for route in describe_api().url_map.iter_rules()
        for method in route.methods - {"HEAD", "OPTIONS"}
    }

    def lets_in(route, headers):
        # No id is "1" and the body is no JSON, so whoever is let in is told 400 or 404 at worst.
        status, _ = team.call(*route.replace("*", "1").split(), b"?", headers=headers)
        assert status < 500, route
        return status not in (401, 403)

    assert {who: {route for route in routes if lets_in(route, sent)} for who, sent in callers.items()} == {
        "nobody": OPEN_TO_ALL,
        "approver": OPEN_TO_ALL | FOR_APPROVERS_TOO,
        "builder": routes - FOR_ADMINS_ONLY - FOR_WEBHOOKS_ONLY,
        "admin": routes - FOR_WEBHOOKS_ONLY,
        "key": OPEN_TO_ALL | FOR_KEYS_TOO,
        "webhook": OPEN_TO_ALL | FOLLOWING | FILES | FOR_WEBHOOKS_ONLY,
    }

    # A handler of its own would pass by the rules.
    assert set(app.sockets.server.handlers["/"]) == {"connect", "*", "disconnect"}
    assert set(app.sockets.handlers) == set(rules.SOCKET_EVENTS) == EVENTS

    def events_of(headers):
        try:
            with socket_of(team, headers) as (client, _):
                answers = {event: client.call(event, {"run": "1"}) for event in EVENTS}
        except socketio.exceptions.ConnectionError:
            return None
        return {event for event in EVENTS if answers[event].get("error", {}).get("code") != "forbidden"}

    assert {who: events_of(headers) for who, headers in callers.items()} == {
        **dict.fromkeys(["nobody", "key", "webhook"]),
        "approver": EVENTS_FOR_APPROVERS,
        "builder": EVENTS,
        "admin": EVENTS,
    }


def test_a_route_or_an_event_without_a_rule_is_refused_even_to_the_owner(app):
    called = []
    app.flask.add_url_rule("/api/new", "new", lambda: called.append("route") or {})
    app.flask.add_url_rule("/elsewhere", "elsewhere", lambda: called.append("route") or {})

    for path in ("/api/new", "/elsewhere"):
        answer = app.flask.test_client().get(path, headers={"Authorization": "Bearer the-token"})
        assert (answer.status_code, answer.json["error"]["code"]) == (403, "no-rule")
        assert app.flask.test_client().get(path).status_code == 401
    with pytest.raises(Forbidden, match="until it has a rule"):
        require_role(Person(OWNER, OWNER, "admin"), rules.SOCKET_EVENTS.get("new"))
    assert called == []
