"""A vote can change hands, but never makes a second vote, and never reaches somebody who is barred."""

from tests.support.documents import workflow
from tests.support.people import payment


def path(approval):
    return f"/api/approvals/{approval['id']}/handovers"


def test_the_vote_moves_and_the_record_says_so(team, staff, announced):
    ann, bob, cleo = staff
    run = team.run(payment(assignees=[ann.name]))
    [approval] = run["approvals"]
    ann.ok("POST", path(approval), {"to": bob.name.upper(), "comment": "I am away."})
    assert ann.refused_answer(approval) == (404, "not-found")
    assert f"handed over to {bob.name}" in announced("approval.handed_over")["text"]
    bob.ok("POST", path(approval), {"to": cleo.name})
    cleo.ok("POST", path(approval), {"to": ann.name})
    assert bob.refused_answer(approval) == (404, "not-found")
    record = ann.answer(approval)
    assert [(each["by"], each["to"], each["comment"]) for each in record["handovers"]] == [
        (ann.name, bob.name, "I am away."),
        (bob.name, cleo.name, ""),
        (cleo.name, ann.name, ""),
    ]
    assert len(team.events(run, "approval.handed_over")) == 3
    assert ann.refusal("POST", path(approval), {"to": bob.name}) == (409, "already-answered")


def test_it_gets_round_neither_the_number_of_people_nor_the_bar(team, staff):
    ann, bob, cleo = staff
    team.ok("POST", "/api/groups", {"name": ann.name, "members": [ann.name, bob.name]})
    run = team.run(payment(assignees=[f"@{ann.name}"], required=2, bar_starter=True))
    [approval] = run["approvals"]
    for sender, body, code in [
        (ann, {"to": "owner"}, "barred"),
        (ann, {"to": bob.name}, "already-assigned"),
        (ann, {"to": ann.name}, "already-assigned"),
        (ann, {"to": "@approvers"}, "bad-input"),
        (ann, {"to": cleo.name, "instead_of": bob.name}, "forbidden"),
        (cleo, {"to": cleo.name}, "not-found"),
        (team, {"to": cleo.name, "instead_of": bob.name}, "barred"),
    ]:
        assert sender.refusal("POST", path(approval), body)[1] == code, body
    ann.ok("POST", path(approval), {"to": cleo.name})
    assert cleo.answer(approval)["status"] == "pending"
    assert ann.refused_answer(approval) == (404, "not-found")
    assert cleo.refusal("POST", path(approval), {"to": ann.name}) == (409, "already-voted")
    assert bob.refusal("POST", path(approval), {"to": cleo.name}) == (409, "already-voted")
    assert bob.answer(approval)["status"] == "answered"


def test_an_admin_hands_over_for_somebody_who_is_gone_but_only_once(team, staff):
    ann, bob, cleo = staff
    [approval] = team.run(payment(assignees=["gone", ann.name], required=2))["approvals"]
    team.ok("POST", path(approval), {"to": bob.name, "instead_of": "gone"})
    assert team.refusal("POST", path(approval), {"to": cleo.name, "instead_of": "gone"})[1] == "not-assigned"
    now = team.ok("GET", f"/api/approvals/{approval['id']}")
    assert (approval["missing"], now["missing"], now["without_account"]) == (1, 0, [])


def test_whoever_resumes_the_run_loses_their_choice_of_who_answers(team, staff, hire):
    (ann, bob, cleo), dan = staff, hire("builder")
    ask = {"message": "Pay?", "assignees": [dan.name, cleo.name], "required": 2, "bar_starter": True}
    side = {"subgraph": {"graph": {"empty": ["stop"], "edges": ["START -> stop"]}}}
    document = workflow("START -> ask", "START -> side", nodes={"ask": {"approval": ask}, "side": side})
    run = team.run(document, pause_before=["side/stop"])
    [approval] = run["approvals"]
    dan.ok("POST", path(approval), {"to": ann.name})
    ann.ok("POST", path(approval), {"to": bob.name})
    bob.answer(approval)
    [now] = dan.ok("POST", f"/api/runs/{run['id']}/resume?wait=60", {})["approvals"]
    assert (now["id"], now["delegates"], now["missing"]) == (approval["id"], [], 1)
    assert [each["voided"] for each in now["handovers"]] == [True, True]
    assert bob.refused_answer(approval) == (404, "not-found")
    cleo.ok("POST", path(approval), {"to": bob.name})
    again = bob.answer(approval)
    assert (again["status"], [vote["voided_by"] for vote in again["votes"]]) == (
        "pending",
        ["handover", None],
    )


def test_a_listed_address_stands_for_its_account_and_has_no_vote_of_its_own(team, staff):
    ann, bob, cleo = staff
    early, late = f"{ann.name}@early.example", f"{bob.name}@late.example"
    team.ok("PUT", f"/api/people/{ann.name}/email", {"email": early})
    [approval] = team.run(payment(assignees=[early.upper(), ann.name, late], required=2))["approvals"]
    assert (approval["assignees"], approval["missing"]) == ([ann.name, late], 1)
    team.ok("PUT", f"/api/people/{bob.name}/email", {"email": late})
    team.ok("POST", path(approval), {"to": cleo.name, "instead_of": late})
    ann.answer(approval)
    assert cleo.answer(approval)["status"] == "answered"
