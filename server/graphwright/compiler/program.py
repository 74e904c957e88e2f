"""A workflow that is ready to run."""

from graphwright.compiler.graph import Compiled, compile_graph
from graphwright.compiler.sandbox import Sandbox
from graphwright.workflow.plan import GraphPlan


class Program:
    """Holds no run's state, so all the runs of one document share it."""

    def __init__(self, plan: GraphPlan, sandbox: Sandbox) -> None:
        self.plan = plan
        self.sandbox = sandbox.portion()
        self._graphs: dict[GraphPlan, Compiled] = {}
        self._compile(plan)

    def _compile(self, plan: GraphPlan) -> None:
        self._graphs[plan] = compile_graph(plan, self.sandbox.reduce)
        for inner in (graph for node in plan.listed for graph in node.graphs):
            if inner not in self._graphs:
                self._compile(inner)

    def graph(self, plan: GraphPlan) -> Compiled:
        return self._graphs[plan]
