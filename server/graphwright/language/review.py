"""Which of a workflow's writes a person may still review. Callers must not see those before the run ends."""

from collections.abc import Callable
from functools import cache, cached_property

import networkx as nx

from graphwright.language.checks.apart import parallel_pairs
from graphwright.language.plan import GraphPlan, NodePlan
from graphwright_nodes.registry import node_types

# No field can have this name.
_MODELS = "_models"


def is_model(node: NodePlan) -> bool:
    return bool(node.kind and node.kind.category == "Models")


def _may_call_model(node: NodePlan) -> bool:
    allowed = map(node_types().get, node.planned.allow.types if node.planned else ())
    return any(kind and kind.category == "Models" for kind in (node.kind, *allowed))


def _at_any_depth(test: Callable[[NodePlan], bool]) -> Callable[[NodePlan], bool]:
    @cache
    def holds(node: NodePlan) -> bool:
        return test(node) or any(holds(inner) for graph in node.graphs for inner in graph.listed)

    return holds


class Review:
    def __init__(self, plan: GraphPlan, outputs: list[str]) -> None:
        self._plan, self._outputs = plan, outputs
        self._asks = _at_any_depth(lambda node: bool(node.behaviour and node.behaviour.asks_people()))
        self._calls_model = _at_any_depth(_may_call_model)
        # By path, the nodes that work on the workflow's own fields, and those that an approval can follow.
        self._nodes: dict[str, NodePlan] = {}
        self._followed: set[str] = set()
        self._walk(plan, "", followed_outside=False)

    def node(self, path: str) -> NodePlan | None:
        """The node at a path, if its fields are the workflow's own and not those of a graph inside."""
        return self._nodes.get(path)

    def leads_to(self, first: str, second: str) -> bool:
        """Whether edges lead from the node at one path to the node at the other."""
        graph: GraphPlan | None = self._plan
        for one, other in zip(first.split("/"), second.split("/"), strict=False):
            if graph and one != other:
                edges, start, end = graph.topology.graph, one.partition("[")[0], other.partition("[")[0]
                return start in edges and end in nx.descendants(edges, start)
            graph = graph and graph.graph_at(one)
        return True

    def is_final(self, path: str) -> bool:
        """Whether no approval can come once this node has started."""
        return path not in self._followed and not self._asks(self._nodes[path])

    def streamed_output(self, path: str) -> str | None:
        """The output that a node's tokens go into, if a caller may see them as they come."""
        node = self.node(path)
        field = node.behaviour.streams_to(node.fields) if node and node.behaviour else None
        if field is None or field not in self._outputs or not self.is_final(path):
            return None
        # A reducer of the author's own may keep any part of a write out of the field. So may a further write.
        combine = self._plan.fields[field].combine
        is_rewritten = field in self._nodes[path].spec.then and combine != "add"
        return None if is_rewritten or not isinstance(combine, str) else field

    @cached_property
    def draft_fields(self) -> set[str]:
        """What a model writes before an approval, what is made from that, and the outputs that one shows."""
        flow: nx.DiGraph[str] = nx.DiGraph()
        flow.add_node(_MODELS)
        shown: set[str] = set()
        for path, node in self._nodes.items():
            for field in node.spec.then if path in self._followed else ():
                flow.add_edges_from((source, field) for source in node.then_sources_of(field))
            if node.shared_nodes:
                continue
            if path in self._followed or (node.nesting and self._asks(node)):
                for field in node.own_writes:
                    sources = [_MODELS] if self._calls_model(node) else node.sources_of(field)
                    flow.add_edges_from((source, field) for source in sources)
            if self._asks(node) and not self._calls_model(node):
                shown.update(node.own_reads)
        return nx.descendants(flow, _MODELS) | shown.intersection(self._outputs)

    def _walk(self, graph: GraphPlan, prefix: str, *, followed_outside: bool) -> None:
        followed = self._before_an_approval(graph)
        for name, node in graph.nodes.items():
            path = prefix + name
            self._nodes[path] = node
            if followed_outside or name in followed:
                self._followed.add(path)
            if node.inner and node.inner.shares_state:
                self._walk(node.inner, f"{path}/", followed_outside=path in self._followed)

    def _before_an_approval(self, graph: GraphPlan) -> set[str]:
        """The nodes that lead to an approval, or that can run while another branch is on its way to one."""
        topology = graph.topology
        asking = [name for name, node in graph.nodes.items() if name in topology.index and self._asks(node)]
        if not asking:
            return set()
        upstream = nx.bfs_layers(topology.graph.reverse(copy=False), asking)
        leading = topology.mask(name for layer in upstream for name in layer)
        return {
            name
            for name, beside in zip(topology.names, parallel_pairs(graph), strict=True)
            if (topology.mask(topology.graph.succ[name]) | beside) & leading
        }
