"""Exports with independent branches. GRAPHWRIGHT_TEST_SEEDS widens the search."""

import asyncio
import os
import random
from threading import Event

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.types import Command

from tests.support.branching_graphs import branching_graph
from tests.support.documents import workflow
from tests.support.exports import load, python_of

SEEDS = int(os.environ.get("GRAPHWRIGHT_TEST_SEEDS", "6"))
THREAD = {"configurable": {"thread_id": "one"}}
ASK, YES = {"approval": {"message": "Go?"}}, {"choice": "approved"}
UNEVEN = "START -> first -> a -> a2 -> meet -> last", "first -> b -> meet"
UNEVEN_MARKS = ["first", "a", "a2", "b", "meet", "last"]


def independent(*chains, **short):
    return workflow(*chains, branches="independent", **short)


def writes(**values):
    return {"set": {"values": values}}


def calls(service, *names):
    service.script.update({f"/{name}": [{"json": 1}] for name in names})
    return {n: {"http": {"url": f"{service.url}/{n}"}, "then": {"log": f"[{n!r}]"}} for n in names}


def called(service):
    return {path[1:]: len(requests) for path, requests in service.requests.items() if requests}


def questions(state):
    return {pause.value["node"]: pause for pause in state.get("__interrupt__", [])}


@pytest.mark.parametrize("seed", range(SEEDS))
def test_whatever_the_delays_the_output_is_that_of_the_model(service, seed):
    chance = random.Random(seed)
    service.script["/slow"] = [lambda _: {"json": 1, "delay": chance.choice([0, 0, 0.005, 0.02])}]
    document, log = branching_graph(seed, f"{service.url}/slow")
    assert load(document, unchecked=True).run({}) == {"log": log}


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_with_approvals_answered_in_any_order_each_is_asked_once(seed):
    document, log = branching_graph(seed, "")

    def ask_for_calls(graph):
        asking = [node for node in graph["nodes"] if node["type"] == "http"]
        for node in asking:
            node.update(type="approval", config={"message": "Go?", "choices": ["out"]})
        for node in graph["nodes"]:
            if "graph" in node["config"]:
                ask_for_calls(node["config"]["graph"])

    ask_for_calls(document)
    graph, chance = load(document, unchecked=True).graph, random.Random(seed)
    state, answers = graph.invoke({}, THREAD), 0
    while pauses := state.get("__interrupt__"):
        pause = chance.choice(sorted(pauses, key=lambda pause: pause.value["node"]))
        state, answers = graph.invoke(Command(resume={pause.id: {"choice": "out"}}), THREAD), answers + 1
    assert state["log"] == log
    assert answers <= len(log)


def test_slow_calls_hold_up_no_other_branch(service):
    slow, came = [f"slow{number}" for number in range(8)], Event()
    nodes = calls(service, *slow, "b", "b2", "b3")
    service.script["/b3"] = [lambda _: came.set() or {"json": 1}]
    for name in slow:
        service.script[f"/{name}"] = [lambda _: {"json": 1} if came.wait(20) else {"status": 500}]
    chains = [f"START -> {name} -> meet" for name in [*slow, "b -> b2 -> b3"]]
    document = independent(*chains, nodes=nodes, marks=["meet"])
    assert load(document).run({}) == {"log": ["b", "b2", "b3", *slow, "meet"]}


def test_an_approval_holds_up_no_other_branch_and_nothing_runs_twice(service, tmp_path, caplog):
    inner = {
        "nodes": {**calls(service, "c", "c2"), "ask": ASK},
        "edges": ["START -> c -> ask.approved -> c2"],
    }
    nodes = {**calls(service, "a", "b", "b2", "b3"), "ask": ASK, "sub": {"subgraph": {"graph": inner}}}
    chains = "START -> ask.approved -> a -> meet", "START -> b -> b2 -> b3 -> meet", "START -> sub -> meet"
    document = independent(*chains, nodes={**nodes, "meet": {"join": {"require": "all"}}}, marks=["last"])
    document["edges"].append({"source": "meet", "target": "last"})

    def in_new_process(act):
        with SqliteSaver.from_conn_string(str(tmp_path / "runs.db")) as saver:
            return act(load(document).builder.compile(checkpointer=saver))

    asked = questions(in_new_process(lambda graph: graph.invoke({}, THREAD)))
    assert (sorted(asked), called(service)) == (["ask", "sub/ask"], dict.fromkeys(["b", "b2", "b3", "c"], 1))
    state = in_new_process(lambda graph: graph.invoke(Command(resume={asked["ask"].id: YES}), THREAD))
    assert (questions(state), called(service)["a"]) == ({"sub/ask": asked["sub/ask"]}, 1)
    in_new_process(lambda graph: graph.update_state(THREAD, {"log": ["edit"]}))
    state = in_new_process(lambda graph: graph.invoke(Command(resume=YES), THREAD))
    assert state == {"log": ["edit", "a", "b", "b2", "b3", "c", "c2", "last"]}
    assert set(called(service).values()) == {1}
    assert caplog.text == ""


def test_after_a_failure_only_what_is_unfinished_runs(service):
    nodes, came = calls(service, "a", "b", "b2"), Event()
    service.script["/a"] = [lambda _: came.wait(20) and {"status": 500}, {"json": 1}]
    service.script["/b2"] = [lambda _: came.set() or {"json": 1}]
    module = load(independent("START -> a -> meet", "START -> b -> b2 -> meet", nodes=nodes, marks=["meet"]))
    graph = module.builder.compile(checkpointer=InMemorySaver())
    with pytest.raises(module.NodeError) as raised:
        graph.invoke({}, THREAD)
    assert (raised.value.code, raised.value.node, raised.value.status) == ("http-error", "a", 500)
    graph.update_state(THREAD, {"log": ["edit"]})
    assert graph.invoke(None, THREAD) == {"log": ["edit", "a", "b", "b2", "meet"]}
    assert called(service) == {"a": 2, "b": 1, "b2": 1}
    assert len({request["key"] for request in service.requests["/a"]}) == 1


def test_after_a_crash_only_what_is_unfinished_runs(service):
    nodes = calls(service, "a", "b", "b2")
    module = load(independent("START -> a -> meet", "START -> b -> b2 -> meet", nodes=nodes, marks=["meet"]))
    graph, command = module.builder.compile(checkpointer=InMemorySaver()), module.BranchRun.command
    module.BranchRun.command = lambda _: 1 / 0
    with pytest.raises(ZeroDivisionError):
        graph.invoke({}, THREAD)
    module.BranchRun.command = command
    assert graph.invoke(None, THREAD) == {"log": ["a", "b", "b2", "meet"]}
    assert called(service) == {"a": 1, "b": 1, "b2": 1}


AGAIN = {"router": {"cases": [{"port": "again", "when": "n < 3"}]}}
BOTH = {"router": {"mode": "all", "cases": [{"port": port, "when": "True"} for port in "pq"]}}
EXITS = {"marks": ["i", "j"], "edges": ["START -> i -> END:p", "START -> j -> END:q"]}
LOOP = "START -> count -> more.again -> count"
SHAPES = {
    "uneven": (UNEVEN, None),
    "side branch": ([LOOP, "count -> a -> a2", "more.else -> last"], None),
    "passes meet": ([LOOP, "count -> a -> last", "more.else -> last"], None),
    "split in a loop": (["START -> count -> a -> a2 -> more.again -> count", "count -> b -> more"], None),
    "all router": (["START -> both.p -> a -> a2 -> all -> last", "both.q -> all"], None),
    "incomplete": (["START -> a -> all.incomplete -> last", "START -> more.else -> all"], None),
    "join at the start": (["START -> all -> last", "START -> a -> all"], None),
    "exits": (["START -> sub.p -> a -> a2 -> last", "sub.q -> last"], None),
    "error port": (["START -> bad.error -> a -> last", "START -> b -> last"], None),
    "failure": (["START -> a -> bad", "START -> b"], "expression-error"),
    "conflict": (["START -> count -> last", "START -> a -> reset -> last"], "write-conflict"),
    "conflict at the end": (["START -> count", "START -> a -> reset"], "write-conflict"),
    "reducer": (["START -> big", "START -> a -> big2"], "bad-write"),
    "endless": (["START -> a -> both.p -> a", "START -> b"], "step-limit"),
    "just enough steps": (["START -> a -> a2 -> last", "START -> b -> last"], None),
    "a step too many": (["START -> a -> a2 -> meet -> last", "START -> b -> meet"], "step-limit"),
}


@pytest.mark.parametrize("name", SHAPES)
def test_it_ends_as_on_the_server(same_ending, name):
    chains, code = SHAPES[name]
    nodes = {mark: writes(log=f"['{mark} saw %d, %d' % (len(log), n)]") for mark in UNEVEN_MARKS}
    nodes |= {"count": writes(n="n + 1"), "reset": writes(n="0"), "bad": writes(n="1 // 0")}
    nodes |= {"more": AGAIN, "both": BOTH, "all": {"join": {"require": "all"}}}
    nodes |= {"sub": {"subgraph": {"graph": EXITS}}, "big": writes(sum="2"), "big2": writes(sum="2")}
    used = {end.partition(".")[0] for chain in chains for end in chain.split(" -> ")}
    state = {"n": "integer", "sum": {"type": "integer", "reducer": "add", "schema": {"maximum": 3}}}
    state["log"] = {"type": "list", "reducer": "add"}
    nodes = {id: node for id, node in nodes.items() if id in used}
    assert (
        same_ending(independent(*chains, nodes=nodes, state=state, max_steps=3 if "step" in name else 30))
        == code
    )


@pytest.mark.parametrize(
    "answers",
    [
        [("two", "approved", {}), ("one", "approved", {"n": 5}), ("two", "approved", {})],
        [("one", "approved", {"n": 5}), ("two", "approved", {})],
        [("two", "rejected", {}), ("one", "approved", {"n": 5})],
        [("two", "approved", {"n": 7, "m": 1}), ("one", "approved", {"n": 5}), ("two", "approved", {})],
    ],
)
def test_an_edit_asks_a_parallel_approval_again_as_on_the_server(server, answers):
    nodes = {
        "one": {"approval": {"message": "Pay {{ n }}?", "edit": ["n"]}},
        "two": {"approval": {"message": "{{ n }} and {{ m }}?", "edit": ["n", "m"], "deadline": 600}},
        "all": {"join": {"require": "all"}},
    }
    chains = "START -> a -> one.approved -> all -> last", "START -> two.approved -> b -> all"
    state = {"n": "integer", "m": "integer"}
    document = independent(*chains, nodes=nodes, marks=["a", "b", "last"], state=state)
    graph, run = load(document).graph, server.run(document)
    state = graph.invoke({}, THREAD)
    for node, choice, values in answers:
        served = {each["node"]: each for each in run["approvals"]}
        asked = {name: pause.value["message"] for name, pause in questions(state).items()}
        assert asked == {name: each["message"] for name, each in served.items()}
        answer = {"choice": choice, "values": values}
        run = server.ok("POST", f"/api/approvals/{served[node]['id']}?wait=60", answer)
        state = graph.invoke(Command(resume={questions(state)[node].id: answer}), THREAD)
    assert (run["status"], state) == ("succeeded", run["output"])


def test_it_streams_and_draws_the_drawn_nodes():
    graph = load(independent(*UNEVEN, marks=UNEVEN_MARKS)).graph
    first, *apart, meet, last = graph.stream({}, stream_mode="updates")
    assert [first, meet, last] == [{name: {"log": [name]}} for name in ("first", "meet", "last")]
    merged, *own = sorted(apart, key=str)
    assert ([*merged], own) == (["__branches__"], [{name: {"log": [name]}} for name in ("a", "a2", "b")])
    assert asyncio.run(graph.ainvoke({})) == {"log": UNEVEN_MARKS}
    drawn = graph.with_config(tags=["copy"]).get_graph()
    assert {(edge.source, edge.target) for edge in drawn.edges} == {
        *[("__start__", "first"), ("first", "a"), ("first", "b"), ("a", "a2"), ("a2", "meet")],
        *[("b", "meet"), ("meet", "last"), ("last", "__end__")],
    }


def test_updates_and_tokens_come_while_another_branch_is_at_work(service):
    nodes, seen = {**calls(service, "slow"), "say": {"llm": {"prompt": "Hi", "output": "text"}}}, Event()
    service.script["/slow"] = [lambda _: {"json": 1} if seen.wait(20) else {"status": 500}]
    service.script["model"] = [{"text": "Hello"}]
    document = independent(
        "START -> slow", "START -> say -> b", nodes=nodes, marks=["b"], state={"text": "string"}
    )
    graph, tokens = load(document).graph, []
    for update in graph.stream({}):
        if "b" in update:
            seen.set()
    for chunk, about in graph.stream({}, stream_mode="messages"):
        tokens += [chunk.content] if about["langgraph_node"] == "say" else []
    assert "".join(tokens) == "Hello"


@pytest.mark.parametrize("when", ["compile", "invoke"])
def test_it_stops_before_a_node_on_a_branch(service, when):
    module = load(
        independent(
            *UNEVEN, nodes=calls(service, *UNEVEN_MARKS), state={"log": {"type": "list", "reducer": "add"}}
        )
    )
    stops = {"compile": {}, "invoke": {}, when: {"interrupt_before": ["a2", "last"]}}
    graph = module.builder.compile(checkpointer=InMemorySaver(), **stops["compile"])
    graph.invoke({}, THREAD, **stops["invoke"])
    assert (sorted(called(service)), graph.get_state(THREAD).next) == (["a", "b", "first"], ("__branches__",))
    graph.invoke(None, THREAD, **stops["invoke"])
    assert graph.get_state(THREAD).next == ("last",)
    assert graph.invoke(None, THREAD) == {"log": UNEVEN_MARKS}


DRAFT = independent(
    "START -> write -> ask.approved -> send",
    "START -> b",
    nodes={"write": writes(draft="'Old'"), "ask": ASK, "send": writes(sent="draft")},
    state={"draft": "string", "sent": "string"},
    marks=["b"],
)


def test_a_changed_state_takes_the_place_of_a_branchs_write():
    graph = load(DRAFT).graph
    graph.invoke({}, THREAD)
    waiting = graph.get_state(THREAD)
    assert (waiting.values["draft"], [each.value["node"] for each in waiting.interrupts]) == ("", ["ask"])
    graph.update_state(THREAD, {"draft": "New"})
    assert graph.invoke(Command(resume=YES), THREAD) == {"draft": "New", "sent": "New", "log": ["b"]}


def test_a_fork_asks_again_and_a_new_run_starts_afresh():
    graph = load(DRAFT).graph
    graph.invoke({}, THREAD)
    waiting = graph.get_state(THREAD).config
    assert graph.invoke(Command(resume=YES), THREAD)["sent"] == "Old"
    assert [*questions(graph.invoke(None, waiting))] == ["ask"]
    assert graph.invoke(Command(resume={"choice": "rejected"}), THREAD)["sent"] == ""
    graph.invoke({}, THREAD)
    assert [*questions(graph.invoke({}, THREAD))] == ["ask"]
    assert graph.invoke(Command(resume=YES), THREAD)["log"] == ["b", "b"]


def test_it_runs_with_an_async_checkpointer(tmp_path):
    document = {**DRAFT, "nodes": [{**node, "timeout": 60} for node in DRAFT["nodes"]]}

    async def run():
        async with AsyncSqliteSaver.from_conn_string(str(tmp_path / "runs.db")) as saver:
            graph = load(document).builder.compile(checkpointer=saver)
            await graph.ainvoke({}, THREAD)
            return await graph.ainvoke(Command(resume=YES), THREAD)

    assert asyncio.run(run())["sent"] == "Old"


def test_the_terminal_asks_each_branch_and_asks_again_after_a_bad_edit(exported):
    edits = {"approval": {"message": "Pay?", "edit": ["n"]}}
    state = {"n": {"type": "integer", "schema": {"minimum": 0}}}
    chains = "START -> pay.approved -> a", "START -> b -> paid -> c"
    nodes = {"pay": edits, "paid": {"wait": {"event": "paid"}}}
    document = independent(*chains, nodes=nodes, marks=["a", "b", "c"], state=state)
    assert exported(document, typed=["1", "approved", "-1", "approved", "5"]) == {
        "n": 5,
        "log": ["b", "c", "a"],
    }


def test_a_node_that_a_branch_could_not_run_is_refused():
    builder = load(DRAFT).build()
    builder.add_node("mine", lambda state: {"sent": "x"})
    with pytest.raises(ValueError, match="`mine` must be a `builder"):
        builder.compile()


def test_without_a_split_the_mode_changes_nothing():
    document = workflow("START -> a -> b", marks=["a", "b"])
    assert python_of({**document, "branches": "independent"}) == python_of(document)
