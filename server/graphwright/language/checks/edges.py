"""Checks on how a graph is wired."""

from collections.abc import Iterator

import networkx as nx

from graphwright.language.branching.steps import ways_out
from graphwright.language.checks.diagnostic import Diagnostic, Fix, Site
from graphwright.language.checks.fixes import operation
from graphwright.language.names import RESERVED_PORTS, exit_name, is_end, name_fault, nearest
from graphwright.language.topology import is_cycle
from graphwright_nodes.kit.graph import START, Edge


def check_edges(site: Site) -> Iterator[Diagnostic]:
    plan = site.plan
    for index, edge in enumerate(plan.spec.edges):
        yield from _check_edge(site, index, edge)
    if START not in plan.routes:
        yield site.report("no-entry", "Nothing is wired to Start. Draw an edge from it to the first node.")
        return
    for name in plan.nodes:
        if name not in plan.topology.index:
            message = f"No path leads from Start to `{name}`, so it never runs. Wire it in, or delete it."
            yield site.report("unreachable", message, node=name, warning=True)
    for loop in _endless_loops(site):
        message = f"The loop through {listed(loop)} has no way out. Add a router with a port that leaves it."
        yield site.report("endless-loop", message, node=loop[0])


def listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names[:8]) + (", …" if len(names) > 8 else "")


def _check_edge(site: Site, index: int, edge: Edge) -> Iterator[Diagnostic]:
    nodes, at = site.plan.nodes, (*site.at, "edges", index)

    def report(code: str, message: str, *fixes: Fix) -> Diagnostic:
        node = next((end for end in (edge.source, edge.target) if end in nodes), None)
        remove = Fix(title="Remove the edge", patch=[operation("remove", at)])
        return site.report(code, message, node=node, edge=edge, fixes=[*fixes, remove])

    source = nodes.get(edge.source)
    if source is None and edge.source != START:
        yield report(
            "unknown-node", f"An edge comes from `{edge.source}`, which is no node. Rewire or remove it."
        )
    elif source is None or source.is_understood:
        ports = [*source.ports, "error"] if source else ["out"]
        if edge.port not in ports:
            near = nearest(edge.port, ports)
            use = [Fix(title=f"Use `{near}`", patch=[operation("add", (*at, "port"), near)])] if near else []
            yield report(
                "unknown-port", f"`{edge.source}` has no port `{edge.port}`. Use {listed(ports)}.", *use
            )
    if edge.target not in nodes and not is_end(edge.target):
        yield report(
            "unknown-node", f"An edge goes to `{edge.target}`, which is no node. Rewire or remove it."
        )
    elif (name := exit_name(edge.target)) is not None and (fault := name_fault(name, RESERVED_PORTS)):
        yield report("bad-name", f"`{name}` can't be an exit's name: {fault}")


def _endless_loops(site: Site) -> list[list[str]]:
    """A node is trapped if each way that it can leave by starts another trapped node."""
    plan, topology = site.plan, site.plan.topology
    trapped = {name for name in topology.names if name in plan.nodes and plan.nodes[name].is_understood}
    todo = list(trapped)
    while todo:
        name = todo.pop()
        if name not in trapped:
            continue
        ways = ways_out(plan, name)
        if not ways or any(trapped.isdisjoint(targets) for targets in ways):
            trapped.remove(name)
            todo += topology.graph.pred[name]
    graph = topology.graph.subgraph(trapped)
    loops = [part for part in nx.attracting_components(graph) if is_cycle(graph, part)]
    return [topology.members(topology.mask(loop)) for loop in loops]
