"""Builds the plan of a document."""

from collections import defaultdict
from collections.abc import Callable

from pydantic import ValidationError

from graphwright.language.document import MAX_NESTING, MAX_NODES_IN_ALL, Document, parse_document
from graphwright.language.mentions import config_to_run, mentions_of
from graphwright.language.plan import GraphPlan, NodePlan, SavedFault
from graphwright.language.state import Fields
from graphwright_nodes.kit import Graph, Json
from graphwright_nodes.kit.graph import Node
from graphwright_nodes.registry import node_types

# Gives the saved workflow with an id, as JSON, or None.
Lookup = Callable[[str], Json]


class Planner:
    """Plans one document. Afterwards `fetched` holds the saved workflows that the file itself lacks.

    It leaves out a saved workflow that would pass `max_nodes`, so that any walk through a plan is short.
    """

    def __init__(
        self, lookup: Lookup | None = None, own_id: str | None = None, max_nodes: float = MAX_NODES_IN_ALL
    ) -> None:
        self.fetched: dict[str, Json] = {}
        self._lookup, self._max_nodes = lookup, max_nodes
        self._open_ids = [own_id] if own_id else []
        self._files: list[Document] = []
        # For each of `_files`, its nodes so far.
        self._sizes: list[int] = []
        self._parsed: dict[str, Document] = {}
        self._planned: dict[int, GraphPlan] = {}

    def plan(self, document: Document) -> GraphPlan:
        if id(document) not in self._planned:
            self._files.append(document)
            self._sizes.append(0)
            self._planned[id(document)] = self._graph(document, document.state, shares_state=False)
            self._files.pop()
            self._sizes.pop()
        return self._planned[id(document)]

    def _graph(self, graph: Graph, fields: Fields, *, shares_state: bool) -> GraphPlan:
        self._sizes[-1] += len(graph.nodes)
        wired = defaultdict(list)
        for edge in graph.edges:
            wired[edge.source].append(edge.port)
        nodes = [self._node(node, index, fields, wired[node.id]) for index, node in enumerate(graph.nodes)]
        return GraphPlan(graph, fields, shares_state, nodes, self._files[-1].branches == "independent")

    def _node(self, spec: Node, index: int, fields: Fields, wired: list[str]) -> NodePlan:
        kind = node_types().get(spec.type)
        node = NodePlan(spec, index, fields, mentions_of(spec), kind)
        if kind is None:
            return node
        try:
            config = kind.Config.model_validate(config_to_run(spec, node.mentions))
            node.behaviour = kind(config).with_wired_ports(wired)
        except ValidationError as error:
            node.faults = error.errors()
            return node
        nesting = node.nesting = node.behaviour.inner()
        if nesting and nesting.graph:
            shares = nesting.graph.state is None and nesting.may_share_state
            inner_fields = fields if shares else nesting.graph.state or {}
            node.inner = self._graph(nesting.graph, inner_fields, shares_state=shares)
        elif nesting and nesting.workflow is not None:
            node.inner, node.inner_fault = self._saved(nesting.workflow)
        for name, workflow in node.behaviour.workflows().items():
            plan, fault = self._saved(workflow)
            if plan:
                node.called[name] = plan
            elif fault:
                node.called_faults[workflow] = fault
        return node

    def _saved(self, workflow: str) -> tuple[GraphPlan | None, SavedFault | None]:
        """A saved workflow's plan, or the reason that it has none."""
        if workflow in self._open_ids:
            return None, "recursive"
        if len(self._files) > MAX_NESTING:
            return None, "too-deep"
        if (document := self._find(workflow)) is None:
            return None, "missing"
        self._open_ids.append(workflow)
        plan = self.plan(document)
        self._open_ids.pop()
        if self._sizes[-1] + plan.size > self._max_nodes:
            return None, "too-many-nodes"
        self._sizes[-1] += plan.size
        return plan, None

    def _find(self, workflow: str) -> Document | None:
        for file in reversed(self._files):
            if workflow in file.workflows:
                return file.workflows[workflow]
        if workflow not in self._parsed and self._lookup and (raw := self._lookup(workflow)) is not None:
            self.fetched[workflow] = raw
            self._parsed[workflow] = parse_document(raw)
        return self._parsed.get(workflow)


def standalone(raw: Json, fetched: dict[str, Json]) -> Json:
    """The document with the saved workflows that it uses inside it."""
    return {**raw, "workflows": {**raw.get("workflows", {}), **fetched}} if fetched else raw
