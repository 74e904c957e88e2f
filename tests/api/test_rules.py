"""Walks every route and socket event as everybody, and then from outside a workspace.

A route not listed here is for builders and admins.
"""

import json
import re
from types import SimpleNamespace

import pytest
import socketio

from graphwright.accounts.person import OWNER, Person
from graphwright.api import rules
from graphwright.api.permissions import require_role
from graphwright.app import create_app, describe_api
from graphwright.connections.vault import Vault
from graphwright.errors import Forbidden
from graphwright.settings import Settings
from tests.support.documents import workflow
from tests.support.knowledge import Base
from tests.support.people import Colleague, payment, socket_of
from tests.support.publishing import Published, bearer, greeter
from tests.support.workspaces import HEADER, Workspace

OPEN_TO_ALL = {
    "GET /api/health",
    "POST /api/session",
    "POST /api/invitation",
    "POST /api/single-sign-on/start",
    "POST /api/single-sign-on/finish",
}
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
    "GET /api/workspaces",
    "GET /api/approvals",
    "GET /api/approvals/*",
    "POST /api/approvals/*",
    "POST /api/approvals/*/handovers",
    "POST /api/approvals/*/preview",
    "POST /api/single-sign-on/link",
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
    "PUT /api/people/*/email",
    "POST /api/groups",
    "PUT /api/groups/*",
    "DELETE /api/groups/*",
    "GET /api/single-sign-on",
    "PUT /api/single-sign-on",
    "POST /api/workspaces",
    "PUT /api/workspaces/*",
    "DELETE /api/workspaces/*",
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
FOR_MEMBERS_TOO = {*FOR_APPROVERS_TOO, *FOLLOWING, "GET /api/runs"}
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


# Every other route with a parameter must find a thing of the workspace in `vault` to put there.
NAME_NOTHING_OF_A_WORKSPACE = ("/api/account/", "/api/groups/", "/api/people/")
# They take a name that is free in the sender's own workspace.
TAKE_A_NEW_NAME = {"PUT /api/connections/*", "POST /api/connections/*/test"}
SECRET = "classified"


def all_routes():
    return {
        f"{method} {re.sub(r'<[^>]+>', '*', route.rule)}"
        for route in describe_api().url_map.iter_rules()
        for method in route.methods - {"HEAD", "OPTIONS"}
    }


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
        **{role: hire(role).token_headers() for role in ("admin", "builder", "approver", "member")},
        **{kind: {"Authorization": f"Bearer {secret}"} for kind, secret in secret_of.items()},
    }


def test_every_route_and_event_has_a_rule_and_lets_in_just_whom_it_should(team, callers, app):
    assert set(app.flask.view_functions) == set(rules.ROUTES)
    routes = all_routes()

    described = describe_api().api_doc["paths"]
    assert sum(map(len, described.values())) == len([route for route in routes if "/mcp" not in route])

    def lets_in(route, headers):
        # No id is "1" and the body is no JSON, so whoever is let in is told 400 or 404 at worst.
        status, _ = team.call(*route.replace("*", "1").split(), b"?", headers=headers)
        assert status < 500, route
        return status not in (401, 403)

    assert {who: {route for route in routes if lets_in(route, sent)} for who, sent in callers.items()} == {
        "nobody": OPEN_TO_ALL,
        "approver": OPEN_TO_ALL | FOR_APPROVERS_TOO,
        "member": OPEN_TO_ALL | FOR_MEMBERS_TOO,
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
        "member": EVENTS_FOR_APPROVERS,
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


@pytest.fixture(scope="module")
def vault(company):
    """A workspace with one of each thing. They all hold SECRET, and `ids` has them by their path."""
    space = Workspace(company, f"The {SECRET} one")
    member, file = space.hire("member"), space.upload(f"{SECRET}.txt", f"A {SECRET} text".encode())
    nodes = {"gate": {"approval": {"message": SECRET, "show": ["doc"], "assignees": ["@approvers"]}}}
    state = {"messages": "messages", "doc": {"type": "file", "default": file}}
    published = Published(space, workflow("START -> gate", name=SECRET, state=state, nodes=nodes))
    run, base = published.start(thread=SECRET), Base(space, SECRET)
    space.ok("PUT", f"/api/connections/{SECRET}", {"kind": "http", "base_url": company.url})
    ids = {
        "workflows": published.id,
        "models": published.id,
        "runs": run["id"],
        "approvals": run["approvals"][0]["id"],
        "files": file["id"],
        "connections": SECRET,
        "knowledge": SECRET,
        "documents": base.add(f"{SECRET}.txt", SECRET)["id"],
        "keys": published.add("keys")["id"],
        **dict.fromkeys(["webhooks", "hooks"], published.add("webhooks")["id"]),
        "threads": SECRET,
    }
    return SimpleNamespace(space=space, ids=ids, member=member)


def aimed_at(ids, route):
    """The method and the path, with the real id of each thing. The first must be known."""
    method, path = route.split()
    assert re.search(r"([\w-]+)/\*", path)[1] in ids, f"Add the thing that {route} names to `vault`."
    return method, re.sub(r"([\w-]+)/\*", lambda found: f"{found[1]}/{ids.get(found[1], 1)}", path)


def test_no_route_or_event_reaches_into_another_workspace(company, vault):
    routes = all_routes() - OPEN_TO_ALL - FOR_ADMINS_ONLY - {"DELETE /api/session"}
    lists = {route for route in routes if route.startswith("GET") and "*" not in route}
    aimed = {
        route: aimed_at(vault.ids, route)
        for route in routes - TAKE_A_NEW_NAME
        if "*" in route and not route.split()[1].startswith(NAME_NOTHING_OF_A_WORKSPACE)
    }
    builder, own = Colleague(company, "builder").token_headers(), Published(company, greeter())
    outsiders = {
        "builder": builder,
        "builder who names it": {**builder, HEADER: vault.space.id},
        "key": {**bearer(own.add("keys")), HEADER: vault.space.id},
    }
    # These would be refused for their body or query, before anything is looked up.
    needed = {"name": "x.txt", "query": "x", "encoding": "utf-8", "embeddings": None}

    def ask(method, path, headers):
        keys = {"search": ["query"], SECRET: ["embeddings"]}.get(path.rpartition("/")[2], [])
        body = {key: needed[key] for key in keys} if method in ("POST", "PUT") else None
        return company.request(method, f"{path}?name=x.txt&encoding=utf-8", body, headers=headers)

    for who, headers in outsiders.items():
        for route, (method, path) in aimed.items():
            refusals = {403, 404} if who == "key" else {401, 404} if route in FOR_WEBHOOKS_ONLY else {404}
            assert ask(method, path, headers).status_code in refusals, (who, route)
        for route in lists:
            text = ask(*route.split(), headers).text
            assert not any(id in text for id in [*vault.ids.values(), vault.space.id]), (who, route)

    # The same requests do find the things from inside, so the refusals above mean something.
    insider = vault.space.hire("builder").token_headers()
    for path in ("/api/workflows", "/api/runs", "/api/approvals", "/api/connections", "/api/knowledge"):
        assert SECRET in ask("GET", path, insider).text
    for kind in ("workflows", "runs", "approvals", "files", "knowledge"):
        assert ask("GET", f"/api/{kind}/{vault.ids[kind]}", insider).status_code == 200
    assert ask("GET", f"/v1/models/{vault.ids['models']}", insider).status_code == 200

    messages = [
        {"run": vault.ids["runs"]},
        {"workflow": vault.ids["workflows"]},
        {"run": own.start({"name": "A"})["id"], "workflow": vault.ids["workflows"]},
        {"workspace": vault.space.id},
    ]
    with socket_of(company, builder) as (client, seen):
        for event in EVENTS:
            codes = [client.call(event, message)["error"]["code"] for message in messages]
            assert codes == [*["not-found"] * 3, "no-workspace"], event
    assert seen == []


def test_a_member_gets_nothing_of_their_own_workspace_unless_it_is_theirs(company, vault):
    """They also build in another workspace, which must count for nothing here."""
    company.ok("PUT", f"/api/people/{vault.member.name}", {"role": "builder"})
    headers = {**vault.member.token_headers(), HEADER: vault.space.id}
    bodies = {
        "POST /api/approvals/*": {"choice": "approved"},
        "POST /api/approvals/*/handovers": {"to": "owner"},
    }
    for route in all_routes() - OPEN_TO_ALL - FOR_WEBHOOKS_ONLY - {"DELETE /api/session"}:
        method, path = route.split()
        if "*" in path and route not in FOR_ADMINS_ONLY and not path.startswith(NAME_NOTHING_OF_A_WORKSPACE):
            body = bodies.get(route, {})
            status, _ = company.call(*aimed_at(vault.ids, route), body, headers=headers)
            assert status == (404 if route in FOR_MEMBERS_TOO else 403), route
        elif method == "GET" and "*" not in path:
            shown = json.dumps(company.call(method, path, headers=headers)).replace(vault.space.name, "")
            assert not any(id in shown for id in vault.ids.values()), route
