"""Works out which nodes can run in the same step.

Two branches are followed as a pair, one step at a time, from each fork. A branch that has come to a join
stays there while the other moves. Conditions are taken to go either way.
"""

from collections import deque
from collections.abc import Callable
from functools import cache, reduce
from operator import or_

from graphwright.language.names import exit_name
from graphwright.language.plan import GraphPlan
from graphwright.language.topology import bits
from graphwright_nodes.kit.graph import END, START


def ways_out(plan: GraphPlan, name: str) -> list[list[str]]:
    """The targets of each port that a visit may leave by. Failing the run is no way out."""
    node, routes = plan.nodes.get(name), plan.routes.get(name, {})
    ports = dict.fromkeys([*(node.ports if node else ()), *routes])
    return [routes.get(port, []) for port in ports]


def certain_targets(plan: GraphPlan, name: str) -> set[str]:
    ways = ways_out(plan, name)
    return set.intersection(*map(set, ways)) if ways else set()


class Lockstep:
    """`beside[n]` is the set of nodes that another branch can be at while one is at node `n`."""

    def __init__(self, plan: GraphPlan) -> None:
        self.plan, self.topology = plan, plan.topology
        names = self.topology.names
        self.joins = self.topology.mask(name for name, node in plan.nodes.items() if node.gathers)
        # A named exit stays reached, so it is like a join that never goes on.
        self.waiting = self.joins | self.topology.mask(filter(exit_name, names))
        self.later = [self.topology.later[name] for name in names]
        self.earlier = [self.topology.earlier[name] for name in names]
        self.next = [self.topology.mask(self.topology.graph.succ[name]) for name in names]
        self.forks = [fork for name in names for fork in self.forks_at(name)]

    def pairs(self, *, until_overtaken: bool = False) -> list[int]:
        """With `until_overtaken`, a pair is followed no further once one branch is behind the other."""
        return self._follow(self.forks, self.next, self._overtaken() if until_overtaken else None)

    def certain_pairs(self) -> list[int]:
        """The pairs that every run brings about, unless it fails first."""
        certain = [self.topology.mask(certain_targets(self.plan, name)) for name in self.topology.names]
        reached, frontier = 0, 1 << self.topology.index[START]
        while frontier:
            reached |= frontier
            frontier = _image(certain, frontier) & ~reached
        moves = [targets & ~self.waiting for targets in certain]
        forks = [(moves[n], moves[n]) for n in bits(reached)]
        return self._follow(forks, moves, None)

    def forks_at(self, name: str) -> list[tuple[int, int]]:
        """Pairs of sets whose members one visit of the node can start together."""
        mask, routes = self.topology.mask, self.plan.routes.get(name, {})
        together = [(port, port) for port in routes]
        if (node := self.plan.nodes.get(name)) and node.behaviour:
            several = mask(
                target for port in node.behaviour.ports_together() for target in routes.get(port, [])
            )
            together += exits_together(node.inner) if node.inner and len(node.exits) > 1 else []
        else:
            several = 0
        return [
            (several, several),
            *((mask(routes.get(a, [])), mask(routes.get(b, []))) for a, b in together),
        ]

    def _overtaken(self) -> list[int]:
        return [
            later & ~self.waiting | (0 if self.waiting >> node & 1 else self.earlier[node])
            for node, later in enumerate(self.later)
        ]

    def _follow(self, forks: list[tuple[int, int]], moves: list[int], ended: list[int] | None) -> list[int]:
        beside, fresh = [0] * len(moves), [0] * len(moves)
        todo: deque[int] = deque()
        image = _imaging(moves)

        def add(nodes: int, others: int) -> None:
            for node in bits(nodes if others else 0):
                if new := others & ~beside[node] & ~(1 << node):
                    beside[node] |= new
                    if not fresh[node]:
                        todo.append(node)
                    fresh[node] |= new

        for nodes, others in forks:
            add(nodes, others)
        while todo:
            node = todo.popleft()
            others, fresh[node] = fresh[node] & ~(ended[node] if ended else 0), 0
            running, waiting = others & ~self.waiting, others & self.waiting
            if not self.waiting >> node & 1:
                add(moves[node], image(running) | waiting)
            else:
                add(1 << node, image(running))
                self._leave_joins(node, waiting, moves, add)
        return beside

    def _leave_joins(self, node: int, others: int, moves: list[int], add: Callable[[int, int], None]) -> None:
        for other in bits(others):
            first, second = self._may_go(node, other), self._may_go(other, node)
            if first and second:
                add(moves[node], moves[other])
            if first and self._may_stay(other):
                add(moves[node], 1 << other)
            if second and self._may_stay(node):
                add(1 << node, moves[other])

    def _may_go(self, join: int, other: int) -> bool:
        return bool(self.joins >> join & 1) and not self.later[other] >> join & 1

    def _may_stay(self, node: int) -> bool:
        return not self.joins >> node & 1 or bool(self.earlier[node] & self.joins)


def _image(moves: list[int], mask: int) -> int:
    image = 0
    for node in bits(mask):
        image |= moves[node]
    return image


def _imaging(moves: list[int]) -> Callable[[int], int]:
    """`_image` a word at a time: a wide fork's branches have nearly the same sets, and share the work."""
    of_word = cache(lambda word: _image(moves, word))
    words = [0xFFFFFFFF << shift for shift in range(0, len(moves), 32)]
    return lambda mask: reduce(or_, (of_word(mask & word) for word in words if mask & word), 0)


def exits_together(inner: GraphPlan) -> list[tuple[str, str]]:
    topology, beside = inner.topology, Lockstep(inner).pairs()
    reached = [name for name in inner.exits if f"{END}:{name}" in topology.index]
    return [
        (name, other)
        for name in reached
        for target in topology.members(beside[topology.index[f"{END}:{name}"]])
        if (other := exit_name(target))
    ]
