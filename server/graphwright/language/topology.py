"""The shape of one graph: its loops, and which nodes come before which."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TypeAlias

import networkx as nx

from graphwright_nodes.kit.graph import START

Digraph: TypeAlias = "nx.DiGraph[str]"


def bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def is_cycle(graph: Digraph, members: set[str]) -> bool:
    return len(members) > 1 or any(graph.has_edge(member, member) for member in members)


class Topology:
    """Covers what START reaches. Sets of nodes are bit masks, which keeps large graphs quick."""

    def __init__(self, links: Iterable[tuple[str, str]]) -> None:
        whole: Digraph = nx.DiGraph()
        whole.add_node(START)
        whole.add_edges_from(links)
        self.names = list(nx.dfs_preorder_nodes(whole, START))
        self.index = {name: number for number, name in enumerate(self.names)}
        whole.remove_nodes_from([name for name in list(whole) if name not in self.index])
        self.graph = whole

    def mask(self, names: Iterable[str]) -> int:
        return sum({1 << self.index[name] for name in names if name in self.index})

    def members(self, mask: int) -> list[str]:
        return [self.names[number] for number in bits(mask)]

    def is_before(self, first: str, second: str) -> bool:
        """Whether `first` can reach `second` within one pass of every loop that holds them both."""
        return bool(self.later[first] >> self.index[second] & 1)

    @cached_property
    def later(self) -> dict[str, int]:
        return self._reach(forwards=True)

    @cached_property
    def earlier(self) -> dict[str, int]:
        return self._reach(forwards=False)

    @cached_property
    def loop_heads(self) -> dict[str, int]:
        """Each node by which a loop is entered, with that loop's members."""
        loops = [part for graph, parts in self._levels for part in parts if is_cycle(graph, part)]
        return {head: self.mask(loop) for loop in reversed(loops) for head in self._heads(loop)}

    def _heads(self, loop: set[str]) -> set[str]:
        return {member for member in loop if any(source not in loop for source in self.graph.pred[member])}

    @cached_property
    def _levels(self) -> list[tuple[Digraph, list[set[str]]]]:
        """The graph, then each loop's inside without the edges back to its heads, and so on inwards.

        Each comes with its strong components, which NetworkX gives after everything that they reach.
        """
        levels = []
        todo = [self.graph]
        while todo:
            graph = todo.pop()
            parts = list(nx.strongly_connected_components(graph))
            levels.append((graph, parts))
            todo += [self._one_pass(graph, loop) for loop in parts if len(loop) > 1]
        return levels

    def _one_pass(self, graph: Digraph, loop: set[str]) -> Digraph:
        heads = self._heads(loop)
        restarts = {member: frozenset(heads.intersection(graph.succ[member])) for member in loop}
        # A loop that begins with a fork has several heads. Going back to only some of them is an inner loop.
        kinds = set(restarts.values())
        widest = {kind for kind in kinds if not any(kind < other for other in kinds)}
        cut = {member: restarts[member] if restarts[member] in widest else () for member in loop}
        return nx.DiGraph([(m, t) for m in loop for t in graph.succ[m] if t in loop and t not in cut[m]])

    def _reach(self, *, forwards: bool) -> dict[str, int]:
        found = dict.fromkeys(self.names, 0)
        for graph, parts in self._levels:
            neighbours = graph.succ if forwards else graph.pred
            reach: dict[str, int] = {}
            for part in parts if forwards else reversed(parts):
                beyond = 0
                for neighbour in {name for member in part for name in neighbours[member]} - part:
                    beyond |= reach[neighbour]
                reach.update(dict.fromkeys(part, beyond | self.mask(part)))
                for member in part:
                    found[member] |= beyond
        return found

    def only_through(self, name: str) -> set[str]:
        """The node, and those that no path from START reaches without it."""
        return self.index.keys() - nx.descendants(nx.restricted_view(self.graph, [name], []), START) - {START}

    def loop_near(self, name: str) -> list[str]:
        """The loop that holds this node, or else the nearest one that leads to it."""
        loops = [part for part in nx.strongly_connected_components(self.graph) if is_cycle(self.graph, part)]
        loop_of = {member: loop for loop in loops for member in loop}
        upstream = nx.bfs_tree(self.graph, name, reverse=True) if name in self.index else ()
        return self.members(self.mask(next((loop_of[node] for node in upstream if node in loop_of), ())))
