import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.documents import workflow
from tests.support.server import eventually

GATE = {"approval": {"message": "Go?"}}


@pytest.fixture
def slow(service):
    """An HTTP node whose call lasts until `slow.gate` is set."""

    class Slow:
        gate = threading.Event()
        node = {"http": {"url": f"{service.url}/slow"}}  # noqa: RUF012
        calls = service.requests["/slow"]

    service.script["/slow"] = [{"json": 1, "gate": Slow.gate}]
    yield Slow
    Slow.gate.set()


def at_once(count, request):
    with ThreadPoolExecutor(count) as pool:
        return sorted(pool.map(lambda _: request()[0], range(count)))


def test_of_many_answers_at_once_exactly_one_is_taken(server):
    run = server.run(workflow("START -> gate.approved -> after", marks=["after"], nodes={"gate": GATE}))
    path = f"/api/approvals/{run['approvals'][0]['id']}"
    assert at_once(8, lambda: server.call("POST", path, {"choice": "approved"})) == [200] + [409] * 7
    assert server.settled(run)["output"]["log"] == ["after"]


def test_of_many_runs_at_once_on_a_thread_exactly_one_starts(server):
    saved = server.create(workflow("START -> gate", nodes={"gate": GATE}))
    start = ("POST", f"/api/workflows/{saved['id']}/runs", {"thread": "a\0/ 线"})
    assert at_once(8, lambda: server.call(*start)) == [201] + [409] * 7


def test_an_answer_that_comes_while_a_sibling_works_is_not_lost(server, slow):
    edges = ["START -> gate.approved -> after", "START -> call"]
    run = server.run(workflow(*edges, marks=["after"], nodes={"gate": GATE, "call": slow.node}), wait=0)
    [approval] = eventually(lambda: server.ok("GET", f"/api/runs/{run['id']}")["approvals"])
    assert (
        server.ok("POST", f"/api/approvals/{approval['id']}", {"choice": "approved"})["status"] == "running"
    )
    slow.gate.set()
    assert server.settled(run)["output"]["log"] == ["after"]
    assert len(slow.calls) == 1


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_after_a_stop_a_finished_sibling_does_not_run_again(server, service, slow, stop):
    service.script["/quick"] = [{"json": 1}]
    nodes = {"quick": {"http": {"url": f"{service.url}/quick"}}, "call": slow.node}
    run = server.run(workflow("START -> quick", "START -> call", nodes=nodes), wait=0)
    eventually(lambda: slow.calls and server.events(run, "node.finished", "quick"))
    os.killpg(server.process.pid, stop)
    server.process.wait()
    slow.gate.set()
    server.start()
    assert server.settled(run)["status"] == "succeeded"
    assert (len(service.requests["/quick"]), len(slow.calls)) == (1, 2)
    assert len(server.events(run, "node.finished")) == 2


def test_a_cancelled_run_stops_spinning_code_and_can_be_resumed(server):
    spin = {"code": {"source": "def run(state):\n    while state['spin']:\n        pass"}}
    nodes = {"work": spin, "gate": GATE}
    run = server.run(
        workflow("START -> work", "START -> gate", state={"spin": "boolean"}, nodes=nodes),
        {"spin": True},
        wait=0,
    )
    [closed] = eventually(lambda: server.ok("GET", f"/api/runs/{run['id']}")["approvals"])
    assert server.act(run, "cancel")["status"] == server.act(run, "cancel")["status"] == "cancelled"
    assert server.events(run)[-1]["type"] == "run.cancelled"
    [reopened] = server.act(run, "resume", values={"spin": False})["approvals"]
    assert reopened["id"] != closed["id"]
    assert server.answer(reopened)["status"] == "succeeded"


def test_a_conflict_discards_its_step_and_leaves_the_thread_usable(server):
    write = {
        "code": {
            "source": "def run(s): return {'x': 1, 'log': ['w']} if s['both'] else None",
            "writes": ["x", "log"],
        }
    }
    edges = ["START -> first -> a", "first -> b", "a.error -> END"]
    saved = server.create(
        workflow(
            *edges, marks=["first"], state={"x": "integer", "both": "boolean"}, nodes={"a": write, "b": write}
        )
    )
    failed = server.run(saved, {"both": True}, thread="t")
    assert (failed["error"]["code"], failed["error"]["field"]) == ("write-conflict", "x")
    assert failed["output"] == {"x": 0, "both": True, "log": ["first"]}
    assert server.act(failed, "resume")["error"]["code"] == "write-conflict"
    assert server.run(saved, {"both": False}, thread="t")["output"]["log"] == ["first", "first"]
    assert server.refusal("POST", f"/api/runs/{failed['id']}/resume", {}) == (409, "superseded")


def test_the_step_limit_names_its_loop_and_counts_from_the_last_pause(server):
    more = {"router": {"cases": [{"port": "again", "when": "True"}]}}
    run = server.run(
        workflow(
            "START -> first -> a -> more.again -> a", marks=["first", "a"], nodes={"more": more}, max_steps=7
        )
    )
    assert (run["error"]["code"], run["error"]["loop"]) == ("step-limit", ["a", "more"])
    assert len(server.events(run, "node.finished")) == 7

    run = server.run(
        workflow("START -> a -> gate.rejected -> a", marks=["a"], nodes={"gate": GATE}, max_steps=2)
    )
    for _ in range(3):
        run = server.answer(run["approvals"][0], "rejected")
    assert server.answer(run["approvals"][0])["output"]["log"] == ["a"] * 4


def test_an_approval_records_who_chose_what_and_its_edit_skips_the_reducer(server):
    state = {
        "tags": {"type": "list", "reducer": "add", "default": ["a"], "schema": {"maxItems": 2}},
        "verdict": "object",
    }
    gate = {"approval": {"message": "Go?", "edit": ["tags"], "answer_to": "verdict"}}
    [approval] = server.run(workflow("START -> gate", state=state, nodes={"gate": gate}))["approvals"]
    assert approval["fields"] == {"tags": state["tags"]}
    too_many = {"choice": "approved", "values": {"tags": [1, 2, 3]}}
    assert server.refusal("POST", f"/api/approvals/{approval['id']}", too_many) == (422, "bad-input")
    output = server.answer(approval, values={"tags": ["b"]})["output"]
    assert output == {
        "tags": ["b"],
        "verdict": {"choice": "approved", "by": "owner", "at": output["verdict"]["at"]},
    }


def test_cached_code_misses_on_what_it_reads_and_cached_messages_are_new_messages(server):
    source = "def run(state): return {'messages': f\"seen {state['x']}\"}"
    node = {"code": {"source": source, "writes": ["messages"]}, "cache": {"ttl": 600}}
    saved = server.create(
        workflow("START -> a", state={"x": "any", "other": "any", "messages": "messages"}, nodes={"a": node})
    )
    runs = [server.run(saved, input, thread="t") for input in ({"x": 1}, {"other": 1}, {"x": True})]
    assert [server.events(run, "node.finished")[0]["data"]["cached"] for run in runs] == [False, True, False]
    assert [message["content"] for message in runs[-1]["output"]["messages"]] == [
        "seen 1",
        "seen 1",
        "seen True",
    ]


def test_runs_are_listed_by_filter_a_page_at_a_time(server):
    stop = {"fail": {"message": "No"}}
    pick = {"router": {"cases": [{"port": "bad", "when": "bad"}]}}
    saved = server.create(
        workflow("START -> pick.bad -> stop", state={"bad": "boolean"}, nodes={"pick": pick, "stop": stop})
    )
    runs = [server.run(saved, {"bad": number == 1}, thread="ab"[number % 2]) for number in range(3)]

    def listed(query):
        page = server.ok("GET", f"/api/runs?workflow={saved['id']}&{query}")
        return [runs.index(run) for run in page["items"]], page["next"]

    first, cursor = listed("limit=2")
    assert (first, listed(f"limit=2&cursor={cursor}")) == ([2, 1], ([0], None))
    assert (listed("status=failed")[0], listed("thread=a")[0]) == ([1], [2, 0])
    assert (listed(f"since={runs[1]['created_at']}")[0], listed(f"until={runs[1]['created_at']}")[0]) == (
        [2, 1],
        [0],
    )
    threads = server.ok("GET", f"/api/workflows/{saved['id']}/threads")["items"]
    assert [(thread["thread"], thread["run"]) for thread in threads] == [
        ("a", runs[2]["id"]),
        ("b", runs[1]["id"]),
    ]
