"""What a run costs, counted in work, rows and bytes. `tests/stress/test_runs.py` measures the times."""

import asyncio
import random
import threading
from contextlib import contextmanager

import pytest
from sqlalchemy import LargeBinary, cast, func
from sqlmodel import select

from graphwright.approvals.voting import answer_at_terminal
from graphwright.language.checks import check
from graphwright.runs import checkpoints, events, listing, memory
from graphwright.runs.tables import CallRow, CheckpointRow, EventRow, MemoRow
from graphwright.runtime import graph
from graphwright.runtime.share import ItemSlots, Slot
from graphwright.sandbox import Sandbox
from graphwright_nodes.core import fields
from graphwright_nodes.types.map import Map
from tests.support import costly
from tests.support.costly import ADDS, alone, each, sets
from tests.support.documents import workflow
from tests.support.parts import finished_nodes, run_unchecked
from tests.support.server import Server

ASK = {"approval": {"message": "Is {{ v }} right?", "edit": ["v"]}}


@pytest.fixture
def calls_to(monkeypatch):
    """`calls_to(owner, name)` gives a list that gets the arguments and the result of each call."""

    def watch(owner, name):
        calls, original = [], getattr(owner, name)

        def watched(*arguments, **options):
            calls.append((arguments, result := original(*arguments, **options)))
            return result

        monkeypatch.setattr(owner, name, watched)
        return calls

    return watch


def answer(parts, run, node, **values):
    [approval] = [approval for approval in run.approvals if approval.node == node]
    answer_at_terminal(parts.database, approval.id, "approved", values, "")
    return parts.runs.get(run.id, 60)


def tool_call(id):
    tools = [{"kind": "workflow", "name": "next", "workflow": id}]
    return {"agent": {"prompt": "Go", "output": "said", "tools": tools}}


@pytest.mark.parametrize("options", [{}, {"call": tool_call}])
def test_saved_workflows_that_multiply_are_refused_everywhere(server, options):
    document = costly.multiplying(9, 6, **options)
    assert "too-large" in {error.code for error in check(document).errors}
    assert check(document).plan.size <= 10_000
    path = f"/api/workflows/{server.create(document)['id']}"
    for method, action, body in (
        ("POST", "runs", {}),
        ("POST", "versions", {}),
        ("GET", "export?as=python", None),
    ):
        status, refusal = server.call(method, f"{path}/{action}", body)
        assert (status, "10,000 nodes" in str(refusal)) == (422, True), action


def test_saved_workflows_within_the_limit_run(parts):
    assert finished_nodes(parts, run_unchecked(parts, costly.multiplying(2, 3))).count("n2/n2/a") == 1


@pytest.mark.parametrize("setting", ["collect", "outputs"])
def test_a_map_stops_once_its_items_give_too_much(parts, setting):
    run = run_unchecked(parts, alone(each(200, concurrency=1, **{setting: {"l": "['x' * 2**21]"}}), l=ADDS))
    assert (run.error.code, run.error.field) == ("too-large", "l")
    assert len(finished_nodes(parts, run)) == 5


def test_items_that_are_answered_one_by_one_count_together(parts):
    run = run_unchecked(parts, alone(each(4, ASK, collect={"l": "'x' * 2**22"}), l="list"))
    for index in range(3):
        run = answer(parts, run, f"n[{index}]/inner")
    assert run.error.code == "too-large"


@pytest.mark.parametrize(
    ("field", "write"),
    [(ADDS, "[v]"), ({"type": "object", "reducer": "merge"}, "{str(v): v}"), ("messages", "str(v)")],
)
def test_a_maps_outputs_are_checked_once(parts, calls_to, field, write):
    checked = calls_to(fields, "require_small")
    run = run_unchecked(parts, alone(each(60, outputs={"l": write}), l=field))
    assert len(run.output["l"]) == 60
    assert sum(isinstance(value, list | dict) and len(value) > 1 for (value,), _ in checked) <= 1


def test_the_branch_whose_write_breaks_a_schema_is_named(parts):
    document = costly.fan_out(9)
    document["state"]["log"]["schema"] = {"maxItems": 5}
    error = run_unchecked(parts, document).error
    assert (error.code, error.node) == ("bad-write", "b5")


def test_a_join_that_waits_for_others_is_not_started_at_each_step(parts, calls_to):
    started = calls_to(graph.Boundary, "merged")
    run = run_unchecked(parts, costly.joins_that_wait_for_each_other(40))
    assert finished_nodes(parts, run) == [f"j{n}" for n in range(40)]
    assert len(started) <= 2 * 40


def test_the_branches_of_a_step_wake_langgraph_once(parts, calls_to):
    waits = calls_to(asyncio, "wait")
    assert len(run_unchecked(parts, costly.fan_out(100)).output["log"]) == 100
    assert sum(len(tasks) for (tasks,), _ in waits) < 3 * 100


@pytest.mark.parametrize("nested", [False, True])
def test_an_answer_costs_the_same_in_a_map_of_any_size(parts, calls_to, nested):
    loaded = {name: calls_to(memory, name) for name in ("load_memos", "load_results", "load_pauses")}
    steps, items, scopes = (
        calls_to(memory, "load_step"),
        calls_to(Map, "_run_item"),
        calls_to(checkpoints, "scopes"),
    )
    costs = []
    for count in (4, 40):
        inner = each(count, ASK)
        run = run_unchecked(parts, alone(each(2, inner) if nested else inner))
        path = "n[1]/inner[{}]/inner" if nested else "n[{}]/inner"
        run = answer(parts, run, path.format(0))
        for calls in (*loaded.values(), steps, items, scopes):
            calls.clear()
        assert len(answer(parts, run, path.format(3)).approvals) == len(run.approvals) - 1
        rows = [sum(len(result) for _, result in calls) for calls in (*loaded.values(), scopes)]
        costs.append([*rows, sum(len(step.memos) for _, step in steps), len(items)])
    assert costs[0] == costs[1]
    assert costs[0][-1] == 1 + nested


def test_a_pass_that_loads_everything_can_follow_one_that_did_not(parts):
    inner = each(3, ASK, collect={"l": "v"})
    outer = each(2, inner, collect={"all": "l"})
    outer["map"]["graph"]["state"]["l"] = "list"
    run = run_unchecked(parts, alone(outer, all="list"))
    for turn, (first, second) in enumerate([(1, 2), (1, 0), (0, 1), (0, 0), (1, 1), (0, 2)]):
        if turn % 2:  # As after a crash.
            with parts.database.write() as transaction:
                assert memory.end_rest(transaction, run.id)
        run = answer(parts, run, f"n[{first}]/inner[{second}]/inner", v=turn + 10)
    assert run.output == {"all": [[13, 12, 15], [11, 14, 10]]}


def test_items_are_answered_one_by_one_on_postgresql(tmp_path, database_url):
    settings = {"GRAPHWRIGHT_DATABASE_URL": database_url, "GRAPHWRIGHT_SECRET_KEY": "k" * 43 + "="}
    with Server(tmp_path, environment=settings) as server:
        node = each(3, ASK, collect={"l": "10 // v"}, on_item_error="skip")
        run = server.run(alone(node, l="list"))
        for approval in run["approvals"]:
            server.answer(approval)
        assert server.ended(run)["output"] == {"l": [10, 5]}
        grown = server.run(workflow(state={"l": "list"}, **costly.growing(9)))
        assert server.events(grown, "node.finished", "grow")[-1]["data"]["writes"] == grown["output"]


def test_an_edit_in_an_item_reaches_the_approval_beside_it(parts):
    document = each(2, collect={"l": "v"})
    nodes = {"a": {"subgraph": {"graph": {"nodes": {"ask": ASK}, "edges": ["START -> ask"]}}}, "b": ASK}
    document["map"]["graph"] |= {"nodes": nodes, "edges": ["START -> a", "START -> b"]}
    run = answer(parts, run_unchecked(parts, alone(document, l="list")), "n[1]/a/ask", v=7)
    assert {approval.node: approval.message for approval in run.approvals} == {
        "n[0]/a/ask": "Is 0 right?",
        "n[0]/b": "Is 0 right?",
        "n[1]/b": "Is 7 right?",
    }
    for node in ("n[1]/b", "n[0]/b", "n[0]/a/ask"):
        run = answer(parts, run, node)
    assert run.output == {"l": [0, 7]}


def stored_bytes(parts, run):
    columns = {EventRow: "data", CheckpointRow: "body", MemoRow: "value", CallRow: "body"}
    with parts.database.read() as session:
        sizes = (
            select(func.sum(func.length(cast(getattr(table, name), LargeBinary)))).where(table.run == run.id)
            for table, name in columns.items()
        )
        return sum(session.exec(size).one() or 0 for size in sizes)


_NEW = "[''.join(str(hash_) for hash_ in [(len(l) * 7919 + n) ** 5 % 99991 for n in range(70)])]"
_GROW = {"nodes": {"s": sets(l=f"l + {_NEW}")}, "edges": ["START -> s"]}
_OWN = {"graph": {**_GROW, "state": {"l": "list"}}, "inputs": {"l": "l"}, "outputs": {"l": "l"}}
LOOPS = {
    "at the end": lambda n: costly.growing(n, sets(l=f"l + {_NEW}")),
    "at the start": lambda n: costly.growing(n, sets(l=f"{_NEW} + l")),
    "by a subgraph": lambda n: costly.growing(n, {"subgraph": {"graph": _GROW}}),
    "by a subgraph with its own state": lambda n: costly.growing(n, {"subgraph": _OWN}),
    "in a subgraph": lambda n: {
        "nodes": {"inner": {"subgraph": {"graph": costly.growing(n, sets(l=f"l + {_NEW}"))}}},
        "edges": ["START -> inner"],
    },
}


@pytest.mark.parametrize("loop", LOOPS)
def test_a_list_that_grows_in_a_loop_takes_linear_room(parts, loop):
    short, long = (run_unchecked(parts, workflow(state={"l": "list"}, **LOOPS[loop](n))) for n in (25, 100))
    assert len(long.output["l"]) == 100
    # Four times the passes, and now and then a whole frame. Quadratic growth would give 16.
    assert stored_bytes(parts, long) < 6 * stored_bytes(parts, short)
    with parts.database.read() as session:
        finished = [e for e in events.read(session, long.id, 0, 10**6) if e.type == "node.finished"]
    assert finished[-1 if loop == "in a subgraph" else -2].data["writes"] == long.output
    assert {len(e.data["writes"]["l"]) for e in finished if e.data["writes"]} == set(range(1, 101))


@pytest.mark.parametrize("kind", ["subgraph", "map"])
def test_a_growing_list_that_enters_an_inner_graph_takes_linear_room(parts, kind):
    graph = {"state": {"items": "list"}, "empty": ["look"], "edges": ["START -> look"]}
    inner = {"inputs": {"items": "l"}, "graph": graph, **({"over": "[1, 2]"} if kind == "map" else {})}
    longer = {"l": "l + [''.join(str(7 ** (len(l) + n + 300)) for n in range(4))]"}

    def stored(passes):
        more = {"router": {"cases": [{"port": "again", "when": f"len(l) < {passes}"}]}}
        nodes = {"step": {kind: inner, "then": longer}, "more": more}
        loop = workflow(
            "START -> step -> more.again -> step", state={"l": "list"}, nodes=nodes, max_steps=999
        )
        run = run_unchecked(parts, loop)
        assert len(run.output["l"]) == passes
        return stored_bytes(parts, run)

    assert stored(100) < 6 * stored(25)


def test_a_value_that_every_item_gets_is_stored_once(parts):
    node = each(30, sets(v="0"), inputs={"v": "item", "text": "text"})
    node["map"]["graph"]["state"]["text"] = "string"
    text = random.Random(1).randbytes(250_000).hex()
    run = run_unchecked(parts, alone(node, text="string"), {"text": text})
    assert (run.status, stored_bytes(parts, run) < 3 * len(text)) == ("succeeded", True)


def test_a_page_of_events_counts_their_whole_size(parts):
    run = run_unchecked(parts, workflow(state={"l": "list"}, **costly.growing(100)))
    with parts.database.read() as session:
        page, has_more = listing.events_after(session, run.id, 0, 1000, budget=200_000)
    assert has_more
    assert sum(len(event.model_dump_json()) for event in page) < 300_000


def test_a_grown_list_is_whole_in_the_debugger_a_fork_and_a_test(server):
    saved = server.create(workflow(state={"l": "list"}, **costly.growing(12)))
    run = server.run(saved)
    last = server.events(run, "node.started", "grow")[-1]
    assert server.ok("GET", f"/api/runs/{run['id']}/steps/{last['seq']}")["after"] == run["output"]
    assert server.act(run, "fork", before=last["seq"])["output"] == run["output"]
    server.ok("POST", f"/api/workflows/{saved['id']}/tests", {"run": run["id"], "name": "Grows"})
    [test] = server.ok("GET", f"/api/workflows/{saved['id']}/export?tests=true")["tests"]
    assert test["steps"][-2]["writes"] == run["output"]


@pytest.mark.parametrize("value", ["'x' * 9_800_000", "['x' * 95] * 100_000"])
def test_a_value_just_under_the_limit_works(parts, value):
    run = run_unchecked(parts, costly.passing_on(value))
    assert (run.error, run.output["size"] >= 100_000) == (None, True)


def test_a_template_takes_a_value_just_under_the_limit(parts):
    node = {"fail": {"message": "{{ len(f'{text}') }} {{ text[-3:] }}"}}
    run = run_unchecked(parts, alone(node, text="string"), {"text": "x" * 9_800_000})
    assert run.error.message == "9800000 xxx"
    whole = parts.sandbox.render("<{{ rows + [] }}>", {"rows": ["x" * 94] * 100_000}, None)
    assert len(parts.loop.run(whole)) == 9_800_002


def test_a_values_size_is_that_of_its_compact_json(parts):
    run = run_unchecked(parts, alone(sets(size="['x' * 7] * 1_000_000"), size="list"))
    assert len(run.output["size"]) == 1_000_000


def test_maps_inside_maps_share_one_limit(parts, monkeypatch):
    running, most, is_full, original = set(), [0], asyncio.Event(), Map._run_item

    @contextmanager
    def counted(key):
        running.add(key)
        most[0] = max(most[0], len(running))
        yield
        running.remove(key)

    async def watched(self, context, index, item):
        if self.config.concurrency != 15:
            return await original(self, context, index, item)
        with counted((context.visit_key, index)):
            if most[0] >= 100:
                is_full.set()
            await is_full.wait()
            return await original(self, context, index, item)

    monkeypatch.setattr(Map, "_run_item", watched)
    run = run_unchecked(parts, alone(each(16, each(15, concurrency=15), concurrency=16)))
    assert (run.status, most[0]) == ("succeeded", 100)


def test_maps_inside_maps_go_on_when_the_outer_one_holds_every_slot(parts):
    assert run_unchecked(parts, alone(each(101, each(1, each(2)), concurrency=100))).status == "succeeded"


def test_a_slot_that_is_given_to_a_cancelled_map_is_free_again():
    async def cancel_at_the_last_moment():
        slots, outer = ItemSlots(), Slot()
        taken = [await slots.take(outer) for _ in range(100)]
        first, second = (asyncio.create_task(slots.take(outer)) for _ in range(2))
        await asyncio.sleep(0)
        slots.give_back(taken.pop())
        first.cancel()
        return await asyncio.wait_for(second, 60)

    assert asyncio.run(cancel_at_the_last_moment()).lender is None


def test_a_concurrency_past_the_limit_has_a_warning():
    [found] = check(alone(each(3, concurrency=101))).diagnostics
    assert (found.severity, "at most 100 items" in found.message) == ("warning", True)


def test_a_run_does_not_queue_behind_all_the_work_of_another(parts):
    workflows = parts.sandbox.portion()
    large, small, order = workflows.portion(), workflows.portion(), []

    async def evaluate(sandbox, name):
        order.append(await sandbox.evaluate(f"{name!r}.title().lower()", {}))

    async def race():
        await evaluate(small, "first")
        await asyncio.gather(*(evaluate(large, "large") for _ in range(100)), evaluate(small, "small"))

    parts.loop.run(race())
    assert order.index("small") < 50


def test_a_custom_reducer_never_runs_on_the_event_loop(parts, monkeypatch):
    threads, original = [], Sandbox.reduce

    def watched(*arguments):
        threads.append(threading.current_thread().name)
        return original(*arguments)

    monkeypatch.setattr(Sandbox, "reduce", watched)
    field = {"type": "list", "reducer": {"expression": "old + new"}}
    node = {**each(2, outputs={"l": "[v]"}), "then": {"size": "len(l)"}}
    assert run_unchecked(parts, alone(node, l=field, size="integer")).output == {"l": [0, 1], "size": 2}
    assert len(threads) == 4
    assert "runs" not in threads
