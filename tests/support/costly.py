"""Small workflows that could cost a server much."""

import json

from tests.support.documents import workflow

_LIST = {"type": "array", "items": {"$ref": "#"}}
RECURSIVE_SCHEMA = {"anyOf": [{"type": "integer"}, _LIST, {**_LIST, "minItems": 1}]}
ADDS = {"type": "list", "reducer": "add"}


def sets(**values):
    return {"set": {"values": values}}


def alone(node, **state):
    return workflow("START -> n", nodes={"n": node}, state=state)


def each(count, node=None, **config):
    """A map over `count` numbers. Its graph is one node, and has the item as `v`."""
    graph = {"state": {"v": "any"}, "nodes": {"inner": node or sets(v="v")}, "edges": ["START -> inner"]}
    return {"map": {"over": f"list(range({count}))", "inputs": {"v": "item"}, "graph": graph, **config}}


def nested_lists(depth, leaf):
    return json.loads("[" * depth + json.dumps(leaf) + "]" * depth)


def multiplying(levels, uses, call=lambda id: {"subgraph": {"workflow": id}}):
    """Each level uses the next one `uses` times."""
    files = {f"w{levels}": workflow("START -> a", empty=["a"], state={"said": "string"})}
    for level in range(levels):
        nodes = {f"n{n}": call(f"w{level + 1}") for n in range(uses)}
        files[f"w{level}"] = workflow(
            *(f"START -> {id}" for id in nodes), nodes=nodes, state={"said": "string"}
        )
    return {**files.pop("w0"), "workflows": files, "input": [], "output": []}


def fan_out(count):
    ids = [f"b{n}" for n in range(count)]
    return workflow(
        *(f"START -> {id} -> j" for id in ids), marks=ids, nodes={"j": {"join": {"require": "all"}}}
    )


def joins_side_by_side(count):
    chains = (f"START -> b{n} -> j{n}" for n in range(count))
    return workflow(*chains, empty=[f"b{n}" for n in range(count)], nodes=_joins(count))


def joins_in_a_row(count):
    chains = (f"j{n} -> {side}{n} -> j{n + 1}" for n in range(count) for side in "ab")
    branches = [f"{side}{n}" for n in range(count) for side in "ab"]
    return workflow("START -> j0", *chains, empty=branches, nodes=_joins(count + 1))


def joins_that_wait_for_each_other(count):
    chains = [*(f"START -> j{n}" for n in range(count)), *(f"j{n} -> j{n + 1}" for n in range(count - 1))]
    return workflow(*chains, nodes=_joins(count))


def _joins(count):
    return {f"j{n}": {"join": {}} for n in range(count)}


def growing(passes, node=None):
    """A loop that adds 330 characters to the list `l` at each pass."""
    again = {"router": {"cases": [{"port": "again", "when": f"len(l) < {passes}"}]}}
    nodes = {"grow": node or sets(l="l + [f'{len(l):03}' * 110]"), "more": again}
    return {"nodes": nodes, "edges": ["START -> grow -> more.again -> grow"], "max_steps": 5000}


def passing_on(value):
    """Makes a value, and takes it through an expression, a code node and a reducer."""
    code = {"source": "def run(state):\n    return {'x': state['x']}", "writes": ["x"]}
    nodes = {
        "make": sets(x=value),
        "copy": sets(x="x"),
        "code": {"code": code},
        "size": sets(size="len(x)", x="None"),
    }
    state = {"x": {"type": "any", "reducer": {"expression": "new"}}, "size": "integer"}
    return workflow("START -> make -> copy -> code -> size", nodes=nodes, state=state, output=["size"])
