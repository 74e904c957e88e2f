"""Checks that a drawing takes the same steps as LangGraph, whichever way each conditional edge goes.

Plain edges and conditional ones always do. These may not:

- An edge from several nodes fires as soon as all have run. A join also waits for every other branch.
- LangGraph releases all deferred nodes together. Joins go one after the other.
- LangGraph merges the writes of `Send`s last, in the order of sending. We merge by node.
- LangGraph's parallel nodes share their objects, and an `Overwrite` wins. For us both are conflicts.
"""

from collections.abc import Iterator, Mapping
from itertools import combinations, product
from typing import NamedTuple

from graphwright.importing.description import PROGRAM_START, Choice, GraphDescription
from graphwright.language.plan import GraphPlan
from graphwright.runtime.frame import first_joins
from graphwright_nodes.support.programs.routes import PROGRAM_END

_MAX_WAYS = 50_000


class Wait(NamedTuple):
    """An edge from several nodes or, with no sources, a deferred node."""

    sources: tuple[str, ...]
    target: str


class _Step(NamedTuple):
    nodes: frozenset[str]
    # Each wait that has begun, with a source that has run. That is None for a deferred node.
    arrived: frozenset[tuple[Wait, str | None]]


class _Difference(Exception):
    pass


def timing_difference(graph: GraphDescription, plan: GraphPlan, joins: Mapping[Wait, str]) -> str | None:
    try:
        _Explorer(graph, plan, joins).explore()
    except _Difference as difference:
        return str(difference)
    return None


class _Explorer:
    def __init__(self, graph: GraphDescription, plan: GraphPlan, joins: Mapping[Wait, str]) -> None:
        self._graph, self._plan, self._joins = graph, plan, joins
        self._sent_to = set(graph.sent_to)
        # The nodes that must have a step to themselves, and why.
        self._alone = {
            **{name: "gives an Overwrite" for name, node in graph.nodes.items() if node.overwrites},
            **{
                name: "changes the state in place"
                for name, node in graph.nodes.items()
                if node.changes_in_place
            },
            **dict.fromkeys(self._sent_to, "gets a Send"),
        }
        self._ways = 0

    def explore(self) -> None:
        if not (self._joins or self._sent_to or (self._alone and self._may_fork())):
            return
        for name in sorted(self._sent_to):
            if self._graph.nodes[name].changes_in_place:
                raise _Difference(
                    f"`{name}` changes what it is sent in place, which may be part of the state"
                )
        for wait in self._joins:
            if wait.target in self._sent_to:
                raise _Difference(f"`{wait.target}` both waits for other nodes and gets a Send")
        todo = [_Step(frozenset([PROGRAM_START]), frozenset())]
        seen = set(todo)
        for step in todo:
            if len(step.nodes) > 1 and (name := min(step.nodes & self._alone.keys(), default="")):
                other = min(step.nodes - {name})
                raise _Difference(f"`{name}` {self._alone[name]} and may run in one step with `{other}`")
            for target in self._sent_to:
                if len(sources := sorted(name for name in step.nodes if self._leads_to(name, target))) > 1:
                    raise _Difference(f"`{sources[0]}` and `{sources[1]}` may send to `{target}` in one step")
            for reached in self._reached_from(step.nodes):
                if (after := self._after(step, reached)) not in seen:
                    seen.add(after)
                    todo.append(after)

    def _may_fork(self) -> bool:
        """A choice that doesn't show how many it takes counts as one here. More are a `write-conflict`."""
        nodes = self._graph.nodes.values()
        return any(len(n.edges) + len(n.choices) > 1 or any(c.several for c in n.choices) for n in nodes)

    def _leads_to(self, name: str, target: str) -> bool:
        node = self._graph.nodes[name]
        return target in node.edges or any(target in choice.labels for choice in node.choices)

    def _reached_from(self, names: frozenset[str]) -> Iterator[set[str]]:
        nodes = [self._graph.nodes[name] for name in names]
        always = {to for node in nodes for to in node.edges}
        for picked in product(*(list(self._picks(choice)) for node in nodes for choice in node.choices)):
            self._count()
            yield always.union(*picked) - {PROGRAM_END}

    def _picks(self, choice: Choice) -> Iterator[tuple[str, ...]]:
        names = sorted(choice.labels.keys() - {PROGRAM_END})
        for size in range((1 if choice.several is False else len(names)) + 1):
            for pick in combinations(names, size):
                self._count()
                yield pick

    def _count(self) -> None:
        self._ways += 1
        if self._ways > _MAX_WAYS:
            raise _Difference("it has too many ways to branch for us to check that its steps stay the same")

    def _after(self, step: _Step, reached: set[str]) -> _Step:
        nodes = self._graph.nodes
        direct = frozenset(name for name in reached if not nodes[name].defer)
        arrived = {*step.arrived, *((Wait((), name), None) for name in reached - direct)}
        arrived |= {(wait, name) for wait in self._joins for name in step.nodes if name in wait.sources}
        begun = {wait for wait, _ in arrived}
        ready = {wait for wait in begun if all((wait, name) in arrived for name in wait.sources)}
        at_once = {wait for wait in ready if not nodes[wait.target].defer}
        if direct and at_once:
            raise _Difference(
                f"`{min(at_once).target}` waits for several nodes and may run beside `{min(direct)}`"
            )
        firing = at_once or (set() if direct else ready)
        first = first_joins(self._plan, [self._joins[wait] for wait in begun])
        if firing and set(first) != {self._joins[wait] for wait in firing}:
            raise _Difference(f"`{min(firing).target}` and another node wait for their turn at the same time")
        waiting = frozenset(each for each in arrived if each[0] not in firing)
        return _Step(direct | {wait.target for wait in firing}, waiting)
