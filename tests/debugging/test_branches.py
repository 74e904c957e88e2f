"""Breakpoints, resumes and forks while independent branches are apart."""

import os
import random

import pytest

from tests.support.branching_graphs import branching_graph
from tests.support.documents import workflow

ASK = {"approval": {"message": "Go?"}}


def put(**values):
    return {"set": {"values": values}}


def two_branches(service, *more, **nodes):
    """`pay` and `receipt` on one branch, `count` and `check` on the other, and `send` where they meet."""
    service.script.setdefault("/pay", [{"json": 1}])
    nodes = {
        "pay": {"http": {"url": f"{service.url}/pay", "method": "POST", "json": "price"}},
        "count": put(n="n + 1", log="['count']"),
        "check": put(log="['check %d' % (6 // (n - bad))]"),
        **nodes,
    }
    state = {"n": "integer", "bad": "integer", "price": "integer"}
    chains = more or ["START -> pay -> receipt -> send", "START -> count -> check -> send"]
    marks = [mark for mark in ("receipt", "send", "extra") if mark in " ".join(chains) and mark not in nodes]
    return workflow(*chains, nodes=nodes, marks=marks, state=state, branches="independent")


def preview(server, run, action, query="", **body):
    return server.ok("POST", f"/api/runs/{run['id']}/{action}/preview{query}", body)


def start_of(server, run, node):
    return server.events(run, "node.started", node)[-1]["seq"]


def started(server, document, input=None, **more):
    saved = server.create(document)
    return saved, server.run(saved, input, **more)


def edit(server, saved, document):
    server.ok("PUT", f"/api/workflows/{saved['id']}", {"document": document, "revision": saved["revision"]})


def rename(server, saved, kind, **names):
    [(old, new)], saved = names.items(), server.ok("GET", f"/api/workflows/{saved['id']}")
    body = {
        "document": saved["document"],
        "workflow": saved["id"],
        "edit": {"kind": kind, "old": old, "new": new},
    }
    edit(server, saved, server.ok("POST", "/api/edit", body)["document"])


def test_each_branch_has_its_own_breakpoint_and_its_own_state(server, service):
    _, run = started(server, two_branches(service), pause_before=["check", "receipt"])
    outlook = preview(server, run, "resume", "?show=/2.receipt")
    assert [graph["visits"] for graph in outlook["graphs"]] == [["/2.check"], ["/2.receipt"]]
    assert outlook["state"]["values"]["log"] == []
    assert preview(server, run, "resume", "?show=/2.check")["state"]["values"]["log"] == ["count"]

    run = server.act(run, "resume", scope="/2.check", alone=True, values={"n": 2, "log": ["mine"]})
    assert run["status"] == "paused"
    assert [len(server.events(run, "node.finished", node)) for node in ("check", "receipt")] == [1, 0]
    assert server.act(run, "resume")["output"]["log"] == ["mine", "check 3", "receipt", "send"]


def test_a_breakpoint_holds_only_its_branch_and_a_step_moves_one_node(server, service):
    _, run = started(server, two_branches(service), pause_before=["count"])
    assert len(server.events(run, "node.finished", "receipt")) == 1
    run = server.act(run, "resume", step=True)
    assert [event["node"] for event in server.events(run, "node.paused")] == ["count", "check"]
    assert server.act(run, "resume")["output"]["log"] == ["count", "check 6", "receipt", "send"]


def test_a_step_shows_the_state_of_its_own_branch(server, service):
    _, run = started(server, two_branches(service))
    path = f"/api/runs/{run['id']}"
    seen = {
        node: server.ok("GET", f"{path}/state?before={start_of(server, run, node)}")["log"]
        for node in ("check", "receipt", "send")
    }
    assert seen == {"check": ["count"], "receipt": [], "send": ["count", "check 6", "receipt"]}
    report = server.ok("GET", f"{path}/steps/{start_of(server, run, 'check')}")
    assert report["after"]["log"] == ["count", "check 6"]


def test_a_value_replaces_what_the_failed_branch_wrote_and_keeps_what_the_other_added(server, service):
    document = two_branches(
        service,
        "START -> pay -> receipt -> send",
        "START -> count -> ask.approved -> check -> send",
        ask={"approval": {"message": "Check?"}},
    )
    _, run = started(server, document, {"bad": 1})
    run = server.answer(run["approvals"][0])
    assert preview(server, run, "resume")["state"]["values"]["log"] == ["count"]
    run = server.act(run, "resume", values={"n": 4, "log": ["mine"]})
    assert run["output"]["log"] == ["mine", "check 2", "receipt", "send"]
    assert len(service.requests["/pay"]) == 1


def test_a_fork_keeps_the_other_branch_though_it_finished_later(server, service):
    service.script["/pay"] = [{"json": 1, "delay": 0.3}]
    _, run = started(server, two_branches(service))
    body = {"before": start_of(server, run, "check"), "values": {"n": 3}}
    assert preview(server, run, "fork", **body)["repeats"]["count"] == 0
    assert server.act(run, "fork", **body)["output"]["log"] == ["count", "check 2", "receipt", "send"]
    assert len(service.requests["/pay"]) == 1


def test_a_fork_runs_the_other_branch_again_where_it_reads_a_changed_value(server, service):
    service.script["/pay"] = [{"json": 1, "delay": 0.3}]
    _, run = started(server, two_branches(service))
    body = {"before": start_of(server, run, "count"), "values": {"price": 7}}
    assert [call["node"] for call in preview(server, run, "fork", **body)["repeats"]["calls"]] == ["pay"]
    server.act(run, "fork", **body)
    assert [request["json"] for request in service.requests["/pay"]] == [0, 7]


def test_a_fork_goes_on_with_a_subgraph_that_waits_on_the_other_branch(server, service):
    pay = {"http": {"url": f"{service.url}/pay", "method": "POST"}}
    inner = {
        "nodes": {"pay": pay, "ask": {"approval": {"message": "Sure?"}}},
        "edges": ["START -> pay -> ask"],
    }
    _, run = started(server, two_branches(service, pay={"subgraph": {"graph": inner}}))
    fork = server.act(run, "fork", before=start_of(server, run, "check"), values={"n": 2})
    fork = server.answer(fork["approvals"][0])
    assert fork["output"]["log"] == ["count", "check 3", "receipt", "send"]
    assert len(service.requests["/pay"]) == 1


def test_a_fork_in_a_branch_of_an_item_keeps_the_rest(server, service):
    item = two_branches(service)
    graph = {key: item[key] for key in ("state", "nodes", "edges")}
    document = workflow("START -> each -> last", "START -> side -> last", marks=["side", "last"])
    config = {"graph": graph, "over": "[1, 2]", "inputs": {"price": "item"}, "outputs": {"log": "log[1:2]"}}
    document["nodes"].append({"id": "each", "type": "map", "config": config})
    _, run = started(server, {**document, "branches": "independent"})
    fork = server.act(run, "fork", before=start_of(server, run, "each[1]/check"), values={"n": 2})
    assert fork["output"]["log"] == ["check 6", "check 3", "side", "last"]
    assert len(service.requests["/pay"]) == 2


@pytest.mark.parametrize(
    ("chains", "log"),
    [
        (["count -> extra -> check", "receipt -> send"], ["count", "extra", "check 2", "receipt", "send"]),
        (["count -> check", "receipt -> extra -> send"], ["count", "check 2", "receipt", "extra", "send"]),
        (["count -> check", "receipt -> check"], ["count", "receipt", "check 2", "send"]),
    ],
)
def test_each_branch_follows_the_edges_of_the_draft(server, service, chains, log):
    fixed = ["START -> pay -> receipt", "START -> count", "check -> send"]
    document = two_branches(service, *fixed, "count -> check", "receipt -> send")
    saved, run = started(server, document, pause_before=["check"])
    edit(server, saved, two_branches(service, *fixed, *chains))
    run = server.act(run, "resume", latest=True, values={"n": 3}, pause_before=[])
    assert (run["status"], run["output"]["log"]) == ("succeeded", log)
    assert len(service.requests["/pay"]) == 1


def test_a_forgotten_edge_brings_the_writes_of_a_branch_that_has_ended(server, service):
    chains = ["START -> pay -> receipt", "START -> count -> check -> send"]
    saved, run = started(server, two_branches(service, *chains), pause_before=["send"])
    seeing = put(log="['send saw %d' % len(log)]")
    edit(server, saved, two_branches(service, *chains, "receipt -> send", send=seeing))
    run = server.act(run, "resume", latest=True, pause_before=[])
    assert run["output"]["log"] == ["count", "check 6", "receipt", "send saw 3"]


def test_renames_reach_the_branches(server, service):
    saved, run = started(server, two_branches(service), pause_before=["check"])
    rename(server, saved, "rename_field", log="trail")
    rename(server, saved, "rename_node", check="audit")
    run = server.act(run, "resume", latest=True, pause_before=[])
    assert run["output"]["trail"] == ["count", "check 6", "receipt", "send"]


def test_a_run_may_go_on_from_lockstep_but_not_back_to_it(server, service):
    independent = two_branches(service, "START -> pay -> send", "START -> count -> check -> send")
    lockstep = {**independent, "branches": "lockstep"}
    saved, run = started(server, lockstep, pause_before=["pay"])
    edit(server, saved, independent)
    assert server.act(run, "resume", latest=True, pause_before=[])["output"]["log"] == [
        "count",
        "check 6",
        "send",
    ]

    saved, run = started(server, independent, pause_before=["pay"])
    edit(server, saved, lockstep)
    assert server.refusal("POST", f"/api/runs/{run['id']}/resume", {"latest": True}) == (
        422,
        "invalid-workflow",
    )


def test_a_write_that_its_reducer_refuses_runs_again_after_a_resume(server, service):
    document = two_branches(service, check=put(share="bad"))
    document["state"]["share"] = {"type": "integer", "default": 6, "reducer": {"expression": "old // new"}}
    _, run = started(server, document)
    assert (run["error"]["code"], run["error"]["node"]) == ("bad-write", "check")
    assert server.act(run, "resume", values={"bad": 2})["output"]["share"] == 3


def three_passes(*chains, **nodes):
    """A loop that counts `n` to 3, and then goes to `last`. The chains leave it at `tick`."""
    more = {"router": {"cases": [{"port": "again", "when": "n < 3"}]}}
    nodes = {"tick": put(n="n + 1"), "more": more, "last": put(), "note": put(log="[n]"), **nodes}
    state = {"n": "integer", "log": {"type": "list", "reducer": "add"}}
    loop = "START -> tick -> more.again -> tick", "more.else -> last"
    return workflow(*loop, *chains, nodes=nodes, state=state, branches="independent")


def answer_all(server, run):
    while run["approvals"]:
        run = server.answer(run["approvals"][0])
    return run


def test_each_pass_goes_through_a_node_that_was_put_before_it(server):
    saved, run = started(server, three_passes("tick -> note"), pause_before=["note"])
    edit(server, saved, three_passes("tick -> minus -> note", minus=put(log="[-n]")))
    assert server.act(run, "resume", latest=True, pause_before=[])["output"]["log"] == [-1, 1, -2, 2, -3, 3]


def test_each_pass_keeps_its_work_in_a_renamed_subgraph(server, service):
    service.script["/pay"] = [{"json": 1}]
    nodes = {"pay": {"http": {"url": f"{service.url}/pay", "method": "POST", "json": "n"}}, "ask": ASK}
    order = {"subgraph": {"graph": {"nodes": nodes, "edges": ["START -> pay -> ask"]}}}
    saved, run = started(server, three_passes("tick -> order -> note", order=order), pause_before=["last"])
    rename(server, saved, "rename_node", order="purchase")
    run = answer_all(server, server.act(run, "resume", latest=True, pause_before=[]))
    assert (
        run["output"]["log"] == sorted(request["json"] for request in service.requests["/pay"]) == [1, 2, 3]
    )


def test_each_pass_keeps_the_approvals_of_its_map(server):
    graph = {"state": {}, "nodes": {"ask": ASK}, "edges": ["START -> ask"]}
    run = server.run(three_passes("tick -> each -> note", each={"map": {"graph": graph, "over": "[1, 2]"}}))
    assert answer_all(server, run)["output"]["log"] == [1, 2, 3]


def test_a_fork_gives_each_pass_its_own_result_though_they_overtook_each_other(server):
    run = server.run(three_passes("tick -> ask.approved -> note", "START -> other", ask=ASK, other=put()))
    first, second, third = run["approvals"]
    for approval in third, first, second:
        run = server.answer(approval)
    fork = server.act(run, "fork", before=start_of(server, run, "other"))
    assert run["output"]["log"] == fork["output"]["log"] == [1, 2, 3]


@pytest.mark.parametrize("order", [("legal", "hold"), ("hold", "legal")])
def test_a_fork_asks_again_what_another_branch_agreed_to_whenever_that_was(server, order):
    nodes = {"legal": {"approval": {"message": "{{ n }}?"}}, "hold": ASK, "calc": put()}
    chains = "START -> legal", "START -> hold.approved -> calc"
    run = server.run(workflow(*chains, nodes=nodes, state={"n": "integer"}, branches="independent"))
    for approval in sorted(run["approvals"], key=lambda approval: order.index(approval["node"])):
        server.answer(approval)
    fork = server.act(run, "fork", before=start_of(server, run, "calc"), values={"n": 9})
    assert [approval["message"] for approval in fork["approvals"]] == ["9?"]


def test_approvals_are_asked_together_once_the_draft_lets_one_edit(server):
    def signing(*editable):
        nodes = {"legal": {"approval": {"message": "{{ n }}?"}}, "other": put()}
        nodes["money"] = {"approval": {"message": "Go?", "edit": list(editable)}}
        chains = (f"START -> {id}" for id in nodes)
        return workflow(*chains, nodes=nodes, state={"n": "integer"}, branches="independent")

    saved, run = started(server, signing(), pause_before=["other"])
    edit(server, saved, signing("n"))
    asked = {each["node"]: each for each in server.act(run, "resume", latest=True)["approvals"]}
    server.answer(asked["legal"])
    assert [each["message"] for each in server.answer(asked["money"], values={"n": 9})["approvals"]] == ["9?"]


@pytest.mark.parametrize("seed", range(int(os.environ.get("GRAPHWRIGHT_TEST_SEEDS", "6"))))
def test_a_generated_graph_gives_its_output_after_any_stop(server, service, seed):
    chance = random.Random(seed)
    service.script["/slow"] = [lambda _: {"json": 1, "delay": chance.choice([0, 0.01])}]
    document, log = branching_graph(seed, f"{service.url}/slow")
    saved = server.create(document)

    run = server.run(saved, pause_before=[node["id"] for node in chance.sample(document["nodes"], 2)])
    while run["status"] == "paused":
        run = server.act(run, "resume", step=chance.random() < 0.3)
    assert run["output"] == {"log": log}
    starts, calls = server.events(run, "node.started"), len(service.requests["/slow"])
    assert len(starts) == len({event["data"]["visit"] for event in starts})

    for start in chance.sample(starts, min(3, len(starts))):
        assert server.act(run, "fork", before=start["seq"])["output"] == {"log": log}, start

    service.requests.clear()
    run = server.act(server.run(saved, wait=0), "cancel")
    assert (server.act(run, "resume") if run["status"] == "cancelled" else run)["output"] == {"log": log}
    assert len({request["key"] for request in service.requests["/slow"]}) == calls
