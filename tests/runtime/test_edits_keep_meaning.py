"""An edit that reports no change gives the same output. GRAPHWRIGHT_TEST_SEEDS widens the search."""

import os
import random
from collections import Counter

import pytest

from graphwright.errors import BadInput
from graphwright.language.checks import check
from tests.support.documents import workflow
from tests.support.edits import edited, graphs_of, watched_tangle
from tests.support.parts import run_unchecked
from tests.support.sound_graphs import sound_graph

SEEDS = int(os.environ.get("GRAPHWRIGHT_TEST_SEEDS", "40"))
TRIES = 6


def pick_group(chance, document):
    """Mostly nodes that edges connect, as a person would select them."""
    path, graph = chance.choice(list(graphs_of(document)))
    ids = [node["id"] for node in graph["nodes"]]
    part = {chance.choice(ids)}
    for _ in range(chance.randint(0, 5)):
        after = [e["target"] for e in graph["edges"] if e["source"] in part and e["target"] in ids]
        part.add(chance.choice(after if after and chance.random() < 0.8 else ids))
    return {"kind": "group", "graph": path, "nodes": sorted(part)}


def pick_node(chance, document, *types):
    found = [
        (path, graph, node)
        for path, graph in graphs_of(document)
        for node in graph["nodes"]
        if not types or node["type"] in types
    ]
    if not found:
        raise BadInput("bad-input", "There is no such node.")
    return chance.choice(found)


def pick_ungroup(chance, document):
    path, _, node = pick_node(chance, document, "subgraph")
    return {"kind": "ungroup", "graph": path, "node": node["id"]}


def pick_own_fields(chance, document):
    path, _, node = pick_node(chance, document, "subgraph")
    own = "state" not in node["config"]["graph"]
    return {"kind": "own_fields", "graph": path, "node": node["id"], "own": own}


def pick_rename_node(chance, document):
    path, _, node = pick_node(chance, document)
    return {"kind": "rename_node", "graph": path, "old": node["id"], "new": chance.choice(["a", "n3x", "zz"])}


def pick_rename_port(chance, document):
    path, _, node = pick_node(chance, document, "router")
    ports = [case["port"] for case in node["config"]["cases"]]
    setting = ["config", "cases", chance.randrange(len(ports)), "port"]
    new = chance.choice([*ports, "out", "error", "fresh"])
    return {"kind": "rename_port", "graph": path, "node": node["id"], "setting": setting, "new": new}


def pick_rename_field(chance, document):
    path, graph = chance.choice([found for found in graphs_of(document) if "state" in found[1]])
    old = chance.choice(sorted(graph["state"].keys() - {"flags"}))
    return {"kind": "rename_field", "graph": path, "old": old, "new": f"{old}_renamed"}


def pick_bridge(chance, document):
    """Of a node that writes nothing."""
    path, _, node = pick_node(chance, document, "set", "join", "router")
    if "then" in node or any(
        part.get("values") for part in [node["config"], *node["config"].get("cases", ())]
    ):
        raise BadInput("bad-input", "Its writes are meant to go.")
    return {"kind": "delete", "graph": path, "nodes": [node["id"]], "reconnect": True}


def pick_switch(_, document):
    return {"kind": "set_branches", "mode": {"lockstep": "independent"}.get(document["branches"], "lockstep")}


def outcome(parts, document, input):
    run = run_unchecked(parts, document, input)
    if run.error:
        return run.error.code
    return {name.replace("_renamed", ""): value for name, value in run.output.items()}


def is_quiet(result, document):
    """The sound graphs' limit of 5,000 steps is out of reach, so a change to it is none."""
    return all(change.code == "step-limit" and document["max_steps"] >= 5000 for change in result.changes)


@pytest.mark.parametrize(
    "picks",
    [
        [pick_group],
        [pick_group, pick_ungroup],
        [pick_ungroup],
        [pick_group, pick_own_fields, pick_own_fields],
        [pick_rename_node, pick_rename_field],
        [pick_rename_port],
        [pick_bridge],
        [pick_switch],
    ],
    ids=lambda picks: "-".join(pick.__name__.removeprefix("pick_") for pick in picks),
)
def test_edits_that_report_nothing_keep_the_output(parts, picks):
    compared = 0
    for seed in range(SEEDS * 5):
        # Few graphs suit some edits, so those get more seeds.
        if seed >= SEEDS and compared >= SEEDS / 4:
            break
        chance, before = random.Random(seed), None
        document, input = (watched_tangle(seed), {}) if seed % 4 else sound_graph(seed, depth=3)[:2]
        latest = document = {**document, "branches": "independent" if seed % 5 < 2 else "lockstep"}
        for pick in picks:
            for _ in range(TRIES):
                try:
                    result = edited(latest, **(edit := pick(chance, latest)))
                except BadInput:
                    continue
                if is_quiet(result, document):
                    break
            else:
                break
            latest, before = result.document, before or outcome(parts, document, input)
            after = outcome(parts, latest, input)
            # A failing run may fail at another node first, and a subgraph counts its steps apart.
            if before != "step-limit":
                assert after == before or (isinstance(before, str) and isinstance(after, str)), (seed, edit)
                compared += pick is picks[-1] and not isinstance(before, str)
    assert compared >= SEEDS / 4


def test_a_pasted_workflow_does_what_it_did(parts):
    for seed in range(SEEDS // 4):
        document, input, _ = sound_graph(seed, depth=3)
        result = edited(workflow("START -> END"), "paste", document=document)
        assert result.changes == [], seed
        assert outcome(parts, result.document, input) == outcome(parts, document, input), seed


def test_a_type_change_that_reports_nothing_keeps_the_output(parts):
    quiet = 0
    for seed in range(SEEDS):
        chance, document = random.Random(seed), watched_tangle(seed)
        if not (used := [name for node in check(document).plan.listed for name in node.writes]):
            continue
        name = chance.choice(used)
        document["state"][name] |= {"default": 0} if seed % 2 and name in ("x", "sum") else {}
        kinds = ["integer", "number", "string", "boolean", "list", "object", "messages", "any"]
        for kind in sorted({"any", "number", chance.choice(kinds)} - {document["state"][name]["type"]}):
            if not (result := edited(document, "change_type", name=name, type=kind)).changes:
                assert outcome(parts, result.document, {}) == outcome(parts, document, {}), (seed, kind)
                quiet += 1
    assert quiet >= SEEDS / 8


READS = [
    "state['amount']",
    "state.get('amount', 0)",
    "(state['amount'] if 'amount' in state else 0)",
    "helper(state)",
    "helper(values=dict(state))",
    "alias.pop('amount', 0)",
    "int('{amount}'.format(**state))",
    "int('{amount:>4}'.format(**alias))",
    'int(f"""\n{state["amount"]}""")',
    "{**state}['amount']",
    "{'amount': 3}['amount']",
    "state.get('amo' + 'unt', 0)",
    "sum(value for key, value in state.items() if key == 'amount')",
    "(lambda s: s.get('amount', 0))(state)",
    "sum(state.get(key, 0) for key in ['amount'])",
]
RETURNS = [
    "return {'out': value, 'amount': 1}",
    "return dict(out=value)",
    "return dict(out=value), 'out'",
    "result = {}\n    result['out'] = value\n    return result",
    "result = {'amount': 2}\n    result.update(out=value)\n    return result",
    "return wrap(value) | {'amount': 5}",
    "return wrap(value) if value else None",
    "return {key: value for key in ['out']}",
    "return dict(zip(['out'], [value]))",
]


def test_a_rename_in_code_that_reports_nothing_keeps_the_output(parts):
    seen = Counter()
    for seed in range(SEEDS):
        chance = random.Random(seed)
        source = (
            "def helper(values):\n    return values.get('amount', 0)\n"
            "def wrap(out):\n    return {'out': out}\n"
            "def run(state):\n    alias = state.copy()\n"
            f"    value = {READS[seed % len(READS)]}\n    {chance.choice(RETURNS)}\n"
        )
        state = {"amount": {"type": "integer", "default": 20}, "out": "integer"}
        nodes = {"calc": {"code": {"source": source, "writes": ["out", "amount"]}}}
        document, old = (
            workflow("START -> calc", state=state, nodes=nodes),
            chance.choice(["amount"] * 3 + ["out"]),
        )
        result = edited(document, "rename_field", old=old, new=f"{old}_renamed")
        seen[bool(result.changes)] += 1
        if not result.changes:
            before = outcome(parts, document, {})
            assert isinstance(before, dict), source
            assert outcome(parts, result.document, {}) == before, source
    assert seen[False] > seen[True] > 0


WRITES = {
    "integer": (100, ["v + {n}", "{n} + v", "v - {n}", "v + {n} - 1", "v + {n} if v > 0 else v", "v * {n}"]),
    "list": ([0], ["v + [{n}]", "[*v, {n}]", "v + [{n}] + [0]", "[{n}] + v", "sorted(v + [{n}])"]),
    "string": ("a", ["v + '{n}'", "f'{{v}}-{n}'", "v.upper() + '{n}'"]),
    "object": ({"a": 0}, ["{{**v, 'k{n}': {n}}}", "v | {{'a': {n}}}"]),
}


def test_a_reducer_fix_that_reports_nothing_does_what_the_writes_do_one_after_the_other(parts):
    quiet = 0
    for seed in range(SEEDS):
        chance = random.Random(seed)
        kind = chance.choice(list(WRITES))
        start, forms = WRITES[kind]
        values = {"first": repr(start)} | {
            id: chance.choice(forms).format(n=n) for n, id in enumerate("abc", 5)
        }
        nodes = {id: {"set": {"values": {"v": value}}} for id, value in values.items()}
        shape = {"state": {"v": {"type": kind, "default": start}}, "nodes": nodes}
        parallel = workflow("START -> first -> a -> c", "first -> b -> c", **shape)
        [conflict] = check(parallel).diagnostics
        result = edited(parallel, "fix", diagnostic=conflict.model_dump(), title=conflict.fixes[0].title)
        if not result.changes:
            in_turn = workflow("START -> first -> a -> b -> c", **shape)
            assert outcome(parts, result.document, {}) == outcome(parts, in_turn, {}), values
            quiet += 1
    assert quiet >= SEEDS / 4
