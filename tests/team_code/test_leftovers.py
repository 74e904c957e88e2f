"""Nothing that one call leaves in a child reaches the next."""

import pytest

from graphwright.team_code import Limits, Project, catalog
from graphwright_nodes.kit import NodeError
from tests.support.project import ProjectFolder
from tests.team_code.calling import call, failure

SOURCE = """
import asyncio, decimal, os, threading, time
from concurrent.futures import ThreadPoolExecutor

POOL, beat = ThreadPoolExecutor(1), None
def forever(): time.sleep(600)
threading.Thread(target=forever, daemon=True).start()

def pid(): return os.getpid()
async def pay(n):
    try:
        await asyncio.sleep(600 * n)
        raise ValueError("declined")
    finally:
        print("closed", n)
async def pay_all(): await asyncio.gather(pay(0), pay(1))
async def client():
    global beat
    beat = beat or asyncio.create_task(asyncio.sleep(600))
    return not beat.done()
async def callback(): asyncio.get_running_loop().call_later(600, pid)
def timer(): threading.Timer(600, pid).start()
def pooled(): POOL.submit(forever)
def variable(): os.environ["TENANT"] = "a"
def close(): asyncio.get_event_loop().close()

async def tidy():
    await asyncio.to_thread(pid)
    POOL.submit(pid).result()
    decimal.getcontext().prec = 2
    os.chdir("/")
def own_loop(): asyncio.run(asyncio.sleep(0))
def look():
    return [decimal.Decimal("1234.56") / 1, os.path.exists("m.py"), asyncio.get_event_loop().is_closed()]
def lazy():
    from prompts import TEXT
    return TEXT
"""


@pytest.fixture
def folder(tmp_path):
    made = ProjectFolder(tmp_path)
    made.write("m.py", SOURCE)
    return made


@pytest.fixture
def code(folder):
    return Project(folder.path, Limits(idle_seconds=3))


def test_the_tasks_of_a_failed_call_end_with_it(code):
    assert failure(code, "m:pay_all", output := {}).type == "ValueError"
    assert output["print"] == "closed 0\nclosed 1\n[Stopped, since the call has ended: the task pay]\n"


def test_a_client_with_a_background_task_works_in_each_call(code):
    assert [call(code, "m:client"), call(code, "m:client")] == [True, True]


def test_a_child_that_a_call_has_marked_gets_no_other(code):
    for name in ("callback", "timer", "pooled", "variable", "close"):
        before = call(code, "m:pid")
        call(code, f"m:{name}")
        assert call(code, "m:pid") != before, name


def test_a_tidy_call_keeps_the_child_and_its_settings_end_with_it(code):
    before = call(code, "m:pid")
    call(code, "m:tidy")
    call(code, "m:own_loop")
    assert call(code, "m:look") == ["1234.56", True, False]
    assert call(code, "m:pid") == before


def test_a_file_that_a_late_import_reads_is_watched(code, folder):
    folder.write("prompts.py", "TEXT = open('prompt.txt').read()")
    for text in ("a", "b"):
        folder.write("prompt.txt", text)
        assert call(code, "m:lazy") == text


def test_a_hanging_import_marks_only_its_own_module(code, folder, monkeypatch):
    folder.write("hangs.py", "import sys, time\nsys.path\ntime.sleep(600)")
    folder.write("healthy.py", "import sys\nsys.path\ndef g(): pass")
    functions = catalog.Catalog(code)
    with monkeypatch.context() as patch:
        patch.setattr(catalog, "SECONDS", 0.1)
        with pytest.raises(NodeError, match="Importing"):
            functions.describe("hangs:f")
    assert functions.describe("healthy:g").name == "g"
