"""Turns nodes into a subgraph that shares the graph's fields."""

from collections.abc import Collection, Iterator
from typing import Literal

import networkx as nx
from pydantic import Field

from graphwright.errors import bad_input
from graphwright.language.change import Change
from graphwright.language.edits.draft import Draft, Edit, edge, edge_json, set_edges
from graphwright.language.edits.error_paths import tests_of_error_node
from graphwright.language.edits.timing import reordered, retimed
from graphwright.language.names import RESERVED_PORTS, exit_name, name_fault, unused
from graphwright.language.plan import SPARE_STEPS, GraphPlan
from graphwright_nodes.kit import Json
from graphwright_nodes.kit.graph import END, START, Edge

# A node's port, with the nodes that it leads to.
Fans = dict[tuple[str, str], frozenset[str]]


class Group(Edit):
    kind: Literal["group"]
    nodes: list[str] = Field(min_length=1)

    def apply(self, draft: Draft) -> Iterator[Change]:
        draft.require_unique_ids()
        plan, part = draft.plan, {draft.node(key).id for key in self.nodes}
        members = [node for node in plan.listed if node.id in part]
        name = unused(
            "subgraph", {*plan.nodes, *(end for e in plan.spec.edges for end in (e.source, e.target))}
        )
        within = [one for one in plan.spec.edges if one.source in part and one.target in part]
        first = _entry(plan, part) or {id for id in part if all(one.target != id for one in within)}
        exits = _exits(plan, part)

        inside = [edge(START, "out", node.id) for node in members if node.id in first] + within
        outside = []
        for one in plan.spec.edges:
            if one.source not in part:
                outside.append(edge(one.source, one.port, name) if one.target in part else one)
            elif one.target not in part:
                port = exits.get((one.source, one.port), "out")
                inside.append(edge(one.source, one.port, END if port == "out" else f"{END}:{port}"))
                outside.append(edge(name, port, one.target))
        graph: Json = {
            "nodes": [draft.raw(node) for node in members],
            "edges": [edge_json(one) for one in dict.fromkeys(inside)],
        }
        wrapper: Json = {"id": name, "type": "subgraph", "config": {"graph": graph}}
        if places := [node.spec.position for node in members if node.spec.position]:
            wrapper["position"] = [round(min(axis)) for axis in zip(*places, strict=True)]
        kept = [node for node in plan.listed if node.id not in part or node is members[0]]
        draft.graph["nodes"] = [wrapper if node.id in part else draft.raw(node) for node in kept]
        set_edges(draft.site, outside)

        # A loop keeps the steps that it had, whichever graph it is in now.
        for raw, edges in (graph, within), (draft.graph, outside):
            if has_loop(edges) and plan.max_steps != len(raw["nodes"]) + SPARE_STEPS:
                raw["max_steps"] = plan.max_steps
        yield from nesting_changes(draft, {id: (name, id) for id in part})


def nesting_changes(flat: Draft, paths: dict[str, tuple[str, str]]) -> Iterator[Change]:
    """How a graph differs from one in which some of its nodes are at these paths, inside a subgraph."""
    yield from reordered(flat.site, lambda id: paths.get(id, (id,)))
    yield from tests_of_error_node(flat, {id for path in paths.values() for id in path})
    takes_one_step = not any(
        flat.plan.nodes[id].gathers or any(one.source in paths for one in flat.plan.edges_into(id))
        for id in paths
    )
    if not takes_one_step or flat.plan.is_independent:
        yield from retimed(flat.site, paths)


def has_loop(edges: Collection[Edge]) -> bool:
    return not nx.is_directed_acyclic_graph(nx.DiGraph([(one.source, one.target) for one in edges]))


def _fans(edges: list[Edge]) -> Fans:
    fans: Fans = {}
    for one in edges:
        fans[one.source, one.port] = fans.get((one.source, one.port), frozenset()) | {one.target}
    return fans


def _entry(plan: GraphPlan, part: set[str]) -> frozenset[str]:
    """The nodes that the subgraph starts with."""
    fans = _fans([one for one in plan.spec.edges if one.source not in part and one.target in part])
    entries = set(fans.values())
    for id in sorted({id for entry in entries for id in entry}):
        if plan.nodes[id].gathers and len(fans) > 1:
            raise bad_input(
                f"`{id}` waits for branches from outside these nodes, and a join inside a subgraph can't. "
                "Leave it out, or also select those branches."
            )
    if len(entries) > 1:
        raise bad_input(
            "A subgraph has one entry, but edges enter these nodes at different places. "
            "Also select the node where the paths split."
        )
    return next(iter(entries), frozenset())


def _exits(plan: GraphPlan, part: set[str]) -> dict[tuple[str, str], str]:
    """The subgraph's port for each port that leads on to something outside."""
    leaving = _fans([one for one in plan.spec.edges if one.source in part and one.target not in part])
    onward = {port: targets for port, targets in leaving.items() if targets != {END}}

    def way(port: tuple[str, str]) -> object:
        # A join tells its edges apart, so those can't share an exit.
        is_counted = any(id in plan.nodes and plan.nodes[id].gathers for id in onward[port])
        return port if is_counted else onward[port]

    # A subgraph leaves by `out` if it reaches no named exit, which a branch that ends inside must not cause.
    ends_inside = len(onward) < len(leaving) or any(
        not node.is_understood or not all(plan.targets(node.id, port) for port in node.ports)
        for node in map(plan.nodes.__getitem__, part)
    )
    if not ends_inside and len({way(port) for port in onward}) == 1:
        return dict.fromkeys(onward, "out")
    names: dict[object, str] = {}
    for port in onward:
        if way(port) not in names:
            names[way(port)] = unused(_exit_name(port, onward), {*names.values()})
    return {port: names[way(port)] for port in onward}


def _exit_name(leaving: tuple[str, str], onward: Fans) -> str:
    source, port = leaving
    target = min(onward[leaving] - {END})
    if port == "out" or port in RESERVED_PORTS:
        is_alone = [*onward.values()].count(onward[leaving]) == 1
        name = exit_name(target) or (f"to_{target}" if is_alone else f"from_{source}")
    else:
        name = port if [other for _, other in onward].count(port) == 1 else f"{source}_{port}"
    return "done" if name_fault(name, ("out", *RESERVED_PORTS)) else name
