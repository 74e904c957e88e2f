import json
import os
import signal
import subprocess

import psutil
import pytest

from tests.support.agents import agent, details, told
from tests.support.cluster import Cluster
from tests.support.documents import workflow
from tests.support.people import Colleague
from tests.support.project import ProjectFolder, calling
from tests.support.saved_tests import Saved, changed
from tests.support.server import COMMAND, Server, clean_environment, eventually
from tests.support.services import call

SHOP = '''
import asyncio, datetime, os, time
from pathlib import Path

def note(text):
    with Path(__file__).with_suffix(".log").open("a") as log:
        print(text, file=log)

def refund(order: int, day: datetime.date | None = None) -> dict:
    """Pay an order back.

    Args:
        order: The order's number.
    """
    note(order)
    print("refunding", order)
    return {"order": order, "due": day and day + datetime.timedelta(1)}

async def double(n: int):
    await asyncio.sleep(0)
    if n == 13:
        os._exit(1)
    return n * 2

def divide(n):
    print("dividing")
    return 1 / n

def odd():
    return {"tags": {1}}

def wait(until: str = "/no/such/file"):
    note(os.getpid())
    print("waiting")
    while not os.path.exists(until):
        time.sleep(0.02)
    return "done"
'''


@pytest.fixture
def server(project_server):
    return project_server


@pytest.fixture
def shop(project):
    return project.module(SHOP)


def notes(project, module):
    log = project.path / f"{module}.log"
    return log.read_text().split() if log.exists() else []


def texts(server, run, kind):
    return "".join(detail["text"] for detail in details(server, run, kind))


def problems(server, document):
    found = server.ok("POST", "/api/check", {"document": document})["diagnostics"]
    return [(each["code"], each["setting"][-1], each["message"]) for each in found if "setting" in each]


def test_a_function_gets_its_inputs_and_shows_its_prints(server, shop):
    run = server.run(calling(f"{shop}:refund", {"n": "integer"}, order="n + 1", day="'2026-03-31'"), {"n": 6})
    assert run["output"]["result"] == {"order": 7, "due": "2026-04-01"}
    assert texts(server, run, "print") == "refunding 7\n"


def test_an_exception_has_its_type_file_line_and_traceback(server, shop):
    run = server.run(calling(f"{shop}:divide", n="0"))
    error = run["error"]
    assert (error["code"], error["type"], error["node"]) == ("code-error", "ZeroDivisionError", "call")
    assert error["message"] == f"ZeroDivisionError: division by zero ({shop}.py, line 26)"
    assert "return 1 / n" in texts(server, run, "traceback")
    assert "graphwright_nodes" not in texts(server, run, "traceback")


def test_bad_arguments_and_results_name_the_file_and_line(server, project, shop):
    error = server.run(calling(f"{shop}:refund", order="'7'"))["error"]
    assert error["message"].endswith(f'`order` must be a whole number, and is "7" ({shop}.py, line 8)')
    error = server.run(calling(f"{shop}:odd"))["error"]
    assert error["code"] == "bad-write"
    assert error["message"].endswith(f"`result['tags']` is of the type set ({shop}.py, line 28)")
    assert server.run(calling(f"{shop}:odd", output=None))["status"] == "succeeded"
    large = project.module("def text(): return 'x' * 11 * 10**6")
    assert server.run(calling(f"{large}:text"))["error"]["code"] == "too-large"
    assert server.run(calling("os:system", command="'true'"))["error"]["code"] == "not-in-project"


def test_a_crash_in_a_map_inside_a_subgraph_fails_only_its_item(server, shop):
    each = {"python": {"function": f"{shop}:double", "inputs": {"n": "n"}, "output": "twice"}}
    body = {"state": {"n": "integer", "twice": "integer"}, "nodes": {"each": each}}
    body["nodes"]["lost"] = {"set": {"values": {"twice": "-1"}}}
    body["edges"] = ["START -> each -> END", "each.error -> lost -> END"]
    config = {
        "over": "list(range(20))",
        "graph": body,
        "inputs": {"n": "item"},
        "outputs": {"all": "[twice]"},
    }
    inner = {"nodes": {"many": {"map": config}}, "edges": ["START -> many -> END"]}
    state = {"all": {"type": "list", "reducer": "add"}}
    run = server.run(
        workflow("START -> sub -> END", state=state, nodes={"sub": {"subgraph": {"graph": inner}}})
    )
    assert run["output"]["all"] == [-1 if n == 13 else n * 2 for n in range(20)], run["error"]


def test_a_timeout_and_cancel_stop_the_process(server, project, shop):
    server.run(calling(f"{shop}:double", n="1"))
    run = server.run(calling(f"{shop}:wait", policies={"timeout": 1}))
    assert (run["error"]["code"], texts(server, run, "print")) == ("timeout", "waiting\n")
    run = server.run(calling(f"{shop}:wait"), wait=0)
    eventually(lambda: texts(server, run, "print"))
    assert server.act(run, "cancel")["status"] == "cancelled"
    eventually(lambda: not any(psutil.pid_exists(int(pid)) for pid in notes(project, shop)))


def test_the_cache_misses_after_an_edit_of_an_imported_module_only(server, project, shop):
    helper = project.module("RATE = 1")
    main = project.module(f"import {helper}, {shop}\ndef rate(): {shop}.note(1); return {helper}.RATE")
    saved = server.create(calling(f"{main}:rate", policies={"cache": {"ttl": 600}}))
    assert server.run(saved)["output"]["result"] == 1
    project.module("OTHER = 1")
    assert (server.run(saved)["output"]["result"], len(notes(project, shop))) == (1, 1)
    project.write(f"{helper}.py", "RATE = 2")
    assert server.run(saved)["output"]["result"] == 2


def test_a_saved_test_replays_without_a_call(server, project, shop):
    document = calling(f"{shop}:refund", order="7")
    test = Saved(server, server.run(document))
    assert notes(project, shop) == ["7"]
    (project.path / f"{shop}.py").unlink()
    test.assert_passes()
    assert (
        "function call"
        in test.replay(changed(document, "call", inputs={"order": "8"}))["difference"]["message"]
    )


def test_a_resume_keeps_a_finished_call_unless_its_code_was_edited(server, project, shop):
    module = project.module(f"import {shop}\ndef count(): {shop}.note(1); return 'one'")
    run = server.run(calling(f"{module}:count", {"result": "integer"}))
    assert run["error"]["code"] == "bad-write"
    assert (server.act(run, "resume")["status"], notes(project, shop)) == ("failed", ["1"])
    project.write(f"{module}.py", "def count(): return 1")
    preview = server.ok("POST", f"/api/runs/{run['id']}/resume/preview", {})
    assert f"{module}:count" in json.dumps(preview["repeats"])
    assert server.act(run, "resume")["output"] == {"result": 1}


def test_an_agent_calls_functions_and_langchain_tools(server, project, shop, model):
    tools = project.module('''
        from langchain_core.tools import tool

        @tool
        async def weather(city: str) -> str:
            """Today's weather."""
            return f"Rain in {city}"
    ''')
    calls = [call("refund", {"order": 7}), call("weather", {"city": "Oslo"}), call("share", {"n": 0})]
    model.say({"calls": calls}, "Done.")
    document = agent(
        {"kind": "python", "function": f"{shop}:refund", "approval": True},
        {"kind": "python", "function": f"{tools}:weather"},
        {"kind": "python", "function": f"{shop}:divide", "name": "share", "description": "Shares."},
    )
    assert problems(server, document) == []
    run = server.run(document)
    assert notes(project, shop) == []
    run = server.answer(run["approvals"][0])
    assert told(model) == [
        '{"order": 7, "due": null}',
        "Rain in Oslo",
        f"Error: ZeroDivisionError: division by zero ({shop}.py, line 26)",
    ]
    offered = [tool["function"] for tool in model.requests["model"][0]["json"]["tools"]]
    assert [tool["description"] for tool in offered] == ["Pay an order back.", "Today's weather.", "Shares."]
    order = offered[0]["parameters"]["properties"]["order"]
    assert order == {"type": "integer", "description": "The order's number."}
    Saved(server, run).assert_passes()
    assert notes(project, shop) == ["7"]


def test_listing_runs_no_code_and_shows_a_broken_file(server, project, shop):
    script = project.module(f"import {shop}\n{shop}.note('ran')\ndef work(): ...\ndef _own(): ...")
    broken = project.module("def fine(): ...\ndef broken(:")
    project.write("tests/test_it.py", "def test_it(): ...")
    project.write("src/deep/maker.py", "@tools.tool('x')\ndef made(a): ...\nother = Tool(description='Hi')")
    listed = server.ok("GET", "/api/project/functions")
    kinds = {each["reference"]: each["kind"] for each in listed["items"]}
    assert {
        f"{script}:work": "function",
        "deep.maker:made": "tool",
        "deep.maker:other": "tool",
    }.items() <= kinds.items()
    assert not {f"{script}:_own", "tests.test_it:test_it"} & kinds.keys()
    assert (f"{broken}.py", 2) in [(each["file"], each["line"]) for each in listed["problems"]]
    assert notes(project, shop) == []


def test_faults_are_shown_before_the_run(server, project, shop):
    assert problems(server, calling(f"{shop}:refund", ordre="1")) == [
        ("bad-argument", "ordre", "`refund` has no parameter `ordre`. Did you mean `order`?"),
        ("bad-argument", "order", "`refund` needs a value for `order`."),
    ]
    lacking = project.module("x = 1\nimport no_such_library")
    for function, words in [
        (f"{shop}:refunds", f"{shop}.py defines no `refunds`"),
        (f"{lacking}:x", f"No module named 'no_such_library' ({lacking}.py, line 2)"),
        (f"{project.module('x = [1]')}:x", "not a function"),
        (f"{shop}:Path", "from outside the project"),
        ("os:system", "no module `os`"),
        (f"{shop}.refund", "`module:name`"),
    ]:
        [(_, setting, message)] = problems(server, calling(function))
        assert (setting, words in message) == ("function", True), message
    saved = server.create({**calling(f"{shop}:refunds"), "input": [], "output": []})
    [warning] = server.ok("POST", f"/api/workflows/{saved['id']}/versions", {})["warnings"]
    assert "defines no `refunds`" in warning


def test_only_builders_see_the_source_and_only_of_the_project(server, project, shop):
    source = server.ok("GET", f"/api/project/source?reference={shop}:odd")
    assert source == {"file": f"{shop}.py", "line": 28, "text": 'def odd():\n    return {"tags": {1}}'}
    made = project.module("x = 1\ngraph = dict(\n    a=1,\n)")
    assert (
        server.ok("GET", f"/api/project/source?reference={made}:graph")["text"]
        == "graph = dict(\n    a=1,\n)"
    )
    hidden = project.module("def wrap(f):\n    return lambda: f()\n@wrap\ndef work(): ...")
    assert (
        server.ok("GET", f"/api/project/source?reference={hidden}:work")["text"] == "@wrap\ndef work(): ..."
    )
    for reference in (f"{shop}:Path", "os:walk", "../x:y"):
        assert server.refusal("GET", f"/api/project/source?reference={reference}")[0] == 404
    assert Colleague(server, "approver").refusal("GET", f"/api/project/source?reference={shop}:odd")[0] == 403


def test_a_kill_or_ctrl_c_fails_no_run_and_repeats_no_finished_call(tmp_path):
    project = ProjectFolder(tmp_path / "project")
    shop = project.module(SHOP)
    pay = {"python": {"function": f"{shop}:refund", "inputs": {"order": "0"}}}
    wait = {"python": {"function": f"{shop}:wait", "inputs": {"until": repr(str(tmp_path / "go"))}}}
    with Server(tmp_path / "server", environment={"GRAPHWRIGHT_PROJECT": str(project.path)}) as server:
        run = server.run(workflow("START -> pay -> wait -> END", nodes={"pay": pay, "wait": wait}), wait=0)
        for count, stop in enumerate([signal.SIGKILL, signal.SIGINT], 2):
            eventually(lambda count=count: len(notes(project, shop)) == count)
            os.killpg(server.process.pid, stop)
            server.process.wait()
            server.start()
        (tmp_path / "go").touch()
        assert server.ended(run)["status"] == "succeeded"
    assert notes(project, shop).count("0") == 1


def test_the_commands_take_a_project(project, shop, tmp_path):
    def command(name, document, *flags):
        (tmp_path / "w.json").write_text(json.dumps(document))
        line = [COMMAND, name, tmp_path / "w.json", *flags]
        environment = clean_environment(GRAPHWRIGHT_DATA_DIR=str(tmp_path))
        return subprocess.run(line, capture_output=True, text=True, env=environment)

    done = command("run", calling(f"{shop}:refund", order="7"), "--project", project.path)
    assert (json.loads(done.stdout)["result"]["order"], "refunding 7" in done.stderr) == (7, True)
    done = command("check", calling(f"{shop}:refund"), "--project", project.path)
    assert (done.returncode, "needs a value for `order`" in done.stdout) == (1, True)
    done = command("check", calling(f"{shop}:refund"))
    assert (done.returncode, "warning no-project" in done.stdout) == (0, True)


def test_a_worker_uses_its_own_copy(tmp_path, database_url):
    copies = {name: ProjectFolder(tmp_path / name) for name in ("server", "worker")}
    for name, copy in copies.items():
        copy.write("where.py", f"def place(): return {name!r}")
    with Cluster(tmp_path / "cluster", database_url) as cluster:
        server = cluster.server(GRAPHWRIGHT_PROJECT=str(copies["server"].path))
        cluster.worker(GRAPHWRIGHT_PROJECT=str(copies["worker"].path))
        assert server.run(calling("where:place"))["output"] == {"result": "worker"}


def test_a_timeout_says_that_the_time_went_on_importing(server, project, shop):
    heavy = project.module("import time\ntime.sleep(600)")
    server.run(calling(f"{shop}:double", n="1"))  # So that a child is ready.
    error = server.run(calling(f"{heavy}:quick", policies={"timeout": 1}))["error"]
    assert error["message"].endswith(f"of 1 s. The time ran out while it was importing `{heavy}`.")
