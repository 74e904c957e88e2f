"""What is kept, grouped or put off for speed changes no result."""

import subprocess
import sys

import pytest

from graphwright.runs import events, lifecycle
from graphwright.runs.refusal import Refusal
from graphwright_nodes.http import Http
from graphwright_nodes.kit import Outcome
from tests.support.documents import workflow
from tests.support.engine import finished_nodes, run_unchecked


def gives(number):
    return workflow(
        "START -> a -> END", nodes={"a": {"set": {"values": {"n": number}}}}, state={"n": "integer"}
    )


def uses(saved):
    node = {"subgraph": {"workflow": saved.id, "outputs": {"n": "n"}}}
    return workflow("START -> inner -> END", nodes={"inner": node}, state={"n": "integer"})


def test_a_run_follows_every_change_to_the_workflows_inside_it(engine):
    innermost = engine.workflows.create(gives("1"))
    outer = engine.workflows.create(uses(engine.workflows.create(uses(innermost))))

    def run():
        return lifecycle.settled(engine, lifecycle.start(engine, outer.id, {}, None, []), 60).output["n"]

    assert [run(), run()] == [1, 1]
    engine.workflows.update(innermost.id, gives("2"), 1)
    assert run() == 2
    engine.workflows.delete(innermost.id)
    with pytest.raises(Refusal, match="can't run yet"):
        run()
    engine.workflows.update(outer.id, gives("3"), 1)
    assert run() == 3
    engine.workflows.delete(outer.id)
    with pytest.raises(Refusal) as refused:
        run()
    assert refused.value.status == 404


def test_earlier_steps_are_on_disk_before_a_node_calls_out(engine, monkeypatch):
    stored = []

    async def look(self, context):
        run = lifecycle.settled(engine, await context.evaluate("_run.id"))
        stored.extend(finished_nodes(engine, run))
        return Outcome()

    monkeypatch.setattr(Http, "run", look)
    monkeypatch.setattr("graphwright.runs.journal._GATHER_SECONDS", 10**9)
    call = {"call": {"http": {"url": "http://127.0.0.1/never-called"}}}
    run = run_unchecked(engine, workflow("START -> a -> b -> call", marks=["a", "b"], nodes=call))
    assert (run.status, stored) == ("succeeded", ["a", "b"])


@pytest.mark.parametrize("count", [0, 1, 3, 32, 70])
def test_logs_read_together_are_each_in_order(engine, count):
    runs = [run_unchecked(engine, workflow("START -> a -> b", marks=["a", "b"])).id for _ in range(2)]
    places = [(runs[number % 2], number % 7) for number in range(count)]
    with engine.database.read() as session:
        pages = events.read_many(session, places, 3)
    assert [[(event.run, event.seq) for event in page] for page in pages] == [
        [(run, seq) for seq in range(after + 1, 7)[:3]] for run, after in places
    ]


def test_a_server_starts_without_the_slowest_imports():
    slow = "alembic", "langchain_core", "langgraph", "numpy", "openai"
    code = f"import sys, graphwright.cli.serving; print(*sys.modules.keys() & {slow})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
