"""A document with its types, ports and inner graphs looked up: what the checker and the compiler read."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any, Literal

from pydantic_core import ErrorDetails

from graphwright.language.document import Document, Path
from graphwright.language.mentions import Mention
from graphwright.language.names import exit_name
from graphwright.language.state import Fields
from graphwright.language.topology import Topology
from graphwright.python_source import BadSource, code_state_use
from graphwright_nodes.kit import Graph, Inner, NodeType
from graphwright_nodes.kit.graph import Edge, Node, Retry
from graphwright_nodes.kit.planned import Planned

SPARE_STEPS = 100

SavedFault = Literal["missing", "recursive", "too-deep", "too-many-nodes"]


@dataclass(eq=False)
class NodePlan:
    spec: Node
    index: int
    fields: Fields
    mentions: list[Mention]
    kind: type[NodeType[Any]] | None
    # None when the type is unknown or the config has `faults`.
    behaviour: NodeType[Any] | None = None
    faults: list[ErrorDetails] = field(default_factory=list)
    nesting: Inner | None = None
    inner: "GraphPlan | None" = None
    # Why there is no `inner` though the node names a saved workflow.
    inner_fault: SavedFault | None = None
    # The saved workflows that the node calls, by its names for them; and why, for each id that it can't.
    called: dict[str, "GraphPlan"] = field(default_factory=dict)
    called_faults: dict[str, SavedFault] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.spec.id

    @property
    def gathers(self) -> bool:
        return bool(self.kind and self.kind.gathers)

    @property
    def requires_all(self) -> bool:
        """Whether it is a join that goes on only if every edge into it was taken."""
        return self.gathers and self.spec.config.get("require") == "all"

    @property
    def consent_port(self) -> str | None:
        return self.behaviour.consent_port() if self.behaviour else None

    @cached_property
    def has_approval(self) -> bool:
        """Whether it is an approval, or has one at any depth."""
        inner = (node for graph in self.graphs for node in graph.listed)
        may_plan_one = self.planned and "approval" in self.planned.allow.types
        return bool(self.consent_port or may_plan_one) or any(node.has_approval for node in inner)

    @property
    def retry(self) -> Retry | None:
        """The retry policy in force."""
        return self.spec.retry or (Retry() if self.kind and self.kind.retries_by_default else None)

    @property
    def planned(self) -> Planned | None:
        """Set if its graph is made at run time. Then it has no `inner`: see `runtime/locating.py`."""
        return self.nesting.planned if self.nesting else None

    @property
    def is_understood(self) -> bool:
        return self.behaviour is not None and (not self.nesting or bool(self.inner or self.planned))

    @property
    def graphs(self) -> list["GraphPlan"]:
        return [*([self.inner] if self.inner else []), *self.called.values()]

    def settings_naming(self, workflow: str) -> list[Path]:
        return [m.path for m in self.mentions if m.role == "workflow" and m.text == workflow]

    @property
    def exits(self) -> list[str]:
        return self.inner.exits if self.inner and self.nesting and self.nesting.leaves_by_exits else []

    @cached_property
    def ports(self) -> list[str]:
        if self.behaviour:
            return list(dict.fromkeys([*self.behaviour.ports(), *self.exits]))
        named = [mention.text for mention in self.mentions if mention.role == "port"]
        return named or (starter_ports(self.kind) if self.kind else [])

    @property
    def shared_nodes(self) -> list["NodePlan"]:
        return list(self.inner.nodes.values()) if self.inner and self.inner.shares_state else []

    @cached_property
    def _own_mentions(self) -> list[Mention]:
        """A node's "own" reads and writes are those of its work, which `then` follows."""
        return [mention for mention in self.mentions if not mention.is_in_then]

    @cached_property
    def unnamed_fields(self) -> list[str]:
        return self.behaviour.unnamed_fields(self.fields) if self.behaviour else []

    @cached_property
    def reads(self) -> list[str]:
        later = [name for field in self.spec.then for name in self.then_sources_of(field)]
        return list(dict.fromkeys([*self.own_reads, *later]))

    @cached_property
    def own_reads(self) -> list[str]:
        names = [name for m in self._own_mentions if not m.is_inner for name in m.readable_names()]
        names += [*self.unnamed_fields, *(name for node in self.shared_nodes for name in node.reads)]
        return [name for name in dict.fromkeys(names) if name in self.fields]

    @cached_property
    def depends_on(self) -> list[str]:
        """Every name whose value may change the node's own work, also those that `own_reads` can't list."""
        names = [*self.own_reads, *("_run" for m in self._own_mentions if "_run" in m.readable_names())]
        for mention in self.mentions:
            try:
                use = code_state_use(mention.text) if mention.role == "code" else None
            except BadSource:
                continue
            names += [
                *(self.fields if use and use.whole else ()),
                *(["_run"] if use and use.uses_run else ()),
            ]
        return list(dict.fromkeys(names))

    @cached_property
    def all_reads(self) -> set[str]:
        """Every field that it may read, also by code that takes the whole state, at any depth."""
        inner = (name for node in self.shared_nodes for name in node.all_reads)
        return {*self.reads, *self.depends_on, *inner} & self.fields.keys()

    def value_of(self, key: Mention) -> Mention | None:
        """The expression under a key that names a field."""
        return self._values.get(key.path) if key.is_key else None

    @cached_property
    def _values(self) -> dict[Path, Mention]:
        return {m.path: m for m in self.mentions if m.role == "expression" and not m.is_key}

    def sources_of(self, written: str) -> list[str]:
        """The fields that a write may come from: those of its own expression, if it has one."""
        own = [] if self.nesting else self._expressions_for(written)
        return [name for m in own for name in m.readable_names()] if own else self.depends_on

    def then_sources_of(self, written: str) -> list[str]:
        """The fields that a write of `then` comes from."""
        own = [m for m in self.mentions if m.path == ("then", written)]
        return [name for m in own for name in m.readable_names() if name in self.fields]

    def inner_sources_of(self, written: str) -> list[str]:
        """The inner graph's fields that a write may come from."""
        own = [m for m in self._expressions_for(written) if m.is_inner]
        return [written] if self.shared_nodes else [name for m in own for name in m.readable_names()]

    def _expressions_for(self, written: str) -> list[Mention]:
        return [m for m in self.mentions if m.role == "expression" and m.path[2:] == (written,)]

    @cached_property
    def writes(self) -> list[str]:
        return list(dict.fromkeys([*self.own_writes, *(f for f in self.spec.then if f in self.fields)]))

    @cached_property
    def own_writes(self) -> list[str]:
        names = [*self._fields_with("write", "edit"), *(f for node in self.shared_nodes for f in node.writes)]
        return list(dict.fromkeys([*names, *self.unnamed_fields]))

    @cached_property
    def overwrites(self) -> set[str]:
        own = self.behaviour.overwrites() if self.behaviour else []
        return {*own, *self._fields_with("edit"), *(f for node in self.shared_nodes for f in node.overwrites)}

    def reduced_writes(self, name: str) -> list[Mention]:
        """The settings that write a field through its reducer. `overwrite` doesn't cover `then`."""
        skips = self.behaviour is not None and name in self.behaviour.overwrites()
        writes = (m for m in self.mentions if m.text == name and m.access == "write" and not m.is_inner)
        return [m for m in writes if m.is_in_then or not skips]

    def _fields_with(self, *access: str) -> list[str]:
        return [
            m.text
            for m in self._own_mentions
            if m.access in access and not m.is_inner and m.text in self.fields
        ]


@dataclass(eq=False)
class GraphPlan:
    spec: Graph
    fields: Fields
    shares_state: bool
    # In the file's order, doubles included.
    listed: list[NodePlan]
    is_independent: bool

    @property
    def document(self) -> Document:
        """For the plan of a whole workflow, not of a graph that is drawn inside a node."""
        assert isinstance(self.spec, Document)
        return self.spec

    @cached_property
    def nodes(self) -> dict[str, NodePlan]:
        return {node.id: node for node in self.listed}

    @cached_property
    def routes(self) -> dict[str, dict[str, list[str]]]:
        """Source, then port, to targets."""
        routes: dict[str, dict[str, list[str]]] = {}
        for edge in dict.fromkeys(self.spec.edges):
            routes.setdefault(edge.source, {}).setdefault(edge.port, []).append(edge.target)
        return routes

    @cached_property
    def has_splits(self) -> bool:
        """Whether one visit may start several branches. Without that, both modes work the same."""
        several = (node.exits or (node.behaviour and node.behaviour.ports_together()) for node in self.listed)
        return any(len(targets) > 1 for ports in self.routes.values() for targets in ports.values()) or any(
            len(ports or ()) > 1 for ports in several
        )

    def targets(self, source: str, port: str) -> list[str]:
        return self.routes.get(source, {}).get(port, [])

    def edges_into(self, target: str) -> list[Edge]:
        return self._incoming.get(target, [])

    @cached_property
    def _incoming(self) -> dict[str, list[Edge]]:
        incoming: dict[str, list[Edge]] = {}
        for edge in dict.fromkeys(self.spec.edges):
            incoming.setdefault(edge.target, []).append(edge)
        return incoming

    @cached_property
    def exits(self) -> list[str]:
        return list(dict.fromkeys(name for edge in self.spec.edges if (name := exit_name(edge.target))))

    @cached_property
    def topology(self) -> Topology:
        edges = [edge for edge in self.spec.edges if edge.target in self.nodes or exit_name(edge.target)]
        return Topology((edge.source, edge.target) for edge in edges)

    @cached_property
    def consents(self) -> dict[str, list[Edge]]:
        """For each approval that a loop may ask again, the edges that only it leads to a `requires_all`."""
        topology, found = self.topology, {}
        edges = [e for node in self.listed if node.requires_all for e in self.edges_into(node.id)]
        for node in self.listed if edges else ():
            if node.has_approval and topology.loop_near(node.id):
                behind = topology.only_through(node.id)
                found[node.id] = [edge for edge in edges if edge.source in behind]
        return found

    @cached_property
    def depth(self) -> int:
        return max((1 + graph.depth for node in self.listed for graph in node.graphs), default=0)

    @cached_property
    def size(self) -> int:
        """Its nodes at any depth, with those of a saved workflow once for each use."""
        return sum(1 + sum(graph.size for graph in node.graphs) for node in self.listed)

    @property
    def max_steps(self) -> int:
        return self.spec.max_steps or len(self.nodes) + SPARE_STEPS

    def find(self, path: str) -> NodePlan | None:
        """The node at a path such as `outer/inner` or `each[2]/inner`."""
        scope, _, name = path.rpartition("/")
        graph = self.graph_at(scope)
        return graph.nodes.get(name.partition("[")[0]) if graph else None

    def graph_at(self, scope: str) -> "GraphPlan | None":
        """The graph at a path such as `outer/each[2]`, or `agent.tool[0]` for a called workflow."""
        if not scope:
            return self
        first, _, rest = scope.partition("/")
        name, _, called = first.partition("[")[0].partition(".")
        node = self.nodes.get(name)
        graph = node and (node.called.get(called) if called else node.inner)
        return graph.graph_at(rest) if graph else None

    def is_planned(self, path: str) -> bool:
        """Whether the path leads into a graph that is made at run time."""
        around = accumulate(path.split("/")[:-1], lambda outer, id: f"{outer}/{id}")
        return any(node and node.planned for node in map(self.find, around))

    def inline_nodes(self, prefix: str = "") -> Iterator[tuple[str, NodePlan]]:
        """Every node drawn in this document, with its path."""
        for node in self.listed:
            yield prefix + node.id, node
            if node.inner and node.nesting and node.nesting.graph:
                yield from node.inner.inline_nodes(f"{prefix}{node.id}/")


def starter_ports(kind: type[NodeType[Any]]) -> list[str]:
    # A starter may be unfinished, so that its form asks for what is missing.
    try:
        return kind(kind.Config.model_validate(dict(kind.starter))).ports()
    except ValueError:
        return ["out"]
