"""Finds the graph of a scope, also one that was made at run time.

A path can't tell those apart: each visit may run another document. That is in its scope's frames, so it
goes wherever they go: through a crash, into a fork and into a replay.
"""

from collections.abc import Callable
from dataclasses import dataclass

from graphwright.language.plan import GraphPlan, NodePlan
from graphwright.language.planned.admission import plan_of
from graphwright.runtime import keys


@dataclass(frozen=True)
class Graphs:
    plan: GraphPlan
    # Gives the `document` of a scope's frames.
    document_of: Callable[[str], str | None]

    def of_scope(self, scope: str, path: str | None = None) -> GraphPlan | None:
        """Give the scope's `path` in `plan` if its key has a node's earlier id."""
        graph: GraphPlan | None = self.plan
        key, names = keys.TOP, (path or keys.scope_path(scope)).split("/")
        for segment, name in zip(scope.split("/")[1:], names, strict=False):
            key, holder = f"{key}/{segment}", graph and graph.find(name)
            if holder and holder.planned:
                graph = plan_of(document) if (document := self.document_of(key)) else None
            else:
                graph = graph and graph.graph_at(name)
        return graph

    def node(self, scope: str, path: str) -> NodePlan | None:
        """The node with this path in `plan`, as a visit in `scope` found it."""
        outer, _, name = path.rpartition("/")
        graph = self.of_scope(scope, outer)
        return graph.find(name) if graph else None
