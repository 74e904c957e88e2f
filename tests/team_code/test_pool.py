import asyncio
import json
import os
import subprocess
import sys
import venv

import psutil
import pytest

from graphwright.team_code import Limits, Project
from graphwright.team_code.pool import Pool
from tests.support.project import ProjectFolder
from tests.support.server import eventually
from tests.team_code.calling import call, failure, request

WAYS_TO_FAIL = """
import ctypes, os, re, subprocess, sys, time
from pathlib import Path

def pid(): return os.getpid()
def leave(): print("last words"); os._exit(3)
def crash(): ctypes.string_at(0)
def stop(): sys.exit(2)
def read(): return input()
def shout(): os.write(1, b"raw\\n"); subprocess.run(["echo", "deep"]); print("é", end=""); return 1
def flood(): print("x" * 10**7, "the end")
def fork():
    if os.fork() == 0: time.sleep(600)
    os._exit(4)
def leak():
    kept = []
    for _ in range(100): kept.append(b"x" * 10**7); time.sleep(0.01)
    time.sleep(600)
def hang(note):
    helper = subprocess.Popen(["sleep", "600"])
    print("hanging")
    Path(note).write_text(f"{os.getpid()} {helper.pid}")
    re.match("(a+)+$", "a" * 99 + "b")
"""


@pytest.fixture
def folder(tmp_path):
    made = ProjectFolder(tmp_path / "project")
    made.write("ways.py", WAYS_TO_FAIL)
    return made


@pytest.fixture
def code(folder):
    return Project(folder.path, Limits(memory_mb=200, idle_seconds=3))


def is_gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def hanging(note):
    return eventually(lambda: note.exists() and note.read_text().split())


def test_a_child_is_used_again_and_ends_when_idle(folder):
    code = Project(folder.path, Limits(idle_seconds=1))
    pid = call(code, "ways:pid")
    assert code.run_blocking(*request("ways:pid"))["result"] == pid != os.getpid()
    eventually(lambda: is_gone(pid))


def test_each_way_to_fail_fails_only_its_own_call(code):
    for function, words, shown in [
        ("leave", "exit status 3", "last words"),
        ("crash", "signal 11", "ways.py"),
        ("fork", "exit status 4", ""),
        ("stop", "SystemExit: 2 (ways.py, line 7)", "sys.exit(2)"),
        ("read", "EOFError", "input()"),
        ("leak", "over 200 MB", ""),
    ]:
        output = {}
        error = failure(code, f"ways:{function}", output)
        assert (error.code, words in error.message) == ("code-error", True), error.message
        assert shown in "".join(output.values())
    assert call(code, "ways:pid")


def test_all_that_is_printed_belongs_to_its_call(code):
    output = {}
    assert call(code, "ways:shout", output) == 1
    assert output == {"print": "raw\ndeep\né"}
    call(code, "ways:flood", output := {})
    assert len(output["print"]) < 80_000
    assert "left out" in output["print"]
    assert output["print"].endswith("the end\n")


def test_the_time_limit_stops_a_call(code, folder):
    folder.write("slow.py", "import time\ndef sleep(): print('asleep'); time.sleep(600)")
    call(code, "ways:pid")
    assert failure(code, "slow:sleep", output := {}, seconds=1).code == "timeout"
    assert output == {"print": "asleep\n"}


def test_cancelling_kills_the_child_and_what_it_started(code, tmp_path):
    async def cancel():
        running = asyncio.create_task(code.run(*request("ways:hang", note=str(tmp_path / "note"))))
        pids = await asyncio.to_thread(hanging, tmp_path / "note")
        running.cancel()
        return pids

    pids = asyncio.run(cancel())
    eventually(lambda: all(map(is_gone, pids)))


def test_children_die_with_a_server_that_is_killed(folder, tmp_path):
    source = (
        "import pathlib; from graphwright.team_code import Project\n"
        f"Project(pathlib.Path('.')).run_blocking(*{request('ways:hang', note=str(tmp_path / 'note'))})"
    )
    with subprocess.Popen([sys.executable, "-c", source], cwd=folder.path) as server:
        pids = hanging(tmp_path / "note")
        server.kill()
    eventually(lambda: all(map(is_gone, pids)))


def test_tells_and_asks_arrive_in_order_and_a_failing_handler_kills_the_child(code, folder):
    folder.write(
        "talk.py",
        """
        import os
        from graphwright_nodes.project.tasks import TASKS

        async def task(link, size):
            link.tell("pid", os.getpid())
            link.tell("text", "x" * size)
            return link.ask("double", 21)

        def add(): TASKS["talk"] = "talk:task"
        """,
    )
    heard = []

    async def handler(kind, data):
        heard.append((kind, data))
        return data * 2 if kind == "double" else len(data) / len(data) if kind == "text" else None

    call(code, "talk:add")
    assert asyncio.run(code.run("talk", {"size": 10**7}, handler)) == 42
    assert [kind for kind, _ in heard] == ["pid", "text", "double"]
    with pytest.raises(ZeroDivisionError):
        asyncio.run(code.run("talk", {"size": 0}, handler))
    eventually(lambda: is_gone(heard[0][1]))


def test_each_save_takes_effect_at_once(code, folder):
    folder.write("main.py", "import helper\nTEXT = open('a.txt').read()\ndef get(): return [helper.N, TEXT]")
    for n, text in [(1, "a"), (2, "a"), (2, "b")]:
        os.utime(folder.write("helper.py", f"N = {n}"), (0, 0))
        folder.write("a.txt", text)
        assert call(code, "main:get") == [n, text]


def test_an_edit_of_a_module_that_is_loaded_by_its_path_takes_effect(code, folder):
    source = """
        from importlib.util import module_from_spec, spec_from_file_location
        spec = spec_from_file_location("plugin", "plugins/a.py")
        spec.loader.exec_module(plugin := module_from_spec(spec))
        def get(): return plugin.N
    """
    folder.write("main.py", source)
    for n in (1, 2):
        os.utime(folder.write("plugins/a.py", f"N = {n}"), (0, 0))
        assert call(code, "main:get") == n


def test_a_child_survives_what_ordinary_code_does(code, folder):
    source = """
        import asyncio, multiprocessing, os, sys
        loops = []
        def square(n): return n * n
        def squares(how):
            with multiprocessing.get_context(how).Pool(1) as pool:
                return pool.map(square, [2, 3])
        def own_loop(): os.chdir("/"); return asyncio.run(asyncio.sleep(0, 1))
        async def leave(): sys.exit()
        async def count(): loops.append(asyncio.get_running_loop()); return [len(loops), len(set(loops))]
    """
    folder.write("main.py", source)
    folder.write("numbers.py", "raise SystemError('imported')")
    assert call(code, "main:count") == [1, 1]
    assert call(code, "main:squares", how="fork") == call(code, "main:squares", how="spawn") == [4, 9]
    assert call(code, "main:own_loop") == 1
    assert failure(code, "main:leave").type == "SystemExit"
    assert call(code, "main:count") == [2, 1]


def test_only_what_the_folder_defines_can_be_named(code, folder, tmp_path):
    (tmp_path / "outside.py").write_text("raise SystemError('imported')")
    (folder.path / "linked.py").symlink_to(tmp_path / "outside.py")
    folder.write("env/pyvenv.cfg", "")
    folder.write("env/library.py", "def f(): return 1")
    folder.write("os.py", "def system(): return 1")
    folder.write("pack/__init__.py", "from pack.inner import own")
    folder.write("pack/inner.py", "import functools\n@functools.cache\ndef own(): return 1")
    folder.write(
        "uses.py",
        """
        import functools, os, pathlib
        from os import getcwd, environ
        from shutil import *
        alias = os.getcwd
        method = pathlib.Path.cwd
        bound = functools.partial(os.getcwd)
        """,
    )
    names = [
        "getcwd",
        "environ",
        "which",
        "alias",
        "method",
        "bound",
        "os",
        "os.getcwd",
        "__builtins__",
        "no",
    ]
    others = ["os:system", "this:s", "linked:f", "env.library:f", "..outside:f", "uses", "uses.os:getcwd"]
    for reference in [*others, *(f"uses:{name}" for name in names)]:
        assert failure(code, reference, output := {}).code == "not-in-project", reference
        assert output == {}
    folder.write("client.py", "class Client:\n    def get(self): return 1\nget = Client().get")
    assert call(code, "pack:own") == call(code, "client:get") == 1


def test_the_project_has_its_own_interpreter_paths_and_variables(folder):
    venv.create(folder.path / ".venv", symlinks=True)
    (next(folder.path.glob(".venv/lib/*/site-packages")) / "library.py").write_text("def f(): return 7")
    config = {"dependencies": [".", "./libs/extra", "requests"], "env": ".env"}
    folder.write("langgraph.json", "\ufeff" + json.dumps(config))
    folder.write(".env", '\ufeffFROM_FILE="a b"\r\n')
    folder.write("libs/extra/other.py", "")
    folder.write(
        "src/app.py",
        """
        import importlib.util, os, library, other
        def look():
            seen = [name for name in ("flask", "graphwright", "wire") if importlib.util.find_spec(name)]
            return [library.f(), seen, [os.getenv(n) for n in ("FROM_FILE", "OWN", "GRAPHWRIGHT_TOKEN")]]
        """,
    )
    given = {"OWN": "1", "GRAPHWRIGHT_TOKEN": "secret", "PYTHONPATH": os.pathsep.join(sys.path)}
    code = Project(folder.path, Limits(idle_seconds=3), given)
    assert call(code, "app:look") == [7, [], ["a b", "1", None]]
    assert failure(code, "library:f").code == "not-in-project"
    folder.write(".env", "FROM_FILE=new")
    assert call(code, "app:look")[2][0] == "new"


def test_a_python_that_does_not_start_says_why(code, folder):
    (folder.path / ".venv").mkdir()
    assert "no working Python" in failure(code, "ways:pid").message
    folder.write(".venv/bin/python", "#!/bin/sh\necho libpython is missing >&2").chmod(0o755)
    assert failure(code, "ways:pid").message == "The project's Python doesn't start. libpython is missing"


def test_one_owner_leaves_places_for_the_others():
    async def crowd():
        pool, inside = Pool(Limits(processes=8)), []

        async def hold(owner):
            async with pool.place(owner):
                inside.append(owner)
                await asyncio.Event().wait()

        tasks = [asyncio.create_task(hold(owner)) for owner in "a" * 20 + "b" * 20 + "cde"]
        await asyncio.sleep(0.01)
        first = "".join(inside)
        tasks[0].cancel()
        await asyncio.sleep(0.01)
        return first, inside[-1]

    assert asyncio.run(crowd()) == ("aaaabbcd", "e")


def test_without_a_folder_a_call_says_how_to_give_one():
    assert "--project" in failure(Project(), "a:b").message
