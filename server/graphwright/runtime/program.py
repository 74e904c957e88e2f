"""A workflow that is ready to run."""

from copy import copy
from functools import lru_cache
from typing import TYPE_CHECKING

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
        self._graphs = _compile_all(plan)

    def graph(self, plan: GraphPlan) -> "Compiled":
        return self._graphs[plan]

    def with_planned(self, plan: GraphPlan) -> "Program":
        """The program for the scopes in a graph that was made at run time. It may be slow."""
        program = copy(self)
        program._graphs = _compile_planned(plan)
        return program


def _compile_all(top: GraphPlan) -> dict[GraphPlan, "Compiled"]:
    load_langgraph()
    from graphwright.runtime.graph import compile_graph

    graphs: dict[GraphPlan, Compiled] = {}
    for plan in (plans := [top]):
        if plan not in graphs:
            graphs[plan] = compile_graph(plan)
            plans += [graph for node in plan.listed for graph in node.graphs]
    return graphs


_compile_planned = lru_cache(32)(_compile_all)
