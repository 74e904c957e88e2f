"""A run with independent branches passes as a test of its own workflow, whatever its timing was."""

import os
import random

import pytest

from graphwright.accounts.person import OWNER, Person
from graphwright.debugging.changes import Changes
from graphwright.debugging.forking import Forker
from graphwright.debugging.resuming import Resumer
from graphwright.language.checks import check
from graphwright.runs import events
from graphwright.runs.views import require_run
from graphwright.runtime.program import Program
from graphwright.saved_tests.recording import record_test
from graphwright.saved_tests.results import run_test
from tests.support.branching_graphs import branching_graph
from tests.support.documents import workflow
from tests.support.parts import run_unchecked
from tests.support.saved_tests import Saved, changed
from tests.support.server import eventually
from tests.support.sound_graphs import tangle

SEEDS = int(os.environ.get("GRAPHWRIGHT_TEST_SEEDS", "60"))
PERSON = Person(OWNER, OWNER, "admin")


def recorded(parts, run):
    with parts.database.read() as session:
        return record_test(session, parts.documents, require_run(session, run.id), "A test")


def differences(parts, document, test):
    result, _ = parts.loop.run(run_test(Program(check(document).plan, parts.sandbox), test))
    return [difference.message for difference in result.differences]


def answers_at_random(service, seed, failing=0.0):
    chance = random.Random(seed)

    def answer(_):
        status = 400 if chance.random() < failing else 200
        return {"json": chance.randrange(9), "status": status, "delay": chance.choice([0, 0, 0.005, 0.02])}

    service.script["/slow"] = [answer]
    return f"{service.url}/slow"


@pytest.mark.parametrize("seed", range(SEEDS // 5))
def test_a_generated_graph_whose_calls_are_slow_or_fail(parts, service, seed):
    document, _ = branching_graph(seed, answers_at_random(service, seed, failing=seed % 3 * 0.1))
    assert differences(parts, document, recorded(parts, run_unchecked(parts, document))) == []


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_any_wiring_with_conflicts_loops_and_approvals(parts, service, seed):
    document, chance = {**tangle(seed, loops=True), "branches": "independent"}, random.Random(seed)
    address = answers_at_random(service, seed)
    for node in (node for node in document["nodes"] if node["type"] == "set" and chance.random() < 0.6):
        node.update(type="http", config={"url": address, "output": "sum"}, then=node["config"]["values"])
    if chance.random() < 0.3:
        document["nodes"].append({"id": "ask", "type": "approval", "config": {"message": "Sure?"}})
        document["edges"].append({"source": "START", "target": "ask"})
    assert differences(parts, document, recorded(parts, run_unchecked(parts, document))) == []


@pytest.mark.parametrize("seed", range(SEEDS // 10))
def test_a_generated_graph_that_is_resumed_and_forked_with_edits(parts, service, seed):
    document, _ = branching_graph(seed, answers_at_random(service, seed, failing=0.15))
    chance, run = random.Random(seed), run_unchecked(parts, document)
    changes = Changes(values={"log": ["mine"]} if seed % 2 else {})
    for _ in range(2):
        if run.status == "failed":
            resumer = Resumer(parts.database, parts.documents, parts.sandbox)
            resumer.resume(run.id, changes, by=PERSON, scope="", step=False, alone=False)
            run = parts.runs.get(run.id, 60)
    with parts.database.read() as session:
        starts = [e for e in events.read(session, run.id, 0, 10**6) if e.type == "node.started"]
    before = chance.choice([event.seq for event in starts if "/" not in event.node])
    forker = Forker(parts.database, parts.documents, parts.starter, parts.sandbox)
    for each in run, parts.runs.get(forker.fork(run.id, before, changes, by=PERSON), 60):
        assert differences(parts, document, recorded(parts, each)) == []


def put(**values):
    return {"set": {"values": values}}


def get(service, path, output="got"):
    return {"http": {"url": f"{service.url}{path}", "output": output}}


ASK = {"approval": {"message": "Sure?"}}
STATE = {"n": "integer", "got": "any", "x": "integer", "log": {"type": "list", "reducer": "add"}}


def branches(*chains, marks=(), **nodes):
    return workflow(*chains, nodes=nodes, marks=marks, state=STATE, branches="independent")


@pytest.mark.parametrize("is_nested", [False, True])
def test_the_passes_of_a_loop_overtake_each_other_beside_it(server, service, is_nested):
    service.script["/first"] = [{"json": 1, "delay": 0.3}, {"json": 2, "delay": 0.1}, {"json": 3}]
    service.script["/second"] = [{"json": n} for n in (4, 5, 6)]
    side = {
        "first": get(service, "/first"),
        "second": {**get(service, "/second"), "then": {"log": "[[n, got]]"}},
    }
    chain = "count -> first -> second"
    if is_nested:
        inner = {"nodes": side, "edges": ["START -> first -> second"]}
        side, chain = {"side": {"subgraph": {"graph": inner}}}, "count -> side"
    more = {"router": {"cases": [{"port": "again", "when": "n < 3"}]}}
    document = branches(
        "START -> count -> more.again -> count", chain, count=put(n="n + 1"), more=more, **side
    )
    saved = Saved(server, server.run(document))
    saved.assert_passes()
    assert not saved.replay(changed(document, "count", values={"n": "n + 2"}))["passed"]


def failing_beside_a_slow_call(service):
    service.script["/slow"] = [{"json": 1, "delay": 30}, {"json": 2}]
    service.script["/soon"] = [{"json": 1, "delay": 0.2}]
    return branches(
        "START -> a -> b -> slow -> late -> last",
        "START -> soon -> check -> last",
        marks=["a", "b", "late", "last"],
        slow=get(service, "/slow"),
        soon=get(service, "/soon", "x"),
        check=put(log="[6 // n]"),
    )


def test_a_failure_beside_a_branch_that_is_further_on(server, service):
    document = failing_beside_a_slow_call(service)
    saved = Saved(server, server.run(document))
    saved.assert_passes()
    mended = saved.replay(changed(document, "check", values={"log": "[6]"}))
    assert mended["difference"]["message"] == "`check` finished, and should have failed."
    other = saved.replay(changed(document, "b", values={"log": "['B']"}))
    assert (other["difference"]["kind"], other["difference"]["node"]) == ("write", "b")
    saved.accept(changed(document, "b", values={"log": "['B']"}))


@pytest.mark.parametrize("values", [{"n": 2}, {"n": 2, "log": ["mine"]}])
def test_a_resume_with_an_edit(server, service, values):
    run = server.act(server.run(failing_beside_a_slow_call(service)), "resume", values=values)
    assert run["status"] == "succeeded"
    Saved(server, run).assert_passes()


def test_a_conflict_at_a_meeting_and_the_resume_that_mends_it(server):
    document = branches(
        "START -> pick.yes -> one -> meet",
        "START -> two -> meet",
        "START -> ask",
        marks=["meet"],
        pick={"router": {"cases": [{"port": "yes", "when": "n == 0"}]}},
        one=put(x="1"),
        two=put(x="2"),
        ask=ASK,
    )
    run = server.run(document)
    assert run["error"]["code"] == "write-conflict"
    saved = Saved(server, run)
    saved.assert_passes()
    assert not saved.replay(changed(document, "two", values={"n": "2"}))["passed"]
    Saved(server, server.act(run, "resume", values={"x": 3}), "Mended").assert_passes()


def test_a_write_that_its_reducer_refuses_and_the_resume_that_mends_it(server):
    document = branches(
        "START -> share -> a", "START -> b -> c -> d", marks=list("abcd"), share=put(part="n")
    )
    document["state"]["part"] = {"type": "integer", "default": 6, "reducer": {"expression": "old // new"}}
    run = server.run(document)
    Saved(server, run).assert_passes()
    Saved(server, server.act(run, "resume", values={"n": 2}), "Mended").assert_passes()


def test_a_cancelled_run(server, service):
    service.script["/slow"] = [{"json": 1, "delay": 30}]
    document = branches(
        "START -> slow -> a", "START -> b -> ask", marks=["a", "b"], slow=get(service, "/slow"), ask=ASK
    )
    run = server.run(document, wait=0)
    eventually(lambda: server.events(run, "approval.requested"))
    saved = Saved(server, server.act(run, "cancel"))
    saved.assert_passes()
    assert not saved.replay(changed(document, "b", values={"log": "['B']"}))["passed"]


def two_branches(**nodes):
    chains = "START -> a -> b -> c -> last", "START -> count -> tell -> last"
    nodes = {"count": put(n="n + 1", log="['count']"), "tell": put(log="[n]"), **nodes}
    return branches(*chains, marks=[mark for mark in ("a", "b", "c", "last") if mark not in nodes], **nodes)


def test_breakpoints_with_an_edit_at_each(server):
    run = server.run(two_branches(), pause_before=["tell", "c"])
    Saved(server, run).assert_passes()
    run = server.act(run, "resume", scope="/2.tell", alone=True, values={"n": 5, "log": ["mine"]})
    Saved(server, run, "One went on").assert_passes()
    run = server.act(run, "resume", values={"n": 7})
    assert run["output"]["log"] == ["mine", "a", "b", "c", 5, "last"]
    Saved(server, run, "Both went on").assert_passes()


SHARING = {
    "subgraph": {"graph": {"marks": ["inner"], "nodes": {"ask": ASK}, "edges": ["START -> inner -> ask"]}}
}


@pytest.mark.parametrize("nodes", [{}, {"b": SHARING}])
def test_a_fork_on_one_branch_also_after_renames(server, nodes):
    run = server.run(document := two_branches(**nodes))
    before = server.events(run, "node.started", "tell")[0]["seq"]
    fork = server.act(run, "fork", before=before, values={"n": 5, "log": ["mine"]})
    fork = server.answer(fork["approvals"][0]) if nodes else fork
    saved = Saved(server, fork)
    saved.assert_passes()
    assert not saved.replay(changed(document, "tell", values={"log": "[-n]"}))["passed"]
    for kind, old, new in ("field", "log", "trail"), ("node", "tell", "say"), ("node", "last", "end"):
        edit = {"kind": f"rename_{kind}", "old": old, "new": new}
        document = server.ok(
            "POST", "/api/edit", {"document": document, "edit": edit, "workflow": run["workflow"]}
        )["document"]
    saved.assert_passes(document)


def test_a_run_that_moved_to_another_document(server):
    saved = server.create(two_branches())
    run = server.run(saved, pause_before=["tell", "c"])
    document = changed(saved["document"], "tell", values={"log": "[-n]"})
    server.ok("PUT", f"/api/workflows/{saved['id']}", {"document": document, "revision": saved["revision"]})
    run = server.act(run, "resume", latest=True, scope="/2.tell", values={"n": 4, "log": ["mine"]})
    Saved(server, run).assert_passes()


def test_another_order_fails_the_test_and_a_new_node_can_be_accepted(server):
    def drawn(*chain):
        empty = dict.fromkeys(chain, put())
        return branches(" -> ".join(["START", *chain]), "START -> side", marks=["side"], **empty)

    saved = Saved(server, server.run(drawn("a", "b", "c")))
    for chain in "bac", "ac", "axbc":
        assert saved.replay(drawn(*chain))["difference"]["kind"] == "path"
    saved.accept(drawn(*"axc"))
    assert not saved.replay()["passed"]


@pytest.mark.parametrize("mode", ["lockstep", "independent"])
def test_a_subgraph_times_out_in_a_timer_after_an_approval_and_a_resume(server, mode):
    nodes = {
        "ask": ASK,
        "check": put(x="6 // n"),
        "nap": {"wait": {"seconds": 0.05}},
        "sleep": {"wait": {"seconds": 60}},
    }
    inner = {
        "nodes": nodes,
        "marks": ["inner"],
        "edges": ["START -> ask.approved -> check -> nap -> sleep", "START -> inner"],
    }
    document = branches(
        "START -> sub.error -> late", marks=["late"], sub={"subgraph": {"graph": inner}, "timeout": 1}
    )
    run = server.run({**document, "branches": mode}, pause_before=["sub/check"])
    server.answer(run["approvals"][0])
    run = server.ended(server.act(run, "resume", values={"n": 2}))
    assert run["output"]["log"] == ["late"]
    Saved(server, run).assert_passes()
