"""Assignees that are a group, or that come from the run's data."""

import secrets

import pytest

from tests.support.documents import workflow
from tests.support.people import payment
from tests.support.services import call


def asking(expression, **approval):
    document = payment(assignees=expression, **approval)
    return {**document, "state": {**document["state"], "manager": {"type": "any"}}, "input": ["manager"]}


def new_group(team, *members):
    group = {"name": f"Group-{secrets.token_hex(3)}", "members": [member.name for member in members]}
    return team.ok("POST", "/api/groups", group)["name"]


def pending(colleague):
    return [each["id"] for each in colleague.ok("GET", "/api/approvals?status=pending")["items"]]


def test_an_expression_gives_names_addresses_and_groups(team, staff):
    ann, bob, cleo = staff
    team.ok("PUT", f"/api/people/{ann.name}/email", {"email": f" O'{ann.name}@Example.com"})
    group = new_group(team, bob)
    named = [f"o'{ann.name}@example.COM ", ann.name, None, "", f"@{group}"]
    run = team.run(asking("manager", required=2), {"manager": named})
    [approval] = run["approvals"]
    assert approval["assignees"] == [ann.name, f"@{group}"]
    assert cleo.refused_answer(approval) == (404, "not-found")
    assert team.refusal("POST", f"/api/approvals/{approval['id']}", {"choice": "approved"})[0] == 403
    ann.answer(approval)
    team.ok("DELETE", f"/api/groups/{new_group(team)}")
    bob.answer(approval)
    team.ok("DELETE", f"/api/groups/{group}")
    assert team.ended(run)["status"] == "succeeded"
    assert bob.ok("GET", f"/api/approvals/{approval['id']}")["status"] == "answered"
    taken = {"email": f"o'{ann.name}@example.com"}
    assert team.refusal("PUT", f"/api/people/{bob.name}/email", taken) == (409, "address-taken")


def test_assignees_that_name_nobody_fail_the_node(team, staff):
    ann, empty = staff[0], new_group(team)
    saved = team.create(asking("manager", bar_starter=True))
    for manager, words in [
        (None, "`manager`, gave null. That names nobody"),
        (" ", "names nobody"),
        ([], "names nobody"),
        ({"name": "owner"}, "must be a name"),
        ("nobody@example.com", "No account has the name or address `nobody@example.com`"),
        ("Ann\0 Lee", "No account has"),
        (empty, f"The group is written `@{empty}`"),
        (f"@{empty}", f"Nobody in `@{empty}` has a role"),
        ("@unheard-of", "There is no group"),
        ("owner", "is barred"),
    ]:
        run = team.run(saved, {"manager": manager})
        assert (run["error"]["code"], run["approvals"]) == ("no-assignee", []), manager
        assert words in run["error"]["message"]
    too_few = team.run(asking("manager", required=2), {"manager": ann.name})
    assert "needs 2 people, but only 1 can" in too_few["error"]["message"]

    failed = team.run(payment(assignees=[f"@{empty}"]))
    assert failed["error"]["code"] == "no-assignee"
    team.ok("PUT", f"/api/groups/{empty}", {"members": [ann.name]})
    assert team.act(failed, "resume")["approvals"][0]["id"] in pending(ann)


def test_an_assignee_needs_a_role_in_the_runs_workspace(team):
    name = f"far-{secrets.token_hex(3)}"
    team.ok("POST", "/api/workspaces", {"name": name})
    team.ok("POST", "/api/people", {"name": name, "role": "builder", "workspace": name})
    team.ok("POST", "/api/groups", {"name": name, "members": [name]})
    error = team.run(asking("manager"), {"manager": [name, f"@{name}"]})["error"]
    assert error["message"].count("role in this workspace") == 2


def test_a_waiting_approval_follows_its_group(team, staff, hire, announced):
    ann, bob, cleo = staff
    group, dan = new_group(team, ann, bob), hire("member")
    [approval] = team.run(payment(assignees=[f"@{group}"], required=3))["approvals"]
    assert (approval["missing"], approval["without_account"]) == (1, [])
    ann.answer(approval)
    team.ok("PUT", f"/api/groups/{group}", {"members": [cleo.name, dan.name]})
    assert bob.refused_answer(approval) == (404, "not-found")
    assert approval["id"] in pending(dan)
    team.ok("DELETE", f"/api/people/{dan.name}")
    assert announced("approval.stuck")["approval"]["missing"] == 1
    team.ok("PUT", f"/api/groups/{group}", {"members": [bob.name, cleo.name]})
    bob.answer(approval)
    assert cleo.answer(approval)["status"] == "answered"


def test_each_item_of_a_map_finds_its_own_assignee(team, staff):
    ask = {"approval": {"message": "Pay?", "assignees": "who"}}
    graph = {"edges": ["START -> ask.approved -> END"], "state": {"who": "string"}, "nodes": {"ask": ask}}
    each = {"map": {"over": "people", "inputs": {"who": "item"}, "graph": graph}}
    document = workflow("START -> each -> END", state={"people": "list"}, nodes={"each": each})
    names = [person.name for person in staff]
    approvals = team.run(document, {"people": names})["approvals"]
    assert sorted(approval["assignees"] for approval in approvals) == sorted([name] for name in names)


def test_a_tools_call_goes_to_whom_the_expression_names(team, staff, service):
    team.ok("PUT", "/api/connections/default", service.connection)
    service.say({"calls": [call("pay")]}, "Paid.")
    tool = {"kind": "code", "name": "pay", "source": "def run(state):\n  return 1", "approval": True}
    agent = {"prompt": "Pay", "output": "reply", "tools": [tool], "approvals": {"assignees": "manager"}}
    state = {"reply": "string", "manager": "string"}
    document = workflow("START -> agent -> END", state=state, nodes={"agent": {"agent": agent}})
    run = team.run(document, {"manager": staff[0].name})
    staff[0].answer(run["approvals"][0])
    assert team.ended(run)["output"]["reply"] == "Paid."


def test_the_starter_finds_a_manager_also_in_a_fork_and_a_saved_test(team, staff, hire):
    ann, bob, _ = staff
    builder = hire("builder", f"{secrets.token_hex(3)}@example.com")
    saved = team.create(payment(assignees=f"{{{builder.name!r}: {ann.name!r}}}[_run.starter_email]"))
    path = f"/api/workflows/{saved['id']}"
    run = builder.ok("POST", f"{path}/runs?wait=60", {})
    ann.answer(run["approvals"][0])
    team.ended(run)
    fork = team.act(run, "fork", before=team.events(run, "node.started", "review")[0]["seq"])
    assert fork["approvals"][0]["assignees"] == [ann.name]

    team.ok("POST", f"{path}/tests", {"run": run["id"], "name": "paid"})
    [result] = team.ok("POST", f"{path}/tests/run", {})["items"]
    assert result["differences"] == []
    team.ok("PUT", path, {"revision": saved["revision"], "document": payment(assignees=repr(bob.name))})
    [result] = team.ok("POST", f"{path}/tests/run", {})["items"]
    assert [difference["kind"] for difference in result["differences"]] == ["approval"]


@pytest.mark.parametrize(
    ("assignees", "code"),
    [("", "bad-expression"), ("boss", "unknown-field"), ("amount", "bad-config"), (7, "bad-config")],
)
def test_the_checker_reads_the_expression(team, assignees, code):
    found = team.ok("POST", "/api/check", {"document": payment(assignees=assignees)})["diagnostics"]
    assert [(each["code"], each["setting"]) for each in found] == [(code, ["config", "assignees"])]


def test_groups_refuse_what_would_be_unclear(team):
    group = new_group(team)
    for body, refusal in [
        ({"name": "@Approvers", "members": []}, (422, "bad-input")),
        ({"name": f"@{group.upper()}", "members": []}, (409, "name-taken")),
        ({"name": "ghosts", "members": ["no-such-person"]}, (422, "bad-input")),
    ]:
        assert team.refusal("POST", "/api/groups", body) == refusal
    assert "ghosts" not in [each["name"] for each in team.ok("GET", "/api/groups")["items"]]
