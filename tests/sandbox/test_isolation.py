"""What one piece of users' Python can do to the next, and to the server."""

import asyncio
import os
import signal
import time

import psutil
import pytest

from graphwright.sandbox import Sandbox
from graphwright.sandbox.harmless import is_harmless_code, is_harmless_expression
from graphwright.sandbox.moment import draw_moment, needs_moment
from graphwright.sandbox.workers import Workers
from graphwright_nodes.kit import NodeError
from tests.support.documents import workflow
from tests.support.parts import open_parts, run_unchecked
from tests.support.server import eventually

INPUTS = {"_state": {}, "_params": {}, "_run": {}}
MOMENT = {"time": 1_900_000_000.25, "seed": 7, "entropy": "ab"}
CHANCE = (
    "import os, random, secrets, uuid",
    "texts = str(uuid.uuid4()), secrets.token_hex(), os.urandom(9).hex()",
    "return random.random(), random.Random().random(), *texts",
)


def command_of(process):
    """Empty once it has ended."""
    try:
        return " ".join(process.cmdline())
    except psutil.NoSuchProcess:
        return ""


def workers(of=None):
    return {each for each in (of or psutil.Process()).children() if "interpreter.worker" in command_of(each)}


def failure_of(work, *arguments, **options):
    with pytest.raises(NodeError) as failure:
        work(*arguments, **options)
    return failure.value


def test_code_leaves_nothing_for_the_next_call(run_lines):
    look = "seen = [math.pi, decimal.getcontext().prec, hasattr(builtins, 'left'), json.dumps(1)]"
    change = "math.pi, decimal.getcontext().prec, builtins.left, json.dumps = 3, 2, 1, None"
    for _ in range(3):
        assert run_lines("import builtins, decimal", look, change, "return seen") == [
            3.141592653589793,
            28,
            False,
            "1",
        ]


@pytest.mark.parametrize(
    "source",
    [
        "setattr(math, 'pi', 3)",
        "[0 for math.pi in [3]]",
        "math.__dict__.update(pi=3)",
        "vars(math).update(pi=3)",
        "[(lambda: (setattr := 0)), setattr(math, 'pi', 3)][1]",
        "(lambda _=setattr(math, 'pi', 3): 0)()",
        "[0 for setattr in [setattr(math, 'pi', 3)]]",
        "exec('math.pi = 3')",
        "'{0.__globals__[_cache]}'.format(re.compile)",
    ],
)
def test_an_expression_leaves_nothing_for_the_next_of_its_run(parts, source):
    sandbox = parts.sandbox.portion().portion()
    assert not is_harmless_expression(source, ())
    for each in ("math.pi", source, "math.pi"):
        value = parts.loop.run(sandbox.evaluate(each, {}))
    assert value == 3.141592653589793


@pytest.mark.parametrize(
    "lines",
    [
        "import decimal",
        "from json import decoder",
        "from re import *",
        "json.dumps = None",
        "del math.pi",
        "math.pi += 1",
        "__builtins__['len'] = None",
        "globals()",
        "match re.compile:\n    case int(__globals__=found): pass",
        "class Late:\n    def __del__(self): print(1)",
        "def late():\n    try: yield\n    finally: print(1)",
    ],
)
def test_code_that_could_leave_something_gets_its_own_instance(lines):
    assert not is_harmless_code(f"{lines}\ndef run(state): pass")


def test_code_that_shares_an_instance_starts_clean(parts):
    source = """from datetime import date
calls = []
def run(state, seen=[]):
    calls.append("a".encode() * 10**6), seen.append(1), calls.append(calls)
    print(len(calls), end="")
    return len(seen), date(2030, 1, 2).isoformat()"""
    sandbox, printed = parts.sandbox.portion().portion(), []
    assert is_harmless_code(source)
    for _ in range(200):
        assert parts.loop.run(sandbox.call(source, INPUTS, 30, printed.append)) == [1, "2030-01-02"]
    assert printed == ["2"] * 200


def test_only_the_runs_of_one_workflow_share_an_instance(parts):
    one, other = parts.sandbox.portion(), parts.sandbox.portion()
    assert one.portion()._reuse_key == one.portion()._reuse_key != other.portion()._reuse_key
    assert parts.sandbox._reuse_key is one._reuse_key is None


def test_chance_differs_each_time_unless_the_moment_is_the_same(run_lines):
    assert not {*run_lines(*CHANCE)} & {*run_lines(*CHANCE)}
    assert run_lines(*CHANCE, moment=MOMENT) == run_lines(*CHANCE, moment=MOMENT)
    assert not {*run_lines(*CHANCE, moment=MOMENT)} & {*run_lines(*CHANCE, moment={**MOMENT, "seed": 8})}


@pytest.mark.parametrize(
    "lines",
    [
        "from email.message import EmailMessage; m = EmailMessage(); m.add_alternative('a'); r = str(m)",
        "import logging; r = logging.makeLogRecord({}).created",
        "from statistics import kde_random; r = kde_random([1, 2], 1)()",
        "import io, tarfile; tarfile.open(None, 'w:gz', f := io.BytesIO()).close(); r = f.getvalue().hex()",
        "r = eval('__imp' + 'ort__')('ran' + 'dom').random()",
    ],
)
def test_chance_or_the_clock_inside_a_library_is_replayed(call, lines):
    source = f"{lines}\ndef run(state):\n    return r"
    assert needs_moment(source)
    assert call(source, moment=MOMENT) == call(source, moment=MOMENT)


@pytest.mark.parametrize(
    "source", ["import csv, urllib.parse\ndef run(state): pass", "We import {{ default }}"]
)
def test_steady_python_needs_no_moment(source):
    assert not needs_moment(source)


@pytest.mark.parametrize("clock", ["perf_counter", "monotonic", "time", "time_ns"])
def test_readings_of_a_recorded_clock_rise_and_are_replayed(parts, run_lines, clock):
    moment, lines = (
        parts.loop.run(draw_moment()),
        ("import time", f"return [time.{clock}() for _ in range(50)]"),
    )
    readings = run_lines(*lines, moment=moment)
    assert readings == sorted(set(readings)) == run_lines(*lines, moment=moment)


def test_a_moment_that_the_release_stored_gives_the_same_numbers(run_lines):
    lines = "import random, time", "return random.random(), time.time(), datetime.datetime.now().isoformat()"
    given = run_lines(*lines, moment={"time": 1767225600.1234567, "seed": 2**47 + 12345})
    assert given == [0.9793682303263149, 1767225600.123457, "2026-01-01T00:00:00.123457"]


def test_code_that_waits_has_a_running_clock(run_lines):
    lines = "import time", "began = time.time()", "time.sleep(0.05)", "return began, time.time() - began"
    began, took = run_lines(*lines, moment=MOMENT)
    assert abs(began - time.time()) < 600
    assert took >= 0.049


def test_sets_have_the_same_order_in_every_build(run_lines):
    assert run_lines("return hash('a')") == -468864544


@pytest.mark.parametrize(
    "source",
    [
        "datetime.date.today()",
        "__import__('os').urandom(1)",
        "__import__('time').sleep(0)",
        "__import__('random')",
    ],
)
def test_a_reducer_has_no_clock_or_randomness(parts, source):
    assert parts.sandbox.reduce("sum([old, new])", 1, 2) == 3
    error = failure_of(parts.sandbox.reduce, f"str({source})", 1, 2)
    assert (error.code, error.type) in [("bad-write", "RuntimeError"), ("bad-write", "ModuleNotFoundError")]


def test_there_are_no_files_or_environment(run_lines):
    assert run_lines("import os", "return [*os.environ], os.path.exists('/'), os.path.exists('.')") == [
        [],
        False,
        False,
    ]
    assert failure_of(run_lines, "import os", "os.open('made', os.O_CREAT)").type == "FileNotFoundError"
    zone = "import zoneinfo", "zoneinfo.ZoneInfo('../zones')"
    assert failure_of(run_lines, *zone).type in ("ValueError", "ZoneInfoNotFoundError")


def test_the_memory_limit(run_lines):
    assert run_lines("return len(bytearray(124 * 2**20))")
    assert failure_of(run_lines, "bytearray(145 * 2**20)").type == "MemoryError"
    error = failure_of(run_lines, "math.rows = None", "while True: math.rows = [math.rows]")
    assert error.message.endswith("MemoryError: it needs more than 128 MB of memory")


@pytest.mark.parametrize(
    ("line", "code", "type"),
    [
        ("raise SystemExit(1)", "code-error", "SystemExit"),
        ("import os; os._exit(0)", "code-error", "RuntimeError"),
        ("import os; os.abort()", "code-error", "RuntimeError"),
        ("import sys; sys.stdout.close(); input()", "code-error", "EOFError"),
        ("json.loads('[' * 10**6)", "code-error", "RecursionError"),
        ("import time; time.sleep(10**6)", "code-error", "TimeoutError"),
        ("raise ValueError('\\ud800' * 10**6)", "code-error", "ValueError"),
        ("return '\\ud800'", "bad-write", "TypeError"),
        ("return json.loads('[' * 300 + ']' * 300)", "too-large", "NodeError"),
    ],
)
def test_a_bad_end_fails_that_call_alone(run_lines, line, code, type):
    error = failure_of(run_lines, line)
    assert (error.code, error.type) == (code, type)
    assert len(error.message.encode()) < 2000
    assert run_lines("return '\\ud83d\\ude00'") == "😀"


@pytest.mark.parametrize(
    "reply",
    [
        """'V{"v": NaN}'""",
        """'V{"v": 99999999999999999999999}'""",
        r"""'V{"v": "\\ud800"}'""",
        r"""'V{"v": 1}\nV{"v": 2}'""",
        """'V{"v": "' + 'a' * 11 * 2**20 + '"}'""",
        """'V{"other": 1}'""",
        """'E{"type": [], "message": 1}'""",
        "'T'",
        "''",
    ],
)
def test_a_forged_reply_fails_its_node(parts, run_lines, reply):
    source = f"import sys\ndef run(state):\n    sys.modules['guest.app'].value_reply = lambda *_: {reply}"
    nodes = {"forge": {"code": {"source": source, "writes": ["v"]}}}
    run = run_unchecked(parts, workflow("START -> forge", state={"v": "any"}, nodes=nodes))
    assert run.error.code in ("code-error", "bad-write", "too-large")
    assert "KeyError" not in run.error.message
    assert run_lines("return 1") == 1


def test_prints_are_cut_and_outlive_a_timeout(run_lines):
    printed = []
    error = failure_of(run_lines, "while True: print('é' * 999)", printed=printed.append, seconds=1)
    assert error.message == "The code failed: TimeoutError: it took longer than 1 s"
    assert printed == [("é" * 999 + "\n") * 20]


def test_a_cancel_ends_the_spinning_process(parts):
    before, sandbox, printed = workers(), Sandbox(), []
    spin = "def run(state):\n    print('began')\n    while True: pass"

    async def cancel():
        task = asyncio.create_task(sandbox.call(spin, INPUTS, 600, printed.append))
        [worker] = await asyncio.to_thread(eventually, lambda: workers() - before)
        await asyncio.to_thread(eventually, lambda: worker.cpu_times().user > 0.7)
        assert await sandbox.evaluate("sum([1, 2])", {}) == 3
        assert worker.nice() > 0
        task.cancel()
        await asyncio.wait([task])
        return worker

    worker = parts.loop.run(cancel())
    eventually(lambda: not worker.is_running())
    assert printed == ["began\n"]


def test_a_call_survives_a_signal_to_its_worker_and_prints_once(parts):
    before, sandbox, printed = workers(), Sandbox(), []
    source = "import time\ndef run(state):\n    print('once')\n    time.sleep(1)\n    return 1"

    async def interrupt():
        await sandbox.call("def run(state): pass", INPUTS, 60, print)
        task = asyncio.create_task(sandbox.call(source, INPUTS, 60, printed.append))
        await asyncio.sleep(0.2)
        [worker] = workers() - before
        worker.send_signal(signal.SIGTERM)
        return await task

    assert (parts.loop.run(interrupt()), printed) == (1, ["once\n"])


def test_a_worker_has_no_secrets_and_ends_with_its_server(fresh_server):
    nodes = {"spin": {"code": {"source": "def run(state):\n    while True: pass"}, "timeout": 600}}
    fresh_server.run(workflow("START -> spin", nodes=nodes), wait=0)
    [worker] = eventually(lambda: workers(psutil.Process(fresh_server.process.pid)))
    eventually(lambda: worker.cpu_times().user > 0.5)
    assert "GRAPHWRIGHT_TOKEN" not in worker.environ()
    assert os.getpgid(worker.pid) != os.getpgid(fresh_server.process.pid)  # Ctrl-C goes to a group.
    fresh_server.kill()
    eventually(lambda: not command_of(worker))


def test_a_workers_start_does_not_use_up_a_nodes_timeout(tmp_path, monkeypatch):
    start = Workers._start
    monkeypatch.setattr(Workers, "_start", lambda self: time.sleep(2.1) or start(self))
    nodes = {"quick": {"code": {"source": "def run(state): pass"}, "timeout": 2}}
    assert run_unchecked(open_parts(tmp_path), workflow("START -> quick", nodes=nodes)).error is None


def test_idle_workers_are_stopped_but_for_one(parts, monkeypatch):
    monkeypatch.setattr("graphwright.sandbox.workers._IDLE_SECONDS", 0.1)
    before, sandbox = workers(), Sandbox()

    async def three():
        source = "import time\ndef run(state):\n    time.sleep(0.2)"
        await asyncio.gather(*(sandbox.call(source, INPUTS, 60, print) for _ in range(3)))

    parts.loop.run(three())
    eventually(lambda: len(workers() - before) == 1)
