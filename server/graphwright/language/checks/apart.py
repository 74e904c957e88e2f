"""Works out which nodes can run on independent branches, so that neither sees what the other writes.

It follows the engine's `Shape`. Conditions are taken to go either way, and any node to take any time.
A relation is a list of bit masks. Bit `n` is node `n` of the topology, and the ends of passes come after.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, reduce
from operator import and_, or_
from weakref import WeakKeyDictionary

import networkx as nx

from graphwright.language.branching.shape import shape_of
from graphwright.language.branching.steps import Lockstep, exits_together
from graphwright.language.names import name_fault
from graphwright.language.plan import GraphPlan, NodePlan
from graphwright.language.topology import bits
from graphwright_nodes.core.branches import Shape
from graphwright_nodes.kit.graph import END, START

_KNOWN: WeakKeyDictionary[GraphPlan, "Apart"] = WeakKeyDictionary()


def apart_in(plan: GraphPlan) -> "Apart":
    if plan not in _KNOWN:
        _KNOWN[plan] = Apart(plan)
    return _KNOWN[plan]


def parallel_pairs(plan: GraphPlan) -> list[int]:
    """For each node, those that can run without either seeing the other's writes, in the graph's mode."""
    return apart_in(plan).pairs if plan.is_independent and plan.has_splits else Lockstep(plan).pairs()


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


def ports_taken(node: NodePlan, plan: GraphPlan) -> list[str]:
    """Those that a visit can leave by without failing the run."""
    routes = plan.routes.get(node.id, {})
    ports = [port for port in dict.fromkeys([*node.ports, *routes]) if port != "expired" or port in routes]
    if node.inner and node.exits and not _may_just_end(node.inner):
        ports = [port for port in ports if port != "out"]
    return ports


def _may_just_end(plan: GraphPlan) -> bool:
    """Whether a branch can end at no named exit."""
    nodes = [plan.nodes[name] for name in plan.topology.names if name in plan.nodes]
    ways = [(START, "out"), *((node.id, port) for node in nodes for port in ports_taken(node, plan))]
    return any(set(plan.targets(*way)) <= {END} for way in ways)


def _shape(plan: GraphPlan) -> Shape:
    is_named_well = not any(name_fault(id, {START, END}) for id in plan.nodes)
    return shape_of(plan) if is_named_well else Shape()


class Apart:
    """It keeps no plan, so that it goes when its plan does."""

    def __init__(self, plan: GraphPlan) -> None:
        topology, self.shape = plan.topology, _shape(plan)
        self._names, self._count = topology.names, len(topology.names)
        self.places = [self.shape.place_of(name) for name in topology.names]
        # The end of a pass counts once for each node that it leads back to.
        ends: dict[tuple[str, int], int] = {}
        for (_, target), end in self.shape.back.items():
            if (end, topology.index[target]) not in ends:
                ends[end, topology.index[target]] = len(self.places)
                self.places.append(end)

        def after(source: str, port: str) -> int:
            targets = [(source, name) for name in plan.targets(source, port) if name in topology.index]
            return union(
                1 << ends.get((self.shape.back.get(link, ""), index := topology.index[link[1]]), index)
                for link in targets
            )

        # The targets of each port, and the sets of them that one visit can start together.
        self._ways: list[dict[str, int]] = []
        self.splits: list[int] = []
        for name in topology.names:
            node = plan.nodes.get(name)
            ways = {port: after(name, port) for port in (ports_taken(node, plan) if node else ["out"])}
            self._ways.append(ways)
            together = (union(ways.get(port, 0) for port in ports) for ports in _ports_together(node))
            self.splits += [mask for mask in {*ways.values(), *together} if mask.bit_count() > 1]
        self._ways += [{"out": 1 << target} for _, target in ends]
        self.next = [union(ways.values()) for ways in self._ways]
        self._need_all = topology.mask(id for id, node in plan.nodes.items() if node.requires_all)
        self.at: dict[str, int] = {}
        for number, place in enumerate(self.places):
            self.at[place] = self.at.get(place, 0) | 1 << number
        graph: nx.DiGraph[int] = nx.DiGraph(
            [(n, to) for n, mask in enumerate(self.next) for to in bits(mask)]
        )
        graph.add_node(0)
        self._sources = {number: list(graph.pred[number]) for number in graph}
        self._order: list[int] = list(nx.dfs_postorder_nodes(graph, 0))[::-1]

    @cached_property
    def pairs(self) -> list[int]:
        """A node is beside itself if a loop leaves one visit behind and starts another."""
        missed, (_, at_once) = self._missed, self._waiting
        pairs = (
            missed[n] | by | at_once[n] & self.at[self.places[n]] & ~(1 << n)
            for n, by in enumerate(_transposed(missed)[: self._count])
        )
        return [mask & (1 << self._count) - 1 for mask in pairs]

    @cached_property
    def left_behind(self) -> int:
        """The nodes that are beside themselves."""
        return union(others & 1 << number for number, others in enumerate(self.pairs))

    @cached_property
    def ancestors(self) -> list[int]:
        """For each node, those that lead to it, also by way of a loop."""
        found = [0] * len(self.places)
        self._spread(found, lambda n, _: found[n] | 1 << n)
        return found

    @cached_property
    def earlier(self) -> list[int]:
        """For each node, those that lead to it within one pass of every loop around it."""
        found = [0] * len(self.places)
        self._spread(found, lambda n, _: 0 if n >= self._count else found[n] | 1 << n)
        for number, mask in enumerate(found):
            # A loop that is behind it has made all its passes.
            found[number] |= union(
                loop for loop in self._loops.values() if loop & mask and not loop >> number & 1
            )
        return found

    @cached_property
    def _loops(self) -> dict[str, int]:
        return {end: union(map(self.at.__getitem__, places)) for end, places in self.shape.loops.items()}

    @cached_property
    def in_line(self) -> list[int]:
        """For each node, those that are earlier or later."""
        return list(map(or_, self.earlier, _transposed(self.earlier)))

    @cached_property
    def certain_after(self) -> list[int]:
        """For each node, those that its branch reaches whichever way it goes."""

        def after(number: int, found: list[int]) -> Iterator[int]:
            return (union(found[n] | 1 << n for n in bits(mask)) for mask in self._ways[number].values())

        possible = _transposed(self.ancestors)
        # What comes round again is another visit, which the branches of this pass don't wait for.
        for end in range(self._count, len(self.places)):
            possible[end] &= ~self._loops[self.places[end]]
        return _common(self._order[::-1], possible, after)

    @cached_property
    def certain_before(self) -> list[int]:
        """For each node, those that have run on every way to it."""

        def before(number: int, found: list[int]) -> Iterator[int]:
            for source in self._sources[number]:
                yield found[source] | 1 << source | self._required(source, number, found)

        return _common(self._order, list(self.ancestors), before)

    def first_node(self, number: int) -> str:
        """The node that a branch here runs next."""
        return self._names[number if number < self._count else self.next[number].bit_length() - 1]

    def is_meeting(self, number: int) -> bool:
        place = self.places[number]
        return place in self.shape.meetings or self.at[place] != 1 << number

    def _required(self, join: int, target: int, before: list[int]) -> int:
        """What has arrived if a join that requires all of its edges has gone on to this target."""
        ways = self._ways[join]
        if not self._need_all >> join & 1 or any(ways[port] >> target & 1 for port in ways.keys() - {"out"}):
            return 0
        return union(before[source] | 1 << source for source in self._sources[join])

    @cached_property
    def _waiting(self) -> tuple[list[int], list[int]]:
        """For each node, where another branch holds it back, and where another branch can be."""
        own = [self.at[place] if self.is_meeting(n) else 0 for n, place in enumerate(self.places)]
        held = [union(self.earlier[n] | 1 << n for n in bits(place)) for place in own]
        at_once = self._at_once(held)
        # What a meeting waits for is slow to find, and differs only for branches that leave a running loop.
        ends = range(self._count, len(self.places))
        left = union(1 << n for end in ends for n in bits(at_once[end]) if self.earlier[n] >> end & 1)
        exact = list(held)
        for number, place in enumerate(self.places):
            if held[number] & left and place in self.shape.meetings:
                exact[number] = own[number] | union(map(self.at.__getitem__, self.shape.meetings[place]))
        return exact, at_once if exact == held else self._at_once(exact)

    def _at_once(self, held: list[int]) -> list[int]:
        found = [0] * len(self.places)
        for targets in self.splits:
            for number in bits(targets):
                found[number] |= targets & ~(1 << number)

        def onward(number: int, target: int) -> int:
            company = found[number] & self.at[self.places[number]] & ~(1 << number)
            together = union(self.next[other] for other in bits(company)) & ~(1 << target)
            return found[number] & ~held[number] | together

        # One branch moves, and then the other, which is the same on the transposed relation.
        while True:
            self._spread(found, onward)
            if (mirrored := _transposed(found)) == found:
                return found
            found[:] = map(or_, found, mirrored)

    @cached_property
    def _missed(self) -> list[int]:
        """For each node, those that can have run without their writes reaching it."""
        running = [others & ~held for held, others in zip(*self._waiting, strict=True)]
        found = _transposed(running)
        both_running = list(map(and_, running, found))
        arriving = _transposed(self.certain_after)
        merged = [
            union(arriving[each] for each in bits(self.at[place])) if self.is_meeting(number) else 0
            for number, place in enumerate(self.places)
        ]

        def onward(number: int, target: int) -> int:
            required = self._need_all and self._required(number, target, self.certain_before)
            return found[number] & ~merged[number] & ~(required & ~left_behind)

        left_behind = 0
        self._spread(found, onward)
        # A join can't vouch for the visit of an earlier pass.
        if left_behind := union(mask & 1 << number for number, mask in enumerate(found)):
            self._spread(found, onward)
        return [found[n] & ~merged[n] | both for n, both in enumerate(both_running)]

    def _spread(self, found: list[int], onward: Callable[[int, int], int]) -> None:
        """Adds what each edge carries to its target, until nothing is new."""
        todo = set(self._order)
        while todo:
            for number in (number for number in self._order if number in todo):
                todo.remove(number)
                for target in bits(self.next[number]):
                    if new := onward(number, target) & ~found[target]:
                        found[target] |= new
                        todo.add(target)


def _ports_together(node: NodePlan | None) -> Iterator[list[str]]:
    if node and node.behaviour:
        yield node.behaviour.ports_together()
    if node and node.inner and len(node.exits) > 1 and node.inner.has_splits:
        yield from map(list, exits_together(node.inner))


def _common(
    order: list[int], found: list[int], options: Callable[[int, list[int]], Iterable[int]]
) -> list[int]:
    """Narrows each set to what all of its options have. Starting wide takes every loop to end."""
    while True:
        before = list(found)
        for number in order:
            found[number] &= reduce(and_, list(options(number, found)) or [0])
        if found == before:
            return found


def _transposed(rows: list[int]) -> list[int]:
    """By way of text, since slicing is far quicker than a loop over the bits."""
    size = len(rows)
    text = "".join(f"{row:0{size}b}" for row in reversed(rows))
    return [int(text[column::size], 2) for column in reversed(range(size))]
