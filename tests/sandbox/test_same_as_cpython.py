"""The sandbox against the interpreter that runs these tests."""

import codecs
import io
import json
import random
import sys
import zoneinfo
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

import pytest

from graphwright.export.helpers.values import as_json
from graphwright.interpreter.guest.modules import IMPORTABLE
from graphwright.sandbox.simple import NotSimple, evaluate_simple
from graphwright_nodes.core.values import as_text
from graphwright_nodes.kit import NodeError

BLOCKS = Path(__file__).with_name("snippets.txt").read_text(encoding="utf-8").split("\n## ")[1:]
SNIPPETS = dict(block.split("\n", 1) for block in BLOCKS)


@pytest.mark.parametrize("name", SNIPPETS)
def test_everyday_code(call, name):
    if name in ("formatting dates", "the name of Greenwich time") and sys.platform != "linux":
        pytest.skip("The sandbox formats dates as Linux does.")
    exec(SNIPPETS[name], scope := {})
    given = call(f"{SNIPPETS[name]}\ndef run(state):\n    return r")
    assert list(map(json.dumps, given)) == list(map(json.dumps, scope["r"]))


def test_every_listed_module_can_be_imported(run_lines):
    version = run_lines(*(f"import {name}" for name in IMPORTABLE), "return sys.version_info[:2]")
    docs = (Path(__file__).parents[2] / "docs/format.md").read_text()
    assert "CPython {}.{}".format(*version) in docs
    assert {name.split(".")[0] for name in IMPORTABLE if f"`{name.split('.')[0]}" not in docs} == set()


def test_every_time_zone(run_lines):
    def offset(name):
        with files("tzdata.zoneinfo").joinpath(name).open("rb") as file:
            return datetime(2031, 7, 1, tzinfo=UTC).astimezone(zoneinfo.ZoneInfo.from_file(file)).isoformat()

    assert run_lines(
        "from zoneinfo import ZoneInfo, available_timezones",
        "day = datetime.datetime(2031, 7, 1, tzinfo=datetime.UTC)",
        "return {name: day.astimezone(ZoneInfo(name)).isoformat() for name in available_timezones()}",
    ) == {name: offset(name) for name in files("tzdata").joinpath("zones").read_text().split()}


@pytest.mark.parametrize("source", ["{3}", "range(2)", "b'a'", "[1j, {'a': (None,)}]", "iter('é')", "1e16"])
def test_a_slots_text_is_that_of_an_export(parts, source):
    assert parts.loop.run(parts.sandbox.render(f"{{{{ {source} }}}}", {}, None)) == as_text(eval(source))


@pytest.mark.parametrize(
    "source", ["io.StringIO()", "{'a': [io.BytesIO(b'x')]}", "codecs.getreader('utf-8')(io.BytesIO())"]
)
def test_a_file_is_not_json_here_or_in_an_export(run_lines, source):
    with pytest.raises(NodeError, match="Values are JSON") as here:
        run_lines("import codecs, io", f"return {source}")
    with pytest.raises(NodeError, match="Values are JSON") as exported:
        as_json(eval(source, {"io": io, "codecs": codecs}))
    assert here.value.code == exported.value.code == "bad-write"


def test_a_path_comes_back_from_its_address(run_lines):
    assert run_lines("from pathlib import Path", "return str(Path.from_uri('file:///a%20b'))") == "/a b"


NAMES = {
    "n": 7,
    "big": 2**63 - 1,
    "x": -2.675,
    "no": None,
    "yes": True,
    "text": " Ab\x1c",
    "word": "Straße\u0085",
    "row": [3, 0.5, "a", [1]],
    "numbers": [3, 1, 2],
    "table": {"a": 1, "b": {"a": []}},
    "min": 4,
}
ATOMS = [
    *NAMES,
    "0",
    "1",
    "-1",
    "2",
    "0.1",
    "1e308",
    "'a'",
    "''",
    "'%s'",
    "None",
    "False",
    "[]",
    "{}",
    "b'a'",
]
FORMS = [
    *(
        f"(A {sign} B)"
        for sign in ("+", "-", "*", "/", "//", "%", "==", "!=", "<", ">=", "in", "not in", "and", "or")
    ),
    *(f"{name}(A)" for name in ("len", "str", "abs", "bool", "max", "min")),
    *(f"(A).{name}()" for name in ("lower", "upper", "strip")),
    *(
        "(A is None)",
        "(A is not True)",
        "(not A)",
        "(-A)",
        "(A if B else C)",
        "(A < B <= C)",
        "(A or B and C)",
    ),
    *("(A)[B]", "row[A]", "table[A]", "[A, B]", "{'k': A, 'k': B}", "{A: B}", "{**A}", "[*A]", "max(A, B)"),
    *("round(A, 2)", "round(A, 0)", "table.get(A, B)", "(A).get(B)", "(A).startswith(B)", "text.endswith(A)"),
    *('f"{n}|{x}|{no}"', 'f"{row}"', 'f"{text!r}"', 'f"{x:.1f}"', 'f"{word=}"'),
]


def random_expression(dice, depth):
    if depth == 0 or dice.random() < 0.2:
        return dice.choice(ATOMS)
    parts = {ord(letter): random_expression(dice, depth - 1) for letter in "ABC"}
    return dice.choice(FORMS).translate(parts)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_the_fast_path_gives_what_the_sandbox_gives(call):
    dice, fast = random.Random(17), {}
    for source in {random_expression(dice, dice.randint(1, 3)): None for _ in range(12_000)}:
        try:
            fast[source] = json.dumps(evaluate_simple(source, NAMES, as_truth=False))
        except NotSimple:
            continue
    assert len(fast) > 1000
    source = "def run(state):\n    return {s: json.dumps(eval(s, state['names'])) for s in state['sources']}"
    assert call(source, {"names": NAMES, "sources": [*fast]}) == fast


@pytest.mark.parametrize(
    "source",
    [
        "'a' * 10000000000",
        "9 ** 9 ** 9",
        "round(5, -999999999)",
        "'%999999999d' % 1",
        "long + long",
        "'b' in long",
        "rows == rows",
        "max(rows)",
        "[rows]",
        "{long: 1}",
        "n" + " * n" * 40,
        "1e308 * 10",
        "'\\ud800'",
    ],
)
def test_the_fast_path_leaves_costly_and_doubtful_work_to_the_sandbox(source):
    with pytest.raises(NotSimple):
        evaluate_simple(source, {"long": "a" * 10**6, "rows": [0] * 10**5, "n": 2**62}, as_truth=False)


def test_the_fast_path_gives_a_copy():
    assert evaluate_simple("table", NAMES, as_truth=False)["b"] is not NAMES["table"]["b"]
