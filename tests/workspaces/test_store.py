"""Creating, naming and deleting workspaces, and the roles in them."""

from urllib.parse import quote

import pytest

from tests.support.knowledge import Base
from tests.support.people import PASSWORD, Colleague, payment, sign_in, socket_of
from tests.support.publishing import Published, bearer, greeter
from tests.support.server import eventually
from tests.support.workspaces import HEADER, Workspace


def test_a_request_acts_in_the_named_workspace_or_else_in_the_senders_first(company):
    first, second = Workspace(company), Workspace(company, "财务 Équipe")
    ann = second.hire("builder")

    def lands_in(name=None):
        headers = {**ann.headers, **({HEADER: name} if name else {})}
        _, answer = company.call("POST", "/api/workflows", {"document": greeter()}, headers=headers)
        return answer.get("workspace") or answer["error"]["code"]

    assert [lands_in(), lands_in("default"), lands_in("nowhere")] == [second.id, *["no-workspace"] * 2]
    first.admit(ann, "approver")
    assert lands_in() == "forbidden"
    advised = [HEADER in ann.call("GET", path)[1]["error"]["message"] for path in ("/api/runs", "/api/audit")]
    assert advised == [True, False]
    for name in (second.id, second.name.encode(), quote("财务 équipe")):
        assert lands_in(name) == second.id
    assert company.ok("PUT", f"/api/people/{ann.name}", {"role": "builder"})["role"] == "builder"
    assert lands_in() == "default"
    roles = [(each["id"], each["role"]) for each in ann.ok("GET", "/api/workspaces")["items"]]
    assert roles == [("default", "builder"), (first.id, "approver"), (second.id, "builder")]
    # The path wins over the header, and brings its own role.
    headers = {**ann.headers, HEADER: second.id}
    assert (
        company.refusal("GET", f"/api/workflows/{first.create(greeter())['id']}", headers=headers)[0] == 403
    )


def test_a_role_is_given_in_the_requests_workspace_unless_the_body_names_one(company):
    space = Workspace(company)
    path = f"/api/people/{space.id}"
    invited = space.ok("POST", "/api/people", {"name": space.id, "role": "builder"})
    assert invited["workspaces"] == {space.id: "builder"}
    space.ok("PUT", path, {"role": "member", "workspace": "default"})
    assert space.ok("PUT", path, {"role": None})["workspaces"] == {"default": "member"}


@pytest.mark.parametrize("name", ["", " ", "a/b", "50%", "x" * 61, "nul\0", "DEFAULT"])
def test_a_name_that_could_not_be_told_or_sent_is_refused(company, name):
    assert company.refusal("POST", "/api/workspaces", {"name": name})[1] in ("bad-input", "name-taken")


def test_a_new_name_is_free_and_is_no_others_id(company):
    one, other = Workspace(company), Workspace(company)
    for taken in (other.name.upper(), other.id):
        assert company.refusal("PUT", one.path, {"name": taken}) == (409, "name-taken")
    renamed = company.ok("PUT", f"/api/workspaces/{one.name}", {"name": f" {one.name}   two "})
    assert (renamed["id"], renamed["name"]) == (one.id, f"{one.name} two")


def test_only_an_empty_workspace_is_deleted(company):
    assert company.refusal("DELETE", "/api/workspaces/default") == (409, "default-workspace")
    space = Workspace(company)
    ann, saved, base = space.hire("builder"), space.create(greeter()), Base(space)
    space.ok("PUT", "/api/connections/crm", {"kind": "http", "base_url": company.url})
    assert (
        "1 workflow, 1 connection, 1 knowledge base."
        in company.call("DELETE", space.path)[1]["error"]["message"]
    )
    for path in (f"/api/workflows/{saved['id']}", base.path, "/api/connections/crm", space.path):
        space.ok("DELETE", path)
    assert space.refusal("POST", "/api/workflows", {"document": greeter()}) == (404, "no-workspace")
    # Somebody who is left with no workspace still has an account.
    assert space.call("GET", "/api/workspaces", headers=ann.headers) == (200, {"items": [], "next": None})
    assert ann.ok("GET", "/api/account")["role"] is None
    assert ann.refusal("GET", "/api/workflows") == (403, "forbidden")
    assert ann.refusal("POST", "/api/files?name=a.json", {}) == (403, "forbidden")


def test_the_runs_of_a_deleted_workflow_stay_in_its_workspace(company):
    space, outsider = Workspace(company), Colleague(company, "builder")
    run = space.run(payment())
    space.ok("DELETE", f"/api/workflows/{run['workflow']}")
    for path in (f"/api/runs/{run['id']}", f"/api/workflows/{run['workflow']}/threads"):
        assert (company.call("GET", path)[0], outsider.call("GET", path)[0]) == (200, 404)
    assert company.refusal("DELETE", space.path) == (409, "not-empty")


@pytest.mark.parametrize("role", ["builder", "admin"])
def test_who_loses_a_workspace_loses_its_keys_and_sockets_and_keeps_the_others(company, role):
    space, ann = Workspace(company), Colleague(company, role)
    if role == "builder":
        space.admit(ann, "builder")
    token, here, there = ann.token_headers(), Published(company, greeter()), Published(space, greeter())
    keys = [bearer(ann.ok("POST", f"{each.path}/keys", {"name": "Shop"})) for each in (here, there)]
    with socket_of(company, token) as (client, _):
        assert client.call("watch", {"run": there.start({"name": "A"})["id"]}) == {}
        if role == "builder":
            space.admit(ann, None)
        else:
            assert company.refusal("PUT", f"/api/people/{ann.name}", {"role": None}) == (409, "admin")
            company.ok("PUT", f"/api/people/{ann.name}", {"role": "builder"})
        eventually(lambda: not client.connected)
    assert [company.call("GET", "/v1/models", headers=key)[0] for key in keys] == [200, 401]
    assert [company.call("GET", each.path, headers=token)[0] for each in (here, there)] == [200, 404]
    assert ann.refusal("GET", "/api/account")[0] == 401
    ann.headers = sign_in(company, name=ann.name, password=PASSWORD)
    assert ann.ok("GET", "/api/account")["workspaces"] == {"default": "builder"}


def test_an_admin_can_take_over_the_keys_of_one_workspace(company):
    space = Workspace(company)
    ann, published = space.hire("builder"), Published(space, greeter())
    key = bearer(ann.ok("POST", f"{published.path}/keys", {"name": "Shop"}))
    assert space.admit(ann, "member", take_over=True)["workspaces"] == {space.id: "member"}
    assert published.start({"name": "A"}, headers=key)["output"] == {"greeting": "Hello A"}
