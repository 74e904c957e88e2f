"""Follows approvals' first choices to the nodes where those of parallel approvals meet."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, product
from typing import Any, NamedTuple

import networkx as nx

from graphwright.language.branching.parallel import Parallel, strands
from graphwright.language.branching.steps import Lockstep
from graphwright.language.names import exit_name
from graphwright.language.plan import GraphPlan, NodePlan
from graphwright_nodes.kit.graph import END, Edge


class SignOff(NamedTuple):
    """A port that follows a person's consent: an approval's first choice, or a subgraph's port after one."""

    node: str
    port: str


class SignOffs:
    def __init__(self, plan: GraphPlan, known: dict[GraphPlan, "SignOffs"] | None = None) -> None:
        self.plan, self._topology = plan, plan.topology
        known = {} if known is None else known
        self._inner: dict[str, SignOffs] = {}
        # Each with the sign-offs inside its node that lead to it.
        self._all: dict[SignOff, set[SignOff]] = {}
        for node in (plan.nodes[name] for name in self._topology.names if name in plan.nodes):
            if node.behaviour and (port := node.behaviour.consent_port()):
                self._all[SignOff(node.id, port)] = set()
            elif node.inner and node.nesting and node.nesting.leaves_by_exits:
                if node.inner not in known:
                    known[node.inner] = SignOffs(node.inner, known)
                inner = self._inner[node.id] = known[node.inner]
                for origin, port in inner._endings:
                    self._all.setdefault(SignOff(node.id, port), set()).add(origin)
        self._askers = {sign_off.node for sign_off in self._all}

    @cached_property
    def parallel(self) -> Parallel:
        return Parallel(Lockstep(self.plan))

    def unclear_meetings(self) -> Iterator[tuple[str, SignOff, SignOff]]:
        """Each node or named exit that doesn't say what it needs, with two sign-offs that meet there."""
        if len(self._all) < 2:
            return
        for name, strand in strands(self._onward, self._all).items():
            if name != strand or name in self._all or name == END or self._is_clear(name):
                continue
            before = nx.ancestors(self._onward, name)
            paths: nx.DiGraph[Any] = nx.DiGraph(self._onward.subgraph([name, *before]))
            for pair in combinations([sign_off for sign_off in self._all if sign_off in before], 2):
                if self._are_parallel(*pair) and strands(paths, pair)[name] == name:
                    yield name, *pair
                    break

    def behind(self, edge: Edge) -> set[SignOff]:
        """The sign-offs that lead to this edge."""
        if (own := SignOff(edge.source, edge.port)) in self._all:
            return {own}
        if edge.source not in self._onward or edge.port not in self._ports_on(self.plan.nodes[edge.source]):
            return set()
        return self._all.keys() & nx.ancestors(self._onward, edge.source)

    def is_decisive(self, sign_off: SignOff, target: str) -> bool:
        """Whether its node's other answers keep the branch from `target`."""
        inner = self._inner.get(sign_off.node)
        if inner and not all(inner._decides(origin, sign_off.port) for origin in self._all[sign_off]):
            return False
        return target not in self._after_refusal(sign_off)

    def _decides(self, sign_off: SignOff, port: str) -> bool:
        """Whether the subgraph that holds this graph leaves by `port` only with the sign-off."""
        if port != "out":
            return self.is_decisive(sign_off, f"{END}:{port}")
        return all(
            any(self._never_just_ends(sign_off.node, name) for name in self.plan.targets(sign_off.node, way))
            for way in self._refusals(sign_off)
            if way != "expired" or self.plan.targets(sign_off.node, way)
        )

    def _never_just_ends(self, source: str, name: str) -> bool:
        """Whether a branch that goes to `name` must fail, loop back or take a named exit."""
        todo, seen = [(source, name)], set()
        while todo:
            source, name = todo.pop()
            if name == END:
                return False
            if name in seen or name not in self.plan.nodes or not self._topology.is_before(source, name):
                continue
            seen.add(name)
            for port in self.plan.nodes[name].ports:
                todo += [(name, target) for target in self.plan.targets(name, port) or [END]]
        return True

    def _refusals(self, sign_off: SignOff) -> list[str]:
        ports = self.plan.nodes[sign_off.node].ports
        return [port for port in ports if SignOff(sign_off.node, port) not in self._all]

    def _after_refusal(self, sign_off: SignOff) -> set[str]:
        """What the node's other answers lead to within this pass, unless someone else is asked first."""
        topology, node = self._topology, sign_off.node
        todo = [name for port in self._refusals(sign_off) for name in self.plan.targets(node, port)]
        seen: set[str] = set()
        while todo:
            if (name := todo.pop()) not in seen and name in topology.index and topology.is_before(node, name):
                seen.add(name)
                todo += () if name in self._askers else topology.graph.succ[name]
        return seen

    def _is_clear(self, name: str) -> bool:
        node = self.plan.nodes.get(name)
        if node is None:
            return not exit_name(name)
        return node.gathers and node.spec.config.get("require") is not None

    def _are_parallel(self, first: SignOff, second: SignOff) -> bool:
        if first.node != second.node:
            return self.parallel.nodes(first.node, second.node)
        one, other = self._all[first], self._all[second]
        return any(self._inner[first.node]._are_parallel(*pair) for pair in product(one - other, other - one))

    def _ports_on(self, node: NodePlan) -> list[str]:
        """The ports that carry a consent on. One that asks again starts a sign-off of its own."""
        if node.id in self._askers:
            return []
        return node.ports[:1] if node.gathers else [port for port in node.ports if port != "expired"]

    @cached_property
    def _onward(self) -> "nx.DiGraph[Any]":
        """The sign-offs, and the nodes and ends that they lead to."""
        graph: nx.DiGraph[Any] = nx.DiGraph()
        graph.add_nodes_from(self._all)
        todo: list[tuple[SignOff | str, str]] = [(s, to) for s in self._all for to in self.plan.targets(*s)]
        while todo:
            source, name = todo.pop()
            if name not in graph and (node := self.plan.nodes.get(name)):
                todo += [(name, to) for port in self._ports_on(node) for to in self.plan.targets(name, port)]
            graph.add_edge(source, name)
        return graph

    @cached_property
    def _endings(self) -> list[tuple[SignOff, str]]:
        """Each sign-off, with each port that it makes the subgraph around this graph leave by."""
        found = []
        for sign_off in self._all:
            reached = nx.descendants(self._onward, sign_off)
            ports = sorted(filter(None, map(exit_name, reached)))
            if END in reached or not (ports or reached & (self._askers - {sign_off.node})):
                ports.append("out")
            found += [(sign_off, port) for port in ports]
        return found
