"""Works out which nodes and edges one pass can take on different branches, in the same step or not."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property, reduce
from operator import or_
from typing import Any, NamedTuple

import networkx as nx

from graphwright.language.branching.loops import Loop, find_loops
from graphwright.language.branching.steps import Lockstep, ways_out
from graphwright.language.topology import Digraph
from graphwright_nodes.kit.graph import Edge

_ROOT = ()


def strands(graph: "nx.DiGraph[Any]", starts: Iterable[Hashable]) -> dict[Any, Any]:
    """For each vertex that the starts reach, the first that every path to it has in common.

    By Menger's theorem, paths that share no vertex lead to two vertices exactly if these differ.
    """
    graph.add_node(_ROOT)
    graph.add_edges_from((_ROOT, start) for start in starts)
    dominators = nx.immediate_dominators(graph, _ROOT)
    found: dict[Any, Any] = {}
    for _, vertex in nx.bfs_edges(graph, _ROOT):
        found[vertex] = found.get(dominators[vertex], vertex)
    graph.remove_node(_ROOT)
    return found


class _Fork(NamedTuple):
    node: str
    targets: list[str]
    # The targets, and what they lead to.
    reach: int
    # The edges that begin a new pass of a loop around it.
    back: frozenset[tuple[str, str]]


class Parallel:
    def __init__(self, lockstep: Lockstep) -> None:
        self._lockstep, self._topology = lockstep, lockstep.topology
        self._strands: dict[int, dict[str, str]] = {}
        self._graphs: dict[frozenset[tuple[str, str]], Digraph] = {}

    def nodes(self, first: str, second: str) -> bool:
        topology = self._topology
        for early, late in ((first, second), (second, first)):
            if topology.later[early] & self._lockstep.joins & topology.earlier[late]:
                return False  # A join holds one back until the other is done.
        return any(strand[first] != strand[second] for _, strand in self._forks_before(first, second))

    def edges(self, first: Edge, second: Edge) -> bool:
        """Of two edges into one node."""
        if first.source == second.source:
            node = self._lockstep.plan.nodes[first.source]
            together = [*node.exits, *(node.behaviour.ports_together() if node.behaviour else ())]
            return first.port in together and second.port in together
        return (
            any(
                s[first.source] != s[second.source]
                for _, s in self._forks_before(first.source, second.source)
            )
            or self._forks_off(first, second)
            or self._forks_off(second, first)
        )

    def _forks_off(self, direct: Edge, other: Edge) -> bool:
        return any(
            fork.node == direct.source and direct.target in fork.targets
            for fork, _ in self._forks_before(other.source)
        )

    def _forks_before(self, *names: str) -> Iterator[tuple[_Fork, dict[str, str]]]:
        wanted = self._topology.mask(names)
        for number, fork in enumerate(self._forks):
            if fork.reach & wanted == wanted:
                if number not in self._strands:
                    self._strands[number] = strands(self._without(fork.back), fork.targets)
                if all(name in self._strands[number] for name in names):
                    yield fork, self._strands[number]

    @cached_property
    def _forks(self) -> list[_Fork]:
        """The last first, since the nearest fork is the likeliest to part two nodes."""
        topology, found = self._topology, []
        for name in reversed(topology.names):
            for mask in {one | other for one, other in self._lockstep.forks_at(name)}:
                if len(targets := topology.members(mask)) > 1:
                    found.append(self._fork(name, targets))
        return found

    def _fork(self, name: str, targets: list[str]) -> _Fork:
        topology = self._topology
        if not self._lockstep.plan.is_independent:
            later = reduce(or_, (topology.later[target] for target in targets), topology.mask(targets))
            return _Fork(name, targets, later, self._not_onward)
        around = [loop for loop in self._loops if name in loop.members]
        heads = (head for head in topology.loop_heads.values() if head & topology.mask([name]))
        reach = reduce(or_, heads, topology.later[name])
        return _Fork(name, targets, reach, frozenset(link for loop in around for link in loop.back))

    def _without(self, links: frozenset[tuple[str, str]]) -> Digraph:
        if links not in self._graphs:
            self._graphs[links] = nx.DiGraph(
                [link for link in self._topology.graph.edges if link not in links]
            )
        return self._graphs[links]

    @cached_property
    def _not_onward(self) -> frozenset[tuple[str, str]]:
        return frozenset(link for link in self._topology.graph.edges if not self._topology.is_before(*link))

    @cached_property
    def _loops(self) -> list[Loop]:
        """As independent branches take them: of two entries in a row, only the first begins a pass."""
        plan = self._lockstep.plan

        def ways(name: str) -> list[tuple[set[str], set[str]]]:
            started = [set(self._topology.members(a | b)) for a, b in self._lockstep.forks_at(name)]
            return [
                (set(targets), {other for each in started if each >= set(targets) > set() for other in each})
                for targets in ways_out(plan, name)
            ]

        return list(find_loops(self._topology.graph, ways))
