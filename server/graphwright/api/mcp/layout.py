"""A coding agent reads and writes documents without the places of their cards, and people keep theirs."""

from graphwright_nodes.kit import Json


def without_layout(graph: Json) -> Json:
    """The graph's shape may be wrong. What isn't understood stays as it is."""
    if not isinstance(graph, dict):
        return graph
    bare = {key: value for key, value in graph.items() if key != "terminals"}
    if isinstance(graph.get("nodes"), list):
        bare["nodes"] = list(map(_without_position, graph["nodes"]))
    return bare


def _without_position(node: Json) -> Json:
    if not isinstance(node, dict):
        return node
    bare = {key: value for key, value in node.items() if key != "position"}
    return _with_inner(bare, without_layout(inner)) if (inner := _inner(node)) else bare


def with_layout_of(saved: Json, graph: Json) -> Json:
    """Each card that has no position gets the one that it has in `saved`."""
    old = {node["id"]: node for node in _listed(saved, "nodes") if _has_id(node)}
    if not old or not isinstance(graph.get("nodes"), list):
        return graph
    nodes = [
        _with_position_of(old[node["id"]], node) if _has_id(node) and node["id"] in old else node
        for node in graph["nodes"]
    ]
    # An end that a new node leads to is placed again, so that the node has room before it.
    added = [node["id"] for node in nodes if _has_id(node) and node["id"] not in old]
    displaced = [edge.get("target") for edge in _listed(graph, "edges") if edge.get("source") in added]
    places = saved["terminals"] if isinstance(saved.get("terminals"), dict) else {}
    terminals = {key: place for key, place in places.items() if key not in displaced}
    return {
        **graph,
        "nodes": nodes,
        **({"terminals": terminals} if terminals and "terminals" not in graph else {}),
    }


def _with_position_of(old: Json, node: Json) -> Json:
    if "position" in old and "position" not in node:
        # In its old place, so that a pulled file shows no difference.
        entries = list(node.items())
        entries.insert(list(old).index("position"), ("position", old["position"]))
        node = dict(entries)
    return _with_inner(node, with_layout_of(_inner(old), inner)) if (inner := _inner(node)) else node


def _listed(graph: Json, key: str) -> list[Json]:
    items = graph.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _has_id(node: Json) -> bool:
    return isinstance(node, dict) and isinstance(node.get("id"), str)


def _inner(node: Json) -> Json:
    match node:
        case {"config": {"graph": {"nodes": _} as inner}}:
            return inner
    return {}


def _with_inner(node: Json, inner: Json) -> Json:
    return {**node, "config": {**node["config"], "graph": inner}}
