"""The team's functions give the same result on the server and in an exported file."""

import json
import re
import subprocess
import sys

import pytest

from tests.support.agents import agent
from tests.support.exports import load, python_of
from tests.support.parts import open_parts, run_unchecked
from tests.support.project import calling
from tests.support.services import call

FUNCTIONS = '''
import asyncio, datetime, decimal, os, sys
from dataclasses import dataclass
from langchain_core.tools import tool

@dataclass
class Order:
    day: datetime.date
    tags: list

async def run(order: Order, days: int = 1):
    """Moves an order.

    :param days: By how many days.
    """
    order.tags.append("moved")
    return Order(order.day + datetime.timedelta(days), order.tags)

@tool
def shout(text: str) -> str:
    """Shouts."""
    return text.upper()

def fail(): return {}["key"]
async def leave(): sys.exit(3)
def odd(): return {1}

def untidy():
    seen = [decimal.Decimal("1234.56") / 1, os.getcwd() == "/"]
    decimal.getcontext().prec = 2
    os.chdir("/")
    loop = asyncio.get_event_loop()
    try:
        return loop.run_until_complete(asyncio.sleep(0, seen))
    finally:
        loop.close()
'''


@pytest.fixture(scope="module")
def parts(tmp_path_factory, project):
    return open_parts(tmp_path_factory.mktemp("parts"), project=project.code())


@pytest.fixture(scope="module")
def module(project):
    return project.module(FUNCTIONS)


@pytest.fixture(autouse=True)
def in_project(project, monkeypatch):
    monkeypatch.syspath_prepend(project.path)


def test_a_function_is_imported_by_name_and_cannot_change_the_state(agreed, module):
    document, order = (
        calling(f"{module}:run", {"order": "object"}, order="order"),
        {"day": "2026-03-31", "tags": []},
    )
    moved = {"day": "2026-04-01", "tags": ["moved"]}
    assert agreed(document, {"order": order}) == {"result": moved, "order": order}
    assert f"from {module} import run as {module}_run\n" in python_of(document)
    assert agreed(calling(f"{module}:odd", output=None)) == {"result": None}


def test_what_a_call_changes_ends_with_it(module):
    exported = load(calling(f"{module}:untidy"))
    assert [exported.run({}), exported.run({})] == [{"result": ["1234.56", False]}] * 2


@pytest.mark.parametrize("name", ["fail", "leave", "odd", "run", "shout"])
def test_errors_are_the_same(parts, module, name):
    document = calling(f"{module}:{name}")
    served, exported = run_unchecked(parts, document).error, load(document)
    with pytest.raises(exported.NodeError) as caught:
        exported.run({})
    assert (caught.value.code, caught.value.type, caught.value.message) == (
        served.code,
        served.type,
        served.message,
    )


def test_a_model_is_offered_and_told_the_same(agreed, service, module):
    calls = [call("run", {"order": {"day": "2026-03-31", "tags": []}}), call("shout", {"text": "hi"})]
    service.say(*[{"calls": calls}, "Done."] * 2)
    agreed(agent(*({"kind": "python", "function": f"{module}:{name}"} for name in ("run", "shout"))))
    served, exported = (request["json"] for request in service.requests["model"][1::2])
    assert served["tools"] == exported["tools"]
    for request in (served, exported):
        results = [message["content"] for message in request["messages"][-2:]]
        assert results == ['{"day": "2026-04-01", "tags": ["moved"]}', "HI"]


def test_the_file_runs_in_the_folder_and_is_tidy(project, module):
    file = project.write("exported_shout.py", python_of(calling(f"{module}:shout", text="'hi'")))
    assert "graphwright_nodes" not in file.read_text()
    assert json.loads(subprocess.check_output([sys.executable, file])) == {"result": "HI"}
    subprocess.run([sys.executable, "-m", "ruff", "check", "--isolated", file], check=True, cwd=project.path)
    file.unlink()


def test_a_model_never_gives_a_path(agreed, service, project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (notes := tmp_path / "notes.txt").write_text("Notes")
    module = project.module(
        "from pathlib import Path\ndef show(paths: list[Path | None]): return paths[0].read_text()"
    )
    tool = {"kind": "python", "function": f"{module}:show"}
    with_files = {**agent(tool), "state": {**agent(tool)["state"], "doc": {"type": "file"}}}
    reworded = agent({**tool, "parameters": {"properties": {"paths": {"type": "array"}}}})
    for document in agent(tool), with_files, reworded:
        service.say(*[{"calls": [call("show", {"paths": [str(notes)]})]}, "Done."] * 2)
        agreed(document)
        for request in service.requests["model"][1::2]:
            assert re.match(
                "Error: .*file (in|of) this conversation", request["json"]["messages"][-1]["content"]
            )
            assert "format" not in json.dumps(request["json"]["tools"])
