"""Finds the places where branches meet, and which places each of them waits for."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from weakref import WeakKeyDictionary

import networkx as nx

from graphwright.language.branching.loops import Loop, final_exits, find_loops, reach, side_exits
from graphwright.language.branching.steps import exits_together
from graphwright.language.branching.together import asked_together
from graphwright.language.branching.updates import updates_among
from graphwright.language.plan import GraphPlan
from graphwright.language.topology import Digraph
from graphwright_nodes.core.branches import Shape
from graphwright_nodes.kit.graph import START

_SHAPES: WeakKeyDictionary[GraphPlan, Shape] = WeakKeyDictionary()


def shape_of(plan: GraphPlan) -> Shape:
    if plan not in _SHAPES:
        _SHAPES[plan] = _Places(plan).shape(plan)
    return _SHAPES[plan]


def stretches(plan: GraphPlan) -> list[frozenset[str]]:
    """The nodes in groups, such that a branch stays in one until it splits or meets another."""
    shape = shape_of(plan)
    linked: nx.Graph[str] = nx.Graph()
    linked.add_nodes_from(plan.nodes)
    linked.add_edges_from(shape.together.items())
    for source in plan.nodes:
        for targets in plan.routes.get(source, {}).values():
            nodes = [target for target in targets if target in plan.nodes]
            if len(nodes) == 1 and shape.place_after([source, "", nodes[0]]) not in shape.meetings:
                linked.add_edge(source, nodes[0])
    return [frozenset(group & plan.nodes.keys()) for group in nx.connected_components(linked)]


def renamed_place(place: str, rename: Callable[[str], str]) -> str:
    """A place is named `node`, `one+other`, or `<start` for the end of a pass of the loop from `start`."""
    return re.sub(r"[^<+]+", lambda id: rename(id[0]), place)


class _OnDemand(Mapping[str, frozenset[str]]):
    """All the sets of a large graph together may be as large as its square."""

    def __init__(self, keys: set[str], find: Callable[[str], frozenset[str]]) -> None:
        self._keys, self._find = keys, cache(find)

    def __getitem__(self, key: str) -> frozenset[str]:
        if key not in self._keys:
            raise KeyError(key)
        return self._find(key)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._keys))

    def __len__(self) -> int:
        return len(self._keys)


class _Places:
    """It keeps no plan, so that a plan's shape goes when the plan does."""

    def __init__(self, plan: GraphPlan) -> None:
        self._together = {node: "+".join(group) for group in asked_together(plan) for node in group}
        self._links = [link for link in plan.topology.graph.edges if link[1] in plan.nodes]
        self._joins = {id for id, node in plan.nodes.items() if node.gathers}
        self._ways: dict[str, list[tuple[set[str], set[str]]]] = {}
        for node in plan.nodes.values():
            routes = plan.routes.get(node.id, {})
            targets = {port: set(map(self._place, routes.get(port, ()))) for port in [*node.ports, *routes]}
            several = node.behaviour.ports_together() if node.behaviour else []
            taken = {target for port in several for target in targets.get(port, ())}
            beside = dict.fromkeys(several, taken)
            for port, other in exits_together(node.inner) if node.inner and len(node.exits) > 1 else ():
                beside[port] = beside.get(port, set()) | targets[other]
            ways = [(targets[port], beside.get(port, set())) for port in targets]
            self._ways.setdefault(self._place(node.id), []).extend(ways)
        drawn: Digraph = nx.DiGraph([(self._place(a), self._place(b)) for a, b in self._links])
        drawn.add_node(START)
        self._loops: dict[str, Loop] = {}
        for loop in find_loops(drawn, self._ways.__getitem__):
            name = f"<{min(target for _, target in loop.back)}"
            while name in self._loops:  # A loop inside it begins at the same place.
                name = f"<{name}"
            self._loops[name] = loop
        self._back = {edge: name for name, loop in self._loops.items() for edge in loop.back}
        # As drawn, with each edge that leads back going through the end of its loop's pass.
        self._graph: Digraph = drawn.copy()
        for (source, target), name in self._back.items():
            self._graph.remove_edge(source, target)
            self._graph.add_edges_from([(source, name), (name, target)])
        self._inside = {
            name: loop.members
            | {inner for inner, each in self._loops.items() if each.members <= loop.members}
            for name, loop in self._loops.items()
        }
        # A loop may have the same members as one inside it.
        for number, name in enumerate(self._loops):
            self._inside[name] -= set(list(self._loops)[:number])

    def _place(self, node: str) -> str:
        return self._together.get(node, node)

    def shape(self, plan: GraphPlan) -> Shape:
        shared, ways = set(self._together.values()), self._ways.__getitem__

        def is_meeting(place: str) -> bool:
            sources = self._graph.pred[place].keys() - self._loops.keys()
            return len(sources) > 1 or place in self._joins or place in self._loops or place in shared

        links = {link: (self._place(link[0]), self._place(link[1])) for link in self._links}
        # Any way out of a loop that splits may be taken while the loop goes on.
        splitting = (loop.members for loop in self._loops.values() if side_exits(loop.members, set(), ways))
        left = (
            to for members in splitting for name in members for to in self._graph[name] if to not in members
        )
        repeated = reach(self._graph, set(left) - self._loops.keys())
        return Shape(
            meetings=_OnDemand(set(filter(is_meeting, self._graph)), self._awaited),
            loops=self._inside,
            back={link: self._back[places] for link, places in links.items() if places in self._back},
            together=self._together,
            consents={(edge.source, edge.target) for edges in plan.consents.values() for edge in edges},
            updates=updates_among(plan, {id for id in plan.nodes if self._place(id) in repeated}),
        )

    def _awaited(self, meeting: str) -> frozenset[str]:
        """The places that lead to it from its split, within one pass of each loop around it."""
        split, found, todo = self._split_of(meeting), set[str](), [meeting]
        around = {name for name, inside in self._inside.items() if meeting in inside}
        while todo:
            sources = self._graph.pred[todo.pop()].keys() - found - around
            found |= sources
            todo += sources - {split}
        return frozenset(found)

    def _split_of(self, meeting: str) -> str:
        """The branches that meet are those that come from one visit to this place.

        That is the last place on every way there. But a loop has one such visit in each pass. Where the
        branch that ends the loop can arrive too, all the passes meet, and so they do at a join.
        """
        inside = self._inside.get(meeting, {meeting})
        if not self._joins.isdisjoint(inside):
            return START
        split = self._dominators[meeting]
        while split in inside or any(
            split in self._inside[loop] and meeting not in self._inside[loop] and meeting in after
            for loop, after in self._after_loops.items()
        ):
            split = self._dominators[split]
        return split

    @cached_property
    def _dominators(self) -> dict[str, str]:
        return nx.immediate_dominators(self._graph, START)

    @cached_property
    def _after_loops(self) -> dict[str, set[str]]:
        """For each loop, what the branch that ends it can reach in that pass of the loops around it."""
        found = {}
        for name, loop in self._loops.items():
            around = [outer for outer, inside in self._inside.items() if name in inside]
            onward = nx.restricted_view(self._graph, [], list(self._graph.out_edges(around)))
            found[name] = reach(onward, final_exits(loop.members, loop.members, self._ways.__getitem__))
        return found
