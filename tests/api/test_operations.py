"""What an operator counts on: the cap on work, fairness, metrics and logs."""

import json
import threading

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.documents import workflow
from tests.support.server import Server, eventually

GATE = workflow("START -> gate", nodes={"gate": {"approval": {"message": "Go?"}}})


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    settings = {
        "GRAPHWRIGHT_MAX_RUNS": "4",
        "GRAPHWRIGHT_LOG_FORMAT": "json",
        "GRAPHWRIGHT_LOG_LEVEL": "info",
    }
    with Server(tmp_path_factory.mktemp("small"), environment=settings) as server:
        yield server


def test_a_full_queue_answers_429_and_one_workflow_cannot_fill_it(small, service):
    gate = threading.Event()
    service.script["/slow"] = [{"json": 1, "gate": gate}]
    slow = workflow("START -> call", nodes={"call": {"http": {"url": f"{service.url}/slow"}}})
    [approval] = small.run(GATE)["approvals"]
    first, second, third = (f"/api/workflows/{small.create(slow)['id']}/runs" for _ in range(3))

    answers = [small.request("POST", path, {}) for path in (first, first, first, second, second, third)]

    assert [answer.status_code for answer in answers] == [201, 201, 429, 201, 201, 429]
    assert (answers[-1].json()["error"]["code"], answers[-1].headers["Retry-After"]) == ("queue-full", "5")
    assert small.answer(approval)["status"] == "succeeded"
    gate.set()
    assert {small.settled(answer.json())["status"] for answer in answers if answer.is_success} == {
        "succeeded"
    }
    assert small.ok("POST", f"{third}?wait=60", {})["status"] == "succeeded"


def test_metrics_and_the_log_tell_of_runs_but_not_of_their_data(small):
    run = small.run(workflow("START -> stop", nodes={"stop": {"fail": {"message": "private words"}}}))
    small.run(GATE)
    families = {
        family.name: family.samples
        for family in text_string_to_metric_families(small.ok("GET", "/api/metrics"))
    }
    assert {sample.labels["status"]: sample.value for sample in families["graphwright_runs"]}["failed"] == 1
    assert families["graphwright_approvals_pending"][0].value == 1
    assert "runs.start_run" in {sample.labels["route"] for sample in families["graphwright_request_seconds"]}

    def failure():
        return [json.loads(line) for line in small.log.split("\n")[:-1] if '"run.failed"' in line]

    [line] = eventually(failure)
    assert (line["run"], line["code"], line["level"]) == (run["id"], "stopped", "INFO")
    assert "private words" not in small.log


def test_a_large_map_of_spinning_code_leaves_room_for_other_workflows(server):
    spin = {"code": {"source": "def run(state):\n    while True:\n        pass"}, "timeout": 600}
    graph = {"state": {}, "nodes": {"spin": spin}, "edges": ["START -> spin"]}
    each = {"map": {"over": "range(10_000)", "concurrency": 10_000, "graph": graph}}
    greedy = server.run(workflow("START -> each", nodes={"each": each}), wait=0)
    try:
        eventually(lambda: len(server.events(greedy, "node.started")) > 100)
        modest = {"code": {"source": "def run(state): return {'log': ['code']}", "writes": ["log"]}}
        run = server.run(workflow("START -> a -> b", marks=["a"], nodes={"b": modest}))
        assert run["output"]["log"] == ["a", "code"]
        assert len(server.events(greedy, "node.started")) == 101
    finally:
        server.act(greedy, "cancel")
