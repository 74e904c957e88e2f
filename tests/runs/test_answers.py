"""An answer, a timer or an event reaches its node while the run is busy with a call that never ends."""

import threading

import pytest

from tests.support.agents import agent, refund_tool
from tests.support.cluster import Cluster
from tests.support.documents import workflow
from tests.support.server import eventually
from tests.support.services import call

ASK = {"approval": {"message": "Go?"}}


class Busy:
    def __init__(self, server, service):
        self.server, self.service, self.gate = server, service, threading.Event()
        service.script |= {"/slow": [{"json": 1, "gate": self.gate}], "/after": [{"json": 1}]}
        self.slow, self.after = ({"http": {"url": f"{service.url}/{path}"}} for path in ("slow", "after"))

    def start(self, document):
        self.run = self.server.run(document, wait=0)
        eventually(lambda: self.service.requests["/slow"])

    def now(self):
        return self.server.ok("GET", f"/api/runs/{self.run['id']}")

    def asked(self, node, message=None):
        def look():
            found = (each for each in self.now()["approvals"] if each["node"] == node)
            return next((each for each in found if message in (None, each["message"])), None)

        return eventually(look)

    def answer(self, node, **body):
        self.server.ok("POST", f"/api/approvals/{self.asked(node)['id']}", {"choice": "approved", **body})

    def called(self, times=1, path="/after"):
        eventually(lambda: len(self.service.requests[path]) == times)
        assert self.now()["status"] == "running"

    def finish(self):
        self.gate.set()
        return self.server.settled(self.run)


@pytest.fixture
def busy(server, service):
    yield (busy := Busy(server, service))
    busy.gate.set()


def each_kind(busy, branches):
    def then_call(first, port="out"):
        graph = {"nodes": {"first": first, "after": busy.after}, "edges": [f"START -> first.{port} -> after"]}
        return {"subgraph": {"graph": graph}}

    nodes = {
        "person": then_call(ASK, "approved"),
        "timer": then_call({"wait": {"seconds": 0.05}}),
        "event": then_call({"wait": {"event": "paid"}}),
        "slow": busy.slow,
    }
    busy.start(workflow(*(f"START -> {id}" for id in nodes), nodes=nodes, branches=branches))
    busy.called(1)
    busy.answer("person/first")
    busy.called(2)
    busy.server.ok("POST", f"/api/runs/{busy.run['id']}/events", {"name": "paid"})
    busy.called(3)
    assert busy.finish()["status"] == "succeeded"
    assert [len(busy.service.requests[path]) for path in ("/slow", "/after")] == [1, 3]


@pytest.mark.parametrize("branches", ["lockstep", "independent"])
def test_each_kind_of_pause_ends_at_once(busy, branches):
    each_kind(busy, branches)


def test_it_reaches_a_run_in_another_process(postgres, service, tmp_path):
    with Cluster(tmp_path, postgres.database()) as cluster:
        server = cluster.server()
        cluster.worker()
        each_kind(Busy(server, service), "independent")


def test_an_item_goes_on_beside_a_busy_one_also_after_the_run_has_rested(busy):
    graph = {
        "state": {"n": "integer"},
        "nodes": {
            "ask": ASK,
            "pick": {"router": {"cases": [{"port": "slow", "when": "n == 0"}]}},
            "slow": busy.slow,
            "after": busy.after,
            "again": ASK,
        },
        "edges": ["START -> ask.approved -> pick.slow -> slow", "pick.else -> after -> again"],
    }
    each = {"map": {"graph": graph, "over": "[0, 1, 2]", "inputs": {"n": "item"}, "collect": {"ns": "n"}}}
    busy.run = busy.server.run(workflow("START -> each", nodes={"each": each}, state={"ns": "list"}))
    busy.answer("each[0]/ask")
    busy.called(path="/slow")
    busy.answer("each[2]/ask")
    busy.called(1)
    busy.answer("each[2]/again")
    eventually(lambda: busy.server.events(busy.run, "node.finished", "each[2]/again"))
    assert [each["node"] for each in busy.finish()["approvals"]] == ["each[1]/ask"]
    busy.answer("each[1]/ask")
    busy.answer("each[1]/again")
    assert busy.server.ended(busy.run)["output"] == {"ns": [0, 1, 2]}


@pytest.mark.parametrize("branches", ["lockstep", "independent"])
@pytest.mark.parametrize("has_agreed", [False, True])
def test_an_edit_asks_a_parallel_approval_again_at_once(busy, branches, has_agreed):
    nodes = {
        "legal": {"approval": {"message": "{{ amount }}?"}},
        "money": {"approval": {"message": "Budget?", "edit": ["amount"]}},
        "slow": busy.slow,
    }
    chains = (f"START -> {id}" for id in nodes)
    busy.start(workflow(*chains, nodes=nodes, state={"amount": "integer"}, branches=branches))
    if has_agreed:
        busy.answer("legal")
        eventually(lambda: busy.server.events(busy.run, "node.finished", "legal"))
    busy.asked("money" if has_agreed else "legal")
    busy.answer("money", values={"amount": 9})
    again = busy.asked("legal", "9?")
    assert busy.finish()["approvals"] == [again]
    assert busy.server.answer(again)["output"] == {"amount": 9}


def test_an_agents_approved_call_is_made_beside_its_slow_one(busy, model):
    slow = refund_tool(busy.service, name="look", url=f"{busy.service.url}/slow", approval=False)
    busy.service.script["/refund"] = [{"json": 1}]
    model.script["model"] = [{"calls": [call("look", {"amount": 1}), call("refund", {"amount": 2})]}, "Done."]
    busy.start(agent(slow, refund_tool(busy.service)))
    busy.answer("helper")
    busy.called(path="/refund")
    assert busy.finish()["output"] == {"answer": "Done."}


def timed(seconds, *chains, **nodes):
    limited = {"subgraph": {"graph": {"nodes": nodes, "edges": list(chains)}}, "timeout": seconds}
    return workflow("START -> job", "job.error -> late", nodes={"job": limited}, marks=["late"])


def test_a_timeout_adds_up_the_work_between_pauses(server, service):
    service.script["/work"] = [{"json": 1, "delay": 0.2}]
    work = {"http": {"url": f"{service.url}/work"}}
    run = server.run(timed(0.5, "START -> work -> ask.approved -> work", work=work, ask=ASK))
    for _ in range(2):  # The third call takes it past its time, or on a busy machine an earlier one.
        run = server.answer(run["approvals"][0]) if run["approvals"] else run
    assert (run["status"], run["output"]) == ("succeeded", {"log": ["late"]})


def test_a_timeout_ends_a_wait_for_an_event_but_not_for_a_person(server):
    document = timed(1, "START -> ask.approved -> hold", ask=ASK, hold={"wait": {"event": "never"}})
    asking, waiting = server.run(document), server.run(document)
    server.answer(waiting["approvals"][0])
    assert server.ended(waiting)["output"] == {"log": ["late"]}
    assert server.settled(asking) == asking
    assert server.answer(asking["approvals"][0], "rejected")["output"] == {"log": []}
