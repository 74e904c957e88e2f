"""A workflow that is ready to run."""

from typing import TYPE_CHECKING

from graphwright.language.branching.shape import shape_of
from graphwright.language.plan import GraphPlan
from graphwright.sandbox import Sandbox
from graphwright_nodes.support.loading import load_now

if TYPE_CHECKING:
    from graphwright.runtime.graph import Compiled


def load_langgraph() -> None:
    """It takes a third of a start, and a server can answer without it."""
    load_now("graphwright.runtime.graph")


class Program:
    """Holds no run's state, so all the runs of one document share it."""

    def __init__(self, plan: GraphPlan, sandbox: Sandbox) -> None:
        self.plan = plan
        self.sandbox = sandbox.portion()
        self._graphs: dict[GraphPlan, Compiled] = {}
        load_langgraph()
        self._compile(plan)

    def _compile(self, plan: GraphPlan) -> None:
        from graphwright.runtime.graph import compile_graph

        self._graphs[plan] = compile_graph(plan)
        if plan.is_independent and plan.has_splits:
            shape_of(plan)  # It may be slow, and this is off the event loop.
        for inner in (graph for node in plan.listed for graph in node.graphs):
            if inner not in self._graphs:
                self._compile(inner)

    def graph(self, plan: GraphPlan) -> "Compiled":
        return self._graphs[plan]
