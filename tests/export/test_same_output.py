"""Exported Python, held against the server."""

import os

import pytest

from tests.support.documents import workflow
from tests.support.exports import python_of
from tests.support.sound_graphs import sound_graph, tangle

SEEDS = int(os.environ.get("GRAPHWRIGHT_TEST_SEEDS", "20"))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_sound_graph(agreed, seed):
    agreed(*sound_graph(seed)[:2])


def test_any_wiring_ends_as_it_does_on_the_server(same_ending):
    endings = set()
    for seed in range(SEEDS * 2):
        document = tangle(seed, loops=True)
        if seed % 2:
            document["state"]["x"]["reducer"] = {"expression": "old * 3 + new"}
        print("seed", seed)
        endings.add(same_ending(document))
    assert endings >= {None, "write-conflict", "step-limit"}


def setting(fields, *steps, **more):
    nodes = {f"s{n}": {"set": step if "values" in step else {"values": step}} for n, step in enumerate(steps)}
    return workflow(" -> ".join(["START", *nodes]), state=fields, nodes=nodes, **more)


@pytest.mark.parametrize(
    ("field", "writes", "inputs"),
    [
        ({"type": "number", "reducer": "add"}, ["2", "3"], [1.5]),
        ({"type": "integer", "reducer": "min", "default": 9}, ["7", "8"], [3]),
        ({"type": "string", "reducer": "min"}, ["'b'", "'c'"], ["a"]),
        ({"type": "integer", "reducer": "add", "nullable": True}, ["None", "2"], [None, 4]),
        (
            {"type": "list", "reducer": "add", "default": [0], "keep_last": 3},
            ["(1,)", "[2]"],
            [[], [5, 6, 7, 8]],
        ),
        ({"type": "list", "keep_last": 2, "nullable": True}, ["None", "range(5)"], [None, [1, 2, 3]]),
        ({"type": "list", "reducer": {"expression": "[len(old), *new]"}}, ["[1]", "[2]"], [[7, 8]]),
        ({"type": "any", "reducer": {"expression": "new"}}, ["1", "{'__overwrite__': 2}"], [3]),
        (
            {"type": "object", "reducer": "merge"},
            ["{1: 2}", "{'type': '__overwrite__', 'value': 1}"],
            [{"a": 1}],
        ),
        ({"type": "messages", "default": "hi", "keep_last": 3}, ["'a'", "{**x[-1], 'content': 'b'}"], ["yo"]),
        ({"type": "messages", "reducer": "replace"}, ["'a'", "x + ['b']"], ["yo"]),
    ],
)
def test_fields(agreed, field, writes, inputs):
    fields = {"x": field, "seen": {"type": "list", "reducer": "add"}}
    show = "[len(x)]" if field["type"] == "messages" else "[x]"
    steps = [{"x": write, "seen": show} for write in writes]
    for given in [{}, *({"x": value} for value in inputs)]:
        agreed(setting(fields, *steps), given)
    agreed(setting(fields, {"values": steps[0], "overwrite": ["x"]}, steps[1]))


def test_expressions_neither_change_the_state_nor_lose_their_meaning(agreed):
    sources = [
        "[items.pop(), items]",
        "[state for state in items if state in items]",
        "[(n := len(items)), n]",
        "sorted(facts.items()) == [('a', 1)]",
        "sorted(facts.items())",
        "facts.keys()",
        "(lambda items: items + 1)(2)",
        "f'''{f\"{len(items)!r:>3}\"} {facts['a']}'''",
        "items  # a comment\n + [3]",
        "[sorted(_run), _run.id == _run['id']]",
        "print('aside') or math.floor(2.5)",
    ]
    fields = {"items": "list", "facts": "object", **{f"r{n}": "any" for n in range(len(sources))}}
    values = {f"r{n}": source for n, source in enumerate(sources)}
    agreed(
        setting(fields, values, {"items": "[r4 == [['a', 1]], r5 + items]"}),
        {"items": [1, 2], "facts": {"a": 1}},
    )


def test_code_keeps_its_own_names_and_cannot_change_the_state(agreed):
    source = '''from datetime import datetime
Command = calls = 0
NOTE = """a
  b"""
def as_json(value):
\tglobal calls
\tcalls += 1
\treturn value
def run(state, by):
\tprint("aside")
\tstate["items"].append(as_json(by))
\treturn {"found": (NOTE, calls, datetime(2020, 1, 2).day, len(state))}
'''
    for text in (source, source.replace("\tglobal calls\n\tcalls += 1\n", "")):
        node = {"code": {"source": text, "params": {"by": 2}, "writes": ["found"]}}
        document = workflow("START -> c", state={"items": "list", "found": "list"}, nodes={"c": node})
        assert agreed(document, {"items": [1]})["items"] == [1]


@pytest.mark.parametrize(
    "head",
    [
        "from decimal import Decimal",
        "from decimal import *",
        "from __future__ import annotations\nfrom decimal import Decimal",
        "import decimal\nDecimal = eval('decimal.Decimal')\nif __name__ == '__main__':\n    1 / 0",
    ],
)
def test_code_may_use_the_standard_library(agreed, head):
    source = f"""{head}
import dataclasses, enum, zoneinfo
class Size(enum.StrEnum):
    BIG = "big"
@dataclasses.dataclass
class Line:
    price: Decimal
    size: "Size" = Size.BIG
def run(state):
    line, zone = Line(Decimal("0.10") * 3), zoneinfo.ZoneInfo("Asia/Tokyo")
    day = datetime.datetime(2030, 1, 2, tzinfo=zone).strftime("%-d %b %z")
    return {{"found": [str(line.price), line.size, day, re.sub(r"(\\d)", r"\\1px", "w 1"), bool(_run.id)]}}
"""
    nodes = {"c": {"code": {"source": source, "writes": ["found"]}}}
    found = agreed(workflow("START -> c", state={"found": "list"}, nodes=nodes))["found"]
    assert found == ["0.30", "big", "2 Jan +0900", "w 1px", True]


def test_code_that_exits_fails_its_node(same_ending):
    nodes = {"c": {"code": {"source": "import sys\ndef run(state):\n    sys.exit(1)"}}}
    assert same_ending(workflow("START -> c", nodes=nodes)) == "code-error"


def test_a_handled_failure_has_its_code_and_its_whole_path(agreed):
    inner = {
        "state": {
            "n": "integer",
            "problem": "object",
            "word": {"type": "string", "schema": {"maxLength": 1}},
        },
        "nodes": {
            "put": {
                "set": {"values": {"n": "[1 // n, True, 1][n]", "word": "'a' * n"}},
                "error_to": "problem",
            },
            "boom": {"code": {"source": "def run(state):\n    return {}['k']"}},
        },
        "edges": ["START -> put -> boom", "put.error -> END"],
    }
    each = {"over": "[0, 1, 2, -1, 'x']", "inputs": {"n": "item"}, "collect": {"found": "problem"}}
    each |= {"graph": inner, "on_item_error": "skip", "errors_to": "skipped"}
    brief = "[[e['code'], e['type'], e['node']] for e in found + [s['error'] for s in skipped]]"
    document = workflow(
        "START -> sub -> tell",
        state={"found": "list", "skipped": "list", "told": "list"},
        output=["told"],
        nodes={
            "sub": {"subgraph": {"graph": {"nodes": {"each": {"map": each}}, "edges": ["START -> each"]}}},
            "tell": {"set": {"values": {"told": brief}}},
        },
    )
    assert agreed(document)["told"][0] == ["expression-error", "ZeroDivisionError", "sub/each[0]/put"]


def test_one_node_may_write_a_field_twice(agreed):
    cases = [
        {"port": port, "when": "True", "values": {"x": str(n), "sum": "1"}} for n, port in enumerate("ab")
    ]
    steps = setting(
        {}, {"sum": "5", "x": "7"}, {"values": {"sum": "2"}, "overwrite": ["sum"]}, {"sum": "1", "x": "8"}
    )
    document = workflow(
        "START -> pick.a -> sub",
        state={"x": "integer", "sum": {"type": "integer", "reducer": "add"}},
        nodes={"pick": {"router": {"mode": "all", "cases": cases}}, "sub": {"subgraph": {}}},
    )
    document["nodes"][1]["config"]["graph"] = {"nodes": steps["nodes"], "edges": steps["edges"]}
    assert agreed(document) == {"x": 8, "sum": 3}


def test_a_long_map_keeps_its_order_one_item_at_a_time_too(agreed):
    nodes = {"try_": {"set": {"values": {"n": "n // (n % 2)"}}}, "mend": {"set": {"values": {"n": "-n"}}}}
    graph = {"state": {"n": "integer"}, "nodes": nodes, "edges": ["START -> try_.error -> mend"]}
    for concurrency in (1, 8):
        each = {
            "over": "range(12)",
            "inputs": {"n": "index"},
            "collect": {"all": "n"},
            "concurrency": concurrency,
        }
        agreed(
            workflow(
                "START -> each", state={"all": "list"}, nodes={"each": {"map": {**each, "graph": graph}}}
            )
        )


def test_a_cached_node_runs_once_for_what_it_reads(service):
    service.script["/dear"] = [{"json": 1}, {"json": 2}, {"json": 3}]
    call = {"http": {"url": f"{service.url}/dear/{{{{ x }}}}", "output": "y"}, "cache": {"ttl": 600}}
    document = workflow("START -> call", state={"x": "integer", "y": "integer"}, nodes={"call": call})
    exec(python_of(document), scope := {"__name__": "cached"})
    assert [scope["run"](given)["y"] for given in ({"x": 5}, {"x": 5, "y": 9}, {"x": 6})] == [1, 1, 2]


def test_a_state_that_holds_nothing(agreed):
    empty = {"state": {"y": "integer"}, "edges": ["START -> END"]}
    nodes = {
        "s": {"subgraph": {"graph": empty, "outputs": {"x": "y"}}},
        "m": {"map": {"over": "[1]", "graph": empty}},
    }
    agreed(workflow("START -> END", state={"x": "integer"}))
    agreed(workflow("START -> s -> m", state={"x": "integer"}, nodes=nodes))


def test_a_retry_condition_sees_the_error_and_the_state(exported, service):
    retry = {"initial_interval": 0, "jitter": False, "when": "error['status'] == wanted"}
    node = {"http": {"url": f"{service.url}/locked"}, "retry": retry}
    document = workflow("START -> call.error -> END", state={"wanted": "integer"}, nodes={"call": node})
    for wanted, calls in [(500, 1), (404, 1 + 3)]:
        exported(document, {"wanted": wanted})
        assert len(service.requests["/locked"]) == calls


@pytest.mark.parametrize("seed", range(SEEDS, SEEDS + SEEDS // 5))
def test_a_sound_graph_whose_failures_would_be_handled(agreed, seed):
    saved, given, _ = sound_graph(seed)
    node = {
        "subgraph": {"workflow": "w", "inputs": {"flags": repr(given["flags"])}, "outputs": {"log": "log"}}
    }
    document = workflow(
        "START -> sub.error -> failed", marks=["failed"], nodes={"sub": {**node, "timeout": 200}}
    )
    assert "failed" not in agreed({**document, "workflows": {"w": saved}})["log"]
