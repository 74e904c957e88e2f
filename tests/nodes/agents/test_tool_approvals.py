import base64
import threading

import pytest

from tests.support.agents import ADD, agent, details, refund_tool, told
from tests.support.media import picture
from tests.support.server import eventually
from tests.support.services import call


@pytest.fixture
def two_refunds(service):
    service.script["/refund"] = [{"body": b"paid"}]
    service.say({"calls": [call("refund", {"amount": 5}), call("refund", {"amount": 900})]}, "Done.")
    return agent(refund_tool(service))


def paid(service):
    return [request["json"]["amount"] for request in service.requests["/refund"]]


def test_each_call_has_its_approval_and_only_the_approved_one_runs_across_restarts(
    fresh_server, service, two_refunds
):
    server = fresh_server
    server.ok("PUT", "/api/connections/default", service.connection)
    two_refunds["state"]["receipt"] = {"type": "file"}
    two_refunds["nodes"][0]["config"]["attachments"] = "receipt"
    run = server.run(two_refunds, {"receipt": server.upload("receipt.png", picture())})
    first, second = run["approvals"]
    assert [approval["values"] for approval in (first, second)] == [
        {"arguments": {"amount": 5}, "request": "Go."},
        {"arguments": {"amount": 900}, "request": "Go."},
    ]
    assert server.answer(second, "rejected", comment="Too much.")["approvals"] == [first]
    server.kill()
    server.start()
    assert paid(service) == []

    # The server dies again once the refund is made, while the model is being told of it.
    gate = threading.Event()
    service.say({"text": "Lost.", "gate": gate}, "Done.")
    server.ok("POST", f"/api/approvals/{first['id']}", {"choice": "approved"})
    eventually(lambda: service.requests["model"])
    server.kill()
    gate.set()
    server.start()

    assert server.ended(run)["output"]["answer"] == "Done."
    assert paid(service) == [5]
    assert base64.b64encode(picture()) in service.requests["model"][-1]["body"]
    assert told(service) == ["paid", "A person rejected this call. It was not run. Their reason: Too much."]
    assert [(d["call"], d["status"]) for d in details(server, run, "tool_result")] == [
        (1, "rejected"),
        (0, "done"),
    ]
    assert len(server.events(run, "approval.requested")) == len(details(server, run, "tool_call")) == 2
    [finished] = server.events(run, "node.finished")
    assert finished["data"]["usage"] == server.settled(run)["usage"]
    assert finished["data"]["usage"]["total_tokens"] == 24


def test_an_approved_call_runs_once_while_another_still_waits(server, model, two_refunds):
    first, second = server.run(two_refunds)["approvals"]
    assert server.answer(first)["status"] == "waiting"
    assert paid(model) == [5]
    assert server.answer(second)["status"] == "succeeded"
    assert (paid(model), len(model.requests["model"])) == ([5, 900], 2)


def test_edited_arguments_are_checked_used_and_told_to_the_model(server, model, two_refunds):
    first, second = server.run(two_refunds)["approvals"]
    wrong = {"choice": "approved", "values": {"arguments": {"amount": "all"}}}
    assert server.refusal("POST", f"/api/approvals/{second['id']}", wrong) == (422, "bad-input")
    server.answer(first, "rejected")
    server.answer(second, values={"arguments": {"amount": 90}})
    assert paid(model) == [90]
    assert told(model)[1] == 'A person changed the arguments to {"amount": 90}.\npaid'


def test_a_call_that_was_cut_short_is_repeated_only_on_a_new_approval(server, model):
    gate = threading.Event()
    model.script["/refund"] = [{"gate": gate}, {"body": b"paid"}]
    model.say({"calls": [call("refund", {"amount": 5})]}, "Done.")
    run = server.run(agent(refund_tool(model)))
    answer = {"choice": "approved", "values": {"arguments": {"amount": 4}}}
    server.ok("POST", f"/api/approvals/{run['approvals'][0]['id']}", answer)
    eventually(lambda: paid(model))
    server.act(run, "cancel")
    gate.set()
    [again] = server.act(run, "resume")["approvals"]
    assert "may have taken effect" in again["message"]
    assert (again["values"]["arguments"], paid(model)) == ({"amount": 4}, [4])
    assert server.answer(again)["status"] == "succeeded"
    assert len({request["key"] for request in model.requests["/refund"]}) == 1


def test_a_free_call_runs_beside_a_waiting_one_and_a_misfit_asks_nobody(server, model):
    calls = [call("refund", {"amount": 5}), call("add", {"a": 1, "b": 1}), call("refund", {"amount": "x"})]
    model.say({"calls": calls}, "Done.")
    run = server.run(agent(ADD, refund_tool(model)))
    assert [approval["tool"]["call"] for approval in run["approvals"]] == [0]
    assert {d["call"]: d["status"] for d in details(server, run, "tool_result")} == {1: "done", 2: "failed"}


def test_an_answer_does_not_carry_over_to_the_calls_made_after_an_edit(server, model):
    model.script["/refund"] = [{"body": b"paid"}]
    model.say(
        {"calls": [call("refund", {"amount": 5})]},
        {"status": 400},
        {"calls": [call("refund", {"amount": 7})]},
    )
    saved = server.create(agent(refund_tool(model)))
    run = server.answer(server.run(saved)["approvals"][0])
    edited = agent(refund_tool(model), prompt="Go on.")
    server.ok("PUT", f"/api/workflows/{saved['id']}", {"document": edited, "revision": 1})
    [approval] = server.act(run, "resume", latest=True)["approvals"]
    assert (approval["values"]["arguments"], paid(model)) == ({"amount": 7}, [5])
