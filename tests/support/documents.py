"""Workflows in the conformance cases' shorthand.

`nodes` maps an id to {TYPE: config, ...policies}. `marks` are set nodes that append their id to `log`.
`empty` are set nodes that write nothing.
An edge is a chain such as "START -> a -> check.yes -> b". A field may be given as its type alone.
"""

from itertools import pairwise


def workflow(*chains, name="Test", **short):
    short = {**short, "edges": [*chains, *short.get("edges", [])]}
    document = {"format": 1, "name": name, "state": {}, **_graph(short)}
    if _uses_marks(short):
        document["state"].setdefault("log", {"type": "list", "reducer": "add"})
    return document


def large_workflow(size, row=20):
    """A chain in rows. Every ten nodes begin with a model, and end with a router that can loop."""
    nodes, edges = {}, ["START -> n0"]
    for index in range(size):
        id, following = f"n{index}", f"n{index + 1}" if index + 1 < size else "END"
        if index % 10 == 9:
            body = {"router": {"cases": [{"port": "again", "when": "count < 0"}]}}
            edges += [f"{id}.again -> n{index - 3}", f"{id}.else -> {following}"]
        else:
            model = {"llm": {"prompt": "Say something about {{ count }}.", "output": "text"}}
            body = model if index % 10 == 0 else {"set": {"values": {"count": "count + 1"}}}
            edges.append(f"{id} -> {following}")
        nodes[id] = {**body, "position": [index % row * 288, index // row * 224]}
    state = {"count": "integer", "text": "string"}
    terminals = {"START": [-136, 8], "END": [row * 288, (size - 1) // row * 224 + 8]}
    return workflow(*edges, nodes=nodes, state=state, input=[], terminals=terminals)


def _uses_marks(value):
    return isinstance(value, dict) and (
        "marks" in value or any(_uses_marks(inner) for inner in value.values())
    )


def _graph(short):
    graph = {key: value for key, value in short.items() if key not in ("marks", "empty")}
    if "state" in graph:
        graph["state"] = {
            name: {"type": f} if isinstance(f, str) else f for name, f in graph["state"].items()
        }
    bodies = {mark: {"set": {"values": {"log": f"[{mark!r}]"}}} for mark in short.get("marks", [])}
    bodies |= short.get("nodes", {}) | {id: {"set": {"values": {}}} for id in short.get("empty", [])}
    graph["nodes"] = [_node(id, body) for id, body in bodies.items()]
    graph["edges"] = [_edge(*ends) for chain in short["edges"] for ends in pairwise(chain.split(" -> "))]
    return graph


def _node(id, body):
    kind = next(iter(body))
    config = dict(body[kind])
    if isinstance(config.get("graph"), dict):
        config["graph"] = _graph(config["graph"])
    return {"id": id, "type": kind, "config": config, **{key: body[key] for key in body if key != kind}}


def _edge(source, target):
    node, _, port = source.partition(".")
    edge = {"source": node, "target": target.split(".")[0]}
    return {**edge, "port": port} if port else edge
