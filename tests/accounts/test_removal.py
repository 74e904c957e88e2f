"""What a removed person leaves behind."""

from urllib.parse import quote

import pytest

from tests.support.people import payment
from tests.support.publishing import Published, bearer, greeter

ANN = {"input": {"name": "Ann"}, "thread": "t"}


def leave(team, person, how, take_over=False):
    path = f"/api/people/{person.name}"
    if how == "removed":
        team.ok("DELETE", path + "?take_over=true" * take_over)
    else:
        team.ok("PUT", path, {"role": "approver", "take_over": take_over})


def statuses(flow, key, hook):
    return [
        flow.server.call("POST", f"{flow.path}/runs?wait=60", ANN, headers=bearer(key))[0],
        flow.server.call("POST", f"/api/hooks/{hook['id']}", ANN["input"], headers=bearer(hook))[0],
    ]


@pytest.mark.parametrize("how", ["removed", "made an approver"])
@pytest.mark.parametrize("take_over", [False, True])
def test_a_builders_keys_and_webhooks_stop_unless_they_are_taken_over(team, hire, how, take_over):
    flow, bob = Published(team, greeter()), hire("builder")
    key, hook = (bob.ok("POST", f"{flow.path}/{kind}", {"name": "Bob's"}) for kind in ("keys", "webhooks"))
    others = flow.add("keys"), flow.add("webhooks")
    listed = team.ok("GET", f"/api/people/{bob.name}/credentials")["items"]
    assert [(item["id"], item["created_by"], item["workflow_name"]) for item in listed] == [
        (made["id"], bob.name, "Test") for made in (key, hook)
    ]

    leave(team, bob, how, take_over)
    assert statuses(flow, key, hook) == ([201, 201] if take_over else [401, 401])
    assert statuses(flow, *others) == [201, 201]
    now = team.ok("GET", f"{flow.path}/keys")["items"][0]
    assert (now["stopped"], now["created_by"]) == ((False, "owner") if take_over else (True, bob.name))

    key = team.ok("POST", f"{flow.path}/keys/{key['id']}/rotate")
    assert (statuses(flow, key, hook)[0], key["created_by"]) == (201, "owner")


def test_a_key_stops_with_whoever_rotated_it_last(team, hire):
    flow, bob = Published(team, greeter()), hire("builder")
    key = bob.ok("POST", f"{flow.path}/keys/{flow.add('keys')['id']}/rotate")
    leave(team, bob, "removed")
    assert team.refusal("POST", f"{flow.path}/runs", ANN, headers=bearer(key)) == (401, "unauthorized")


def test_an_admin_cannot_take_over_their_own_keys(hire):
    admin = hire("admin")
    assert admin.refusal("DELETE", f"/api/people/{admin.name}?take_over=true") == (422, "bad-input")


def test_a_new_person_of_the_same_name_inherits_no_vote_and_no_record(team, hire):
    old, bob = hire("approver"), hire("approver")
    [decided] = team.run(payment(assignees=[old.name]))["approvals"]
    [pending] = team.run(payment(assignees=[old.name, bob.name], required=2))["approvals"]
    old.answer(decided)
    old.answer(pending)
    leave(team, old, "removed")
    new = hire("approver", old.name)

    listed = {item["id"] for item in new.ok("GET", "/api/approvals")["items"]}
    assert listed & {decided["id"], pending["id"]} == {pending["id"]}
    assert new.refusal("GET", f"/api/approvals/{decided['id']}") == (404, "not-found")
    assert team.ok("GET", f"/api/approvals/{decided['id']}")["answer"]["by"] == f"{old.name} (removed)"
    # The name is one of the two voices, whoever has it.
    again = new.answer(pending)
    assert again["status"] == "pending"
    assert [(vote["by"], vote["counts"]) for vote in again["votes"]] == [
        (f"{old.name} (removed)", False),
        (new.name, True),
    ]
    assert bob.answer(pending)["status"] == "answered"
    assert new.ok("GET", f"/api/approvals/{pending['id']}")["status"] == "answered"


def test_a_new_person_of_the_same_name_did_not_start_or_publish_anything(team, hire):
    old = hire("builder")
    flow = Published(team, payment(bar_starter=True))
    old.ok("POST", f"{flow.path}/versions", {})
    once = {"Idempotency-Key": "1"}
    run = team.call("POST", f"{flow.path}/runs?wait=60", {}, headers={**old.headers, **once})[1]
    leave(team, old, "removed")
    new = hire("builder", old.name)

    assert team.ok("GET", f"{flow.path}/versions/2")["by"] == f"{old.name} (removed)"
    assert team.call("POST", f"{flow.path}/runs", {}, headers={**new.headers, **once})[0] == 201
    done = new.answer(run["approvals"][0])
    assert (done["status"], done["started_by"]) == ("succeeded", [f"{old.name} (removed)"])


def test_a_tab_cannot_save_under_the_next_sign_in(team, hire):
    first = hire("builder", "zoë")
    expects = {"X-Graphwright-Account": quote(first.ok("GET", "/api/session")["id"])}
    saved = team.create(greeter())
    path, edit = f"/api/workflows/{saved['id']}", {"document": greeter("Mine"), "revision": 1}
    assert team.call("GET", path, headers={**first.headers, **expects})[0] == 200
    leave(team, first, "removed")
    second = hire("builder", "zoë")
    assert team.refusal("PUT", path, edit, headers={**second.headers, **expects}) == (401, "unauthorized")
