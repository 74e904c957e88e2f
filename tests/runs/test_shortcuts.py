"""What is kept, grouped or put off for speed changes no result."""

import subprocess
import sys

import pytest

from graphwright.errors import BadInput, NotFound
from graphwright_nodes.kit import Outcome
from graphwright_nodes.types.http import Http
from tests.support.documents import workflow
from tests.support.parts import finished_nodes, run_saved, run_unchecked


def gives(number):
    return workflow(
        "START -> a -> END", nodes={"a": {"set": {"values": {"n": number}}}}, state={"n": "integer"}
    )


def uses(saved):
    node = {"subgraph": {"workflow": saved.id, "outputs": {"n": "n"}}}
    return workflow("START -> inner -> END", nodes={"inner": node}, state={"n": "integer"})


def test_a_run_follows_every_change_to_the_workflows_inside_it(parts):
    innermost = parts.workflows.create("default", gives("1"))
    outer = parts.workflows.create("default", uses(parts.workflows.create("default", uses(innermost))))

    def run():
        return run_saved(parts, outer).output["n"]

    assert [run(), run()] == [1, 1]
    parts.workflows.update(innermost.id, gives("2"), 1)
    assert run() == 2
    parts.workflows.delete(innermost.id)
    with pytest.raises(BadInput, match="can't run yet"):
        run()
    parts.workflows.update(outer.id, gives("3"), 1)
    assert run() == 3
    parts.workflows.delete(outer.id)
    with pytest.raises(NotFound):
        run()


def test_earlier_steps_are_on_disk_before_a_node_calls_out(parts, monkeypatch):
    stored = []

    async def look(self, context):
        run = parts.runs.get(await context.evaluate("_run.id"))
        stored.extend(finished_nodes(parts, run))
        return Outcome()

    monkeypatch.setattr(Http, "run", look)
    monkeypatch.setattr("graphwright.runs.journal._BUFFER_SECONDS", 10**9)
    call = {"call": {"http": {"url": "http://127.0.0.1/never-called"}}}
    run = run_unchecked(parts, workflow("START -> a -> b -> call", marks=["a", "b"], nodes=call))
    assert (run.status, stored) == ("succeeded", ["a", "b"])


def test_a_server_starts_without_the_slowest_imports():
    slow = "alembic", "icu4py", "langchain_core", "langgraph", "numpy", "openai"
    code = f"import sys, graphwright.cli.serving; print(*sys.modules.keys() & {slow})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
