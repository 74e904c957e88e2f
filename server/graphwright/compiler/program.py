"""A workflow that is ready to run."""

from typing import TYPE_CHECKING

from graphwright.compiler.sandbox import Sandbox
from graphwright.workflow.plan import GraphPlan
from graphwright_nodes.kit.services import load_now

if TYPE_CHECKING:
    from graphwright.compiler.graph import Compiled


def load_langgraph() -> None:
    """It takes a third of a start, and a server can answer without it."""
    load_now("graphwright.compiler.graph")


class Program:
    """Holds no run's state, so all the runs of one document share it."""

    def __init__(self, plan: GraphPlan, sandbox: Sandbox) -> None:
        self.plan = plan
        self.sandbox = sandbox.portion()
        self._graphs: dict[GraphPlan, Compiled] = {}
        load_langgraph()
        self._compile(plan)

    def _compile(self, plan: GraphPlan) -> None:
        from graphwright.compiler.graph import compile_graph

        self._graphs[plan] = compile_graph(plan, self.sandbox.reduce)
        for inner in (graph for node in plan.listed for graph in node.graphs):
            if inner not in self._graphs:
                self._compile(inner)

    def graph(self, plan: GraphPlan) -> "Compiled":
        return self._graphs[plan]
