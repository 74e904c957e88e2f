"""Puts the nodes of a subgraph in its place."""

from collections.abc import Iterator
from typing import Literal

import networkx as nx

from graphwright.errors import bad_input
from graphwright.language.change import Change
from graphwright.language.checks.diagnostic import Site
from graphwright.language.edits.draft import Draft, Edit, edge, set_edges
from graphwright.language.edits.group import has_loop, nesting_changes
from graphwright.language.edits.timing import finished_before
from graphwright.language.names import exit_name, is_end, unused
from graphwright.language.plan import NodePlan
from graphwright_nodes.kit import Json
from graphwright_nodes.kit.graph import END, START, Edge

_COLUMN, _ROW = 300, 140


class Ungroup(Edit):
    kind: Literal["ungroup"]
    node: str

    def apply(self, draft: Draft) -> Iterator[Change]:
        draft.require_unique_ids()
        plan, node = draft.plan, draft.node(self.node)
        inner = draft.inside(node)
        _require_flat_form(draft, node, inner)
        taken = {end for one in plan.spec.edges for end in (one.source, one.target)} | set(plan.nodes)
        ids: dict[str, str] = {}
        for id in inner.plan.nodes:
            ids[id] = unused(id, {*taken, *ids.values(), *inner.plan.nodes} - {node.id} - ({id} - taken))
        nodes = [{**inner.raw(inner.node_at(one)), "id": ids[one.id]} for one in inner.plan.listed]
        paths = {new: (node.id, old) for old, new in ids.items()}

        within = [e for e in inner.plan.spec.edges if e.source != START and not is_end(e.target)]
        edges = [edge(ids[one.source], one.port, ids[one.target]) for one in within]
        for port in node.ports:
            sources, targets = _endings(inner, port), plan.targets(node.id, port)
            is_counted = any(id in plan.nodes and plan.nodes[id].requires_all for id in targets)
            if set(targets) <= {END}:
                sources = [one for one in sources if one in inner.plan.spec.edges]
            elif (is_counted and len(sources) != 1) or any(_has_company(inner, one) for one in sources):
                # The subgraph left once, when all its branches were done.
                join = unused("join", {*taken, *paths})
                paths[join] = node.id, join
                nodes.append({"id": join, "type": "join", "config": {"require": "any"}})
                edges += [edge(ids[one.source], one.port, join) for one in sources]
                edges += [edge(join, "out", target) for target in targets]
                continue
            edges += [edge(ids[one.source], one.port, target) for one in sources for target in targets]
        outer = []
        for one in plan.spec.edges:
            if one.target == node.id:
                outer += [edge(one.source, one.port, ids[id]) for id in inner.plan.targets(START, "out")]
            elif one.source != node.id:
                outer.append(one)

        yield from _out_beside_exits(draft, node, inner)
        notes = inner.raw(inner.at).get("notes", [])
        _place(draft, node, nodes, notes)
        for note in notes:
            kept = draft.graph.setdefault("notes", [])
            kept.append({**note, "id": unused(note["id"], {other["id"] for other in kept})})
        draft.graph["nodes"][node.index : node.index + 1] = nodes
        set_edges(draft.site, [*outer, *edges])
        yield from _share_step_limit(draft, node, inner, len(nodes))
        yield from nesting_changes(draft.reopened(), paths)


def _require_flat_form(draft: Draft, node: NodePlan, inner: Site) -> None:
    plan, first = inner.plan, inner.plan.targets(START, "out")
    routes = draft.plan.routes.get(node.id, {})
    policies = sorted(key for key in draft.raw(node).keys() - {"id", "type", "config", "title", "position"})
    entries = draft.plan.edges_into(node.id)
    ends = {end for one in plan.spec.edges for end in (one.source, one.target) if not is_end(end)}
    reasons = {
        "has fields of its own": not plan.shares_state,
        f"has a setting, `{''.join(policies[:1])}`, that covers its whole graph": policies,
        "has an `error` edge that covers its whole graph": "error" in routes,
        "has an edge to itself": any(one.source == node.id for one in entries),
        "has nothing wired to its Start": not first,
        "has an edge straight from its Start to an end": any(map(is_end, first)),
        "has problems to correct inside": len(plan.nodes) < len(plan.listed) or ends - {START, *plan.nodes},
        "starts with a join": len(entries) > 1
        and any(plan.nodes[id].gathers for id in first if id in plan.nodes),
    }
    for reason, holds in reasons.items():
        if holds:
            raise bad_input(f"`{node.id}` {reason}, so its nodes can't take its place. Change that first.")


def _endings(inner: Site, port: str) -> list[Edge]:
    """The edges that make the subgraph leave by a port. A port with no edge counts as one to End."""
    plan = inner.plan
    found = list(plan.edges_into(f"{END}:{port}"))
    if port == "out":
        found += plan.edges_into(END)
        unwired = [(node.id, name) for node in plan.listed for name in node.ports if name != "expired"]
        found += [edge(*way, END) for way in unwired if not plan.targets(*way)]
    return found


def _has_company(inner: Site, ending: Edge) -> bool:
    """Whether another branch may still be under way when this edge is taken."""
    node = inner.plan.nodes[ending.source]
    together = [*node.exits, *(node.behaviour.ports_together() if node.behaviour else ())]
    forks = len(inner.plan.targets(node.id, ending.port)) > 1 or (
        ending.port in together and len(together) > 1
    )
    return forks or bool(inner.beside(node.id) - finished_before(inner, node.id))


def _out_beside_exits(draft: Draft, node: NodePlan, inner: Site) -> Iterator[Change]:
    goes_on = set(draft.plan.targets(node.id, "out")) - {END}
    exits = [name for name in inner.plan.topology.names if exit_name(name)]
    if goes_on and exits and any(_has_company(inner, one) for one in _endings(inner, "out")):
        message = (
            f"`{node.id}` leaves by `out` only if no branch reaches a named exit. "
            "Ungrouped, a branch that ends goes on from there in any case."
        )
        yield Change(code="wiring", message=message, node=draft.site.path_of(node.id))


def _share_step_limit(draft: Draft, node: NodePlan, inner: Site, count: int) -> Iterator[Change]:
    plan, graph = draft.plan, draft.plan.topology.graph
    limit = plan.max_steps + count - 1
    repeats = node.id in graph and any(nx.has_path(graph, after, node.id) for after in graph.succ[node.id])
    if has_loop(inner.plan.spec.edges) or (repeats and count > 1):
        limit = max(limit, inner.plan.max_steps)
        message = f"The steps inside `{node.id}` will count towards this graph's limit of {limit} steps."
        yield Change(code="step-limit", message=message)
    if plan.spec.max_steps or limit > plan.max_steps + count - 1:
        draft.graph["max_steps"] = limit


def _place(draft: Draft, node: NodePlan, nodes: list[Json], notes: list[Json]) -> None:
    """Starts the inner drawing where the subgraph is, and moves what is right of it or below it aside."""
    if not node.spec.position:
        for raw in nodes:
            raw.pop("position", None)
        return
    for raw in nodes:
        if not raw.get("position"):
            right, top = max((other["position"] for other in nodes if other.get("position")), default=[0, 0])
            raw["position"] = [right + _COLUMN, top]
    xs, ys = zip(*(raw["position"] for raw in nodes), strict=True)
    x, y = map(round, node.spec.position)
    outer = [raw.get("position") for raw in [*draft.graph["nodes"], *draft.graph.get("notes", [])]]
    others = [point for point in [*outer, *draft.graph.get("terminals", {}).values()] if point]
    own = draft.raw(node)["position"]
    right = [point for point in others if point[0] >= x + _COLUMN / 2]
    below = [
        point for point in others if point is not own and abs(point[0] - x) < _COLUMN / 2 and point[1] > y
    ]
    for points, axis, end in (
        (right, 0, x + max(xs) - min(xs) + _COLUMN),
        (below, 1, y + max(ys) - min(ys) + _ROW),
    ):
        shift = max(0, round(end - min((point[axis] for point in points), default=end)))
        for point in points:
            point[axis] += shift
    for raw in [*nodes, *notes]:
        raw["position"] = [round(raw["position"][0] - min(xs) + x), round(raw["position"][1] - min(ys) + y)]
