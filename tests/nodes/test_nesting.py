"""Subgraphs and maps: what works outside must work inside, at any depth."""

import threading

from tests.support.documents import workflow
from tests.support.server import eventually

GATE = {"approval": {"message": "Go?"}}


def shared(*edges, **graph):
    return {"subgraph": {"graph": {"edges": list(edges), **graph}}}


def each(*edges, nodes, **config):
    graph = {"state": {"n": "any", "text": "string"}, "edges": list(edges), "nodes": nodes}
    node = {
        "map": {
            "over": "numbers",
            "inputs": {"n": "item"},
            "collect": {"results": "n"},
            "graph": graph,
            **config,
        }
    }
    return workflow("START -> each", state={"numbers": "list", "results": "list"}, nodes={"each": node})


def test_tokens_retries_an_approval_and_a_crash_three_graphs_down(server, model):
    gate = threading.Event()
    model.say({"status": 503}, "a streamed reply")
    model.script["/ship"] = [{"json": 1, "gate": gate}, {"json": 2}]
    nodes = {
        "ask": {"llm": {"prompt": "{{ n }}", "output": "text"}, "retry": {"initial_interval": 0}},
        "gate": GATE,
        "ship": {"http": {"url": f"{model.url}/ship", "output": "n"}},
    }
    deep = shared("START -> b", nodes={"b": shared("START -> ask -> gate.approved -> ship", nodes=nodes)})
    run = server.run(each("START -> a", nodes={"a": deep}), {"numbers": [0]})
    [approval] = run["approvals"]
    assert approval["node"] == "each[0]/a/b/gate"
    assert (
        "".join(e["data"]["text"] for e in server.events(run, "token", "each[0]/a/b/ask"))
        == "a streamed reply"
    )
    assert len(server.events(run, "node.retrying", "each[0]/a/b/ask")) == 1

    server.ok("POST", f"/api/approvals/{approval['id']}", {"choice": "approved"})
    eventually(lambda: model.requests["/ship"])
    server.kill()
    gate.set()
    server.start()

    assert server.settled(run)["output"]["results"] == [2]
    assert len(model.requests["model"]) == 2
    assert len({request["key"] for request in model.requests["/ship"]}) == 1
    for type in ("node.started", "node.finished"):
        nodes = [event["node"] for event in server.events(run, type)]
        assert len(nodes) == len(set(nodes)) == 6


def test_resuming_a_failed_map_runs_only_the_unfinished_items(server, service):
    service.script["/item"] = [{"json": "a"}, {"status": 500}, {"json": "b"}, {"json": "c"}]
    call = {"http": {"url": service.url + "/item/{{ n }}", "output": "n"}}
    run = server.run(each("START -> call", nodes={"call": call}, concurrency=1), {"numbers": [0, 1, 2]})
    assert run["error"]["node"] == "each[1]/call"
    assert server.act(run, "resume")["output"]["results"] == ["a", "b", "c"]
    assert [seen["path"][-1] for seen in service.requests["/item"]] == ["0", "1", "1", "2"]


def test_mending_one_item_on_resume_keeps_the_others_work(server):
    document = each("START -> divide", nodes={"divide": {"set": {"values": {"n": "12 // n"}}}}, concurrency=1)
    run = server.run(document, {"numbers": [3, 0]})
    assert server.act(run, "resume", values={"numbers": [3, 4]})["output"]["results"] == [4, 3]
    assert len(server.events(run, "node.finished", "each[0]/divide")) == 1


def test_a_map_keeps_to_its_concurrency_and_a_waiting_item_gives_up_its_place(server, service):
    gate = threading.Event()
    service.script["/work"] = [{"json": 1, "gate": gate}]
    nodes = {"work": {"http": {"url": f"{service.url}/work"}}, "gate": GATE}
    run = server.run(
        each("START -> work -> gate", nodes=nodes, concurrency=2), {"numbers": [*range(5)]}, wait=0
    )
    eventually(lambda: len(service.requests["/work"]) >= 2 and len(server.events(run, "node.started")) >= 3)
    assert [e["node"] for e in server.events(run, "node.started")] == ["each", "each[0]/work", "each[1]/work"]
    gate.set()
    assert len(server.settled(run)["approvals"]) == 5


def test_a_list_made_from_the_clock_is_the_same_after_an_answer(server):
    document = each("START -> gate", nodes={"gate": GATE}, over="[datetime.datetime.now().isoformat()]")
    run = server.run(document)
    assert server.answer(run["approvals"][0])["status"] == "succeeded"


def test_a_map_refuses_too_many_items_and_what_is_no_list(server):
    for over, code in [("range(10_001)", "too-large"), ("'abc'", "expression-error")]:
        assert server.run(each("START -> END", nodes={}, over=over))["error"]["code"] == code


def test_a_subgraph_that_fails_into_its_error_port_closes_its_approvals_and_writes_nothing(server):
    inner = shared(
        "START -> inside -> gate",
        "inside -> stop",
        marks=["inside"],
        nodes={"gate": GATE, "stop": {"fail": {"message": "No"}}},
    )
    nodes = {"sub": {**inner, "error_to": "problem"}, "after": GATE}
    run = server.run(workflow("START -> sub.error -> after", state={"problem": "object"}, nodes=nodes))
    assert [approval["node"] for approval in run["approvals"]] == ["after"]
    assert (run["output"]["log"], run["output"]["problem"]["node"]) == ([], "sub/stop")


def test_a_conflict_inside_takes_no_error_port_and_names_its_path(server):
    write = {"code": {"source": "def run(state): return {'x': 1}", "writes": ["x"]}}
    nodes = {"sub": shared("START -> a", "START -> b", nodes={"a": write, "b": write})}
    run = server.run(workflow("START -> sub.error -> END", state={"x": "integer"}, nodes=nodes))
    assert (run["error"]["code"], run["error"]["node"], run["error"]["field"]) == (
        "write-conflict",
        "sub/b",
        "x",
    )


def test_a_run_keeps_the_saved_workflow_that_it_started_with(server):
    child = server.create(workflow("START -> gate.approved -> old", marks=["old"], nodes={"gate": GATE}))
    sub = {"subgraph": {"workflow": child["id"], "outputs": {"got": "log"}}}
    run = server.run(workflow("START -> sub", state={"got": "list"}, nodes={"sub": sub}))
    server.ok("DELETE", f"/api/workflows/{child['id']}")
    server.ok("DELETE", f"/api/workflows/{run['workflow']}")
    assert server.answer(run["approvals"][0])["output"] == {"got": ["old"]}
