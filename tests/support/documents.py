"""Workflows in the conformance cases' shorthand.

`nodes` maps an id to {TYPE: config, ...policies}. `marks` are set nodes that append their id to `log`.
An edge is a chain such as "START -> a -> check.yes -> b". A field may be given as its type alone.
"""

from itertools import pairwise


def workflow(*chains, name="Test", **short):
    short = {**short, "edges": [*chains, *short.get("edges", [])]}
    document = {"format": 1, "name": name, "state": {}, **_graph(short)}
    if _uses_marks(short):
        document["state"].setdefault("log", {"type": "list", "reducer": "add"})
    return document


def _uses_marks(value):
    return isinstance(value, dict) and (
        "marks" in value or any(_uses_marks(inner) for inner in value.values())
    )


def _graph(short):
    graph = {key: value for key, value in short.items() if key != "marks"}
    if "state" in graph:
        graph["state"] = {
            name: {"type": f} if isinstance(f, str) else f for name, f in graph["state"].items()
        }
    bodies = {mark: {"set": {"values": {"log": f"[{mark!r}]"}}} for mark in short.get("marks", [])}
    graph["nodes"] = [_node(id, body) for id, body in (bodies | short.get("nodes", {})).items()]
    graph["edges"] = [_edge(*ends) for chain in short["edges"] for ends in pairwise(chain.split(" -> "))]
    return graph


def _node(id, body):
    kind = next(iter(body))
    config = {key: _graph(value) if key == "graph" else value for key, value in body[kind].items()}
    return {"id": id, "type": kind, "config": config, **{key: body[key] for key in body if key != kind}}


def _edge(source, target):
    node, _, port = source.partition(".")
    edge = {"source": node, "target": target.split(".")[0]}
    return {**edge, "port": port} if port else edge
