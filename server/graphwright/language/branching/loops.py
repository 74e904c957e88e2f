"""Finds a graph's loops, and the edges that lead back to their starts."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import permutations

import networkx as nx

from graphwright.language.topology import Digraph, is_cycle
from graphwright_nodes.kit.graph import START

# For each port of a place: where it leads, and where the ports lead that can be taken with it.
Ways = Callable[[str], list[tuple[set[str], set[str]]]]


@dataclass(frozen=True)
class Loop:
    members: set[str]
    back: set[tuple[str, str]]


def final_exits(members: Iterable[str], inside: set[str], ways: Ways) -> set[str]:
    """Where a branch can go from these members without another branch staying `inside`."""
    return {
        target
        for member in members
        for targets, beside in ways(member)
        if inside.isdisjoint(targets | beside)
        for target in targets
    }


def side_exits(members: Iterable[str], inside: set[str], ways: Ways) -> set[str]:
    """Where a branch can go from these members, out of `inside`, beside another branch."""
    split = (targets for member in members for targets, beside in ways(member) if len(targets | beside) > 1)
    return set().union(*split) - inside


def reach(graph: "nx.Graph[str]", starts: Iterable[str]) -> set[str]:
    return {name for layer in nx.bfs_layers(graph, list(set(starts) & graph.nodes)) for name in layer}


def find_loops(graph: Digraph, ways: Ways) -> Iterator[Loop]:
    """Each comes before the loops inside it."""
    depth = nx.single_source_shortest_path_length(graph, START)
    todo = [graph]
    while todo:
        level = todo.pop()
        for members in filter(lambda part: is_cycle(level, part), nx.strongly_connected_components(level)):
            inside: Digraph = nx.DiGraph([link for link in level.out_edges(members) if link[1] in members])
            entries = {name for name in members if not members.issuperset(graph.pred[name])}
            back = _back_edges(inside, _starts(inside, entries, depth, ways), ways)
            yield Loop(members, back)
            inside.remove_edges_from(back)
            todo.append(inside)


def _starts(loop: Digraph, entries: set[str], depth: dict[str, int], ways: Ways) -> set[str]:
    """Of two entries in a row, the start is the one that leads to the other through fewer choices."""
    if len(entries) == 1:
        return entries

    def choices(source: str, target: str, _: object) -> int:
        return any(target not in targets | beside for targets, beside in ways(source))

    def avoidable(entry: str) -> set[str]:
        rest = loop.copy()
        rest.remove_node(entry)
        parts = nx.strongly_connected_components(rest)
        return {name for part in parts if is_cycle(rest, part) for name in part}

    cost = {name: nx.single_source_dijkstra_path_length(loop, name, weight=choices) for name in entries}
    circles_without = {name: avoidable(name) for name in entries}
    later = {
        second
        for first, second in permutations(entries, 2)
        if not (first in circles_without[second] and second in circles_without[first])
        and (cost[first][second], depth[first], first) < (cost[second][first], depth[second], second)
    }
    return entries - later or entries


def _back_edges(loop: Digraph, starts: set[str], ways: Ways) -> set[tuple[str, str]]:
    """A branch that goes back while another waits for it further on is in a loop of its own."""
    back = set(loop.in_edges(starts))
    sources = {source for source, _ in back}
    if len(sources) == 1:
        return back
    onward: Digraph = loop.copy()
    onward.remove_edges_from(back)

    def is_awaited(source: str) -> bool:
        body = nx.ancestors(onward, source) | {source}
        final = final_exits(body, body, ways)
        beside = side_exits(body, body, ways)
        return not reach(onward, final - body).isdisjoint(reach(onward, (beside | starts) - body))

    outer = {source for source in sources if not is_awaited(source)} or sources
    return {edge for edge in back if edge[0] in outer}
