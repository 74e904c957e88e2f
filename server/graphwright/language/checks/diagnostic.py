"""What the checker reports, and the place that it is looking at."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import getitem
from typing import Any, Literal

from pydantic import BaseModel, Field

from graphwright.language.change import Change
from graphwright.language.checks.apart import parallel_pairs
from graphwright.language.document import Path
from graphwright.language.mentions import Mention
from graphwright.language.plan import GraphPlan, NodePlan
from graphwright_nodes.kit import Json
from graphwright_nodes.kit.graph import Edge


def _is_none(value: object) -> bool:
    return value is None


class Fix(BaseModel):
    """A remedy, as a JSON Patch on the document that was checked."""

    title: str
    patch: list[dict[str, Any]]
    # What it changes beyond what its title says.
    changes: list[Change] = Field(default=[])


class Diagnostic(BaseModel):
    code: str
    severity: Literal["error", "warning"]
    message: str
    graph: str
    node: str | None = Field(None, exclude_if=_is_none)
    field: str | None = Field(None, exclude_if=_is_none)
    setting: list[str | int] | None = Field(None, exclude_if=_is_none)
    edge: Edge | None = Field(None, exclude_if=_is_none)
    fixes: list[Fix]


@dataclass(frozen=True)
class Site:
    """One graph of a document. `at` leads to it in the JSON, and `state_at` to the one with its state."""

    plan: GraphPlan
    document: Json
    path: str = ""
    at: Path = ()
    state_at: Path = ()
    # The fields that are filled from outside when the graph starts.
    given: frozenset[str] = frozenset()
    # For an inline graph: the node that holds it, and that node's graph.
    holder: NodePlan | None = None
    outer: "Site | None" = None

    def path_of(self, node: str) -> str:
        return f"{self.path}/{node}" if self.path else node

    def node_at(self, node: NodePlan) -> Path:
        return (*self.at, "nodes", node.index)

    def raw(self, at: Path) -> Json:
        return reduce(getitem, at, self.document)

    def inside(self, node: NodePlan) -> "Site | None":
        """The site of the node's inline graph."""
        if not (node.inner and node.nesting and node.nesting.graph):
            return None
        at = (*self.node_at(node), "config", "graph")
        state_at = self.state_at if node.inner.shares_state else at
        given = frozenset(node.nesting.given)
        return Site(node.inner, self.document, self.path_of(node.id), at, state_at, given, node, self)

    def nodes_over_fields(self) -> Iterator[tuple["Site", NodePlan]]:
        """Every node that works on the fields that this graph sees, with its graph."""
        todo = [self._owner]
        for site in todo:
            for node in site.plan.listed:
                yield site, node
                if (inner := site.inside(node)) and inner.plan.shares_state:
                    todo.append(inner)

    def mentions_over_fields(self) -> Iterator[tuple["Site", NodePlan, list[Mention]]]:
        """Every setting that speaks of those fields, also the inputs and outputs of the node around them."""
        if (owner := self._owner).outer and owner.holder:
            yield owner.outer, owner.holder, [m for m in owner.holder.mentions if m.is_inner]
        for site, node in self.nodes_over_fields():
            yield site, node, [m for m in node.mentions if node.shared_nodes or not m.is_inner]

    @property
    def _owner(self) -> "Site":
        return self.outer._owner if self.outer and self.plan.shares_state else self

    def beside(self, name: str) -> set[str]:
        """The nodes that can run in this one's step or, with independent branches, on a parallel branch."""
        topology = self.plan.topology
        others = self._pairs[topology.index[name]] if name in topology.index else 0
        return set(topology.members(others)) - {name}

    @cached_property
    def _pairs(self) -> list[int]:
        return parallel_pairs(self.plan)

    def rivals(self, node: NodePlan, field: str) -> list[NodePlan]:
        """The nodes that may write a field beside this one, or beside a subgraph around it."""
        nodes = self.plan.nodes
        found = [
            nodes[id] for id in sorted(self.beside(node.id)) if id in nodes and field in nodes[id].writes
        ]
        if self.outer and self.holder and self.plan.shares_state:
            found += self.outer.rivals(self.holder, field)
        return found

    def report(
        self,
        code: str,
        message: str,
        *,
        node: str | None = None,
        field: str | None = None,
        setting: Path | None = None,
        edge: Edge | None = None,
        fixes: list[Fix] | None = None,
        warning: bool = False,
    ) -> Diagnostic:
        return Diagnostic(
            code=code,
            severity="warning" if warning else "error",
            message=message,
            graph=self.path,
            node=self.path_of(node) if node is not None else self.path or None,
            field=field,
            setting=list(setting) if setting else None,
            edge=edge,
            fixes=fixes or [],
        )
