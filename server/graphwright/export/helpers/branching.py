"""The StateGraph whose branches don't wait for each other."""

from contextvars import ContextVar, copy_context
from copy import copy
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.channels import LastValue
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from graphwright.export.helpers.apart import BRANCHES, BranchRun, outcome_on_branch
from graphwright.export.helpers.flow import InnerGraph, MapResults
from graphwright.export.helpers.namespaces import in_namespace
from graphwright.export.helpers.values import as_json
from graphwright.export.helpers.workflow import Workflow
from graphwright_nodes.core.branches import Shape, nodes_of
from graphwright_nodes.core.visit import VISIT

DECISION: ContextVar[dict[str, Any]] = ContextVar("DECISION")  # Of an approval on a branch.


class BranchingWorkflow(Workflow):
    """A node that runs alone is a step, as in any graph. From a split until the branches
    are one again, the node `__branches__` runs the others, each as an inner graph."""

    def __init__(self, state: Any, rules: Any, shape: Shape, approvals: Any = None, **more: Any) -> None:
        super().__init__(state, rules, **more)
        self.channels["_branches"] = self.schemas[state]["_branches"] = LastValue(Any)
        self.shape, self.approvals, self.checked_nodes = shape, approvals, set[Any]()
        self.breakpoints_key = f"__breakpoints_{id(self)}"
        # Set on the copy that `compile` makes.
        self.drawn: dict[str, Any] = {}

    def checked(self, function: Any, *policies: Any) -> Any:
        self.checked_nodes.add(node := super().checked(function, *policies))
        return node

    def compile(self, *args: Any, **options: Any) -> Any:
        starts = sorted(target for source, target in self.edges if source == START and target != END)
        self.require_commands()
        runner = copy(self)
        runner.nodes, runner.edges, runner.drawn = {}, set(), dict(self.nodes)
        for name, spec in self.nodes.items():
            runner.add_node(name, runner.alone(name), metadata=spec.metadata)
        runner.add_node(BRANCHES, lambda state, config: BranchRun(runner, state, config).side_by_side(starts))
        is_split = len(starts) > 1 or not self.shape.together.keys().isdisjoint(starts)
        runner.add_edge(START, BRANCHES if is_split else next(iter(starts), END))
        graph = Workflow.compile(runner, *args, **options)
        graph.__class__, graph.builder = BranchingGraph, self
        graph.stream_eager = True
        return graph

    def require_commands(self) -> None:
        """A branch would ignore any other way to route, or to write."""
        routed = {source for source, target in self.edges if source != START and target != END}
        routed |= {*self.branches, *(source for sources, _ in self.waiting_edges for source in sources)}
        for name, spec in self.nodes.items():
            is_plain = not (spec.retry_policy or spec.cache_policy or spec.defer)
            routed |= (
                set() if is_plain and getattr(spec.runnable, "func", 0) in self.checked_nodes else {name}
            )
        if routed:
            raise ValueError(
                f"With independent branches, `{min(routed)}` must be a `builder.checked(...)` node "
                "with its policies in that call, and must lead on only by its Command."
            )

    def path_of(self, node: str) -> str:
        return f"{parent.path}/{node}" if (parent := VISIT.get(None)) else node

    def alone(self, name: str) -> Any:
        def node(state: Any, config: RunnableConfig) -> Command[Any]:
            command = copy_context().run(self.drawn[name].runnable.func, state, config)
            return BranchRun(self, state, config).after_node(name, command)

        return node

    def visit(self, branch: Any, state: Any, kept: Any, config: Any) -> list[Any]:
        """The outcomes of the nodes at a branch's place."""

        def run(name: str, round: int = 0, edits: Any = ()) -> Any:
            own = in_namespace(config, f"{kept['around']}{name}:{kept['id']}-{round}")
            return self.run_node(name, {**state, **dict(edits)}, branch["streak"], own)

        names = nodes_of(branch)
        return self.approvals.run(names, run, kept) if len(names) > 1 else [run(names[0])]

    def run_node(self, name: str, state: Any, streak: int, config: Any) -> Any:
        namespace = config["configurable"]["checkpoint_ns"]

        def node(_: Any, config: RunnableConfig) -> Any:
            about = config["metadata"]
            about["langgraph_checkpoint_ns"] = namespace  # Its tokens are this graph's.
            given = {**state, "_paused_at": about["langgraph_step"] - streak - 1}
            DECISION.set(decision := dict[str, Any]())
            outcome = outcome_on_branch(name, self.drawn[name].runnable.func(given, config))
            return {"results": [{"node": name, **outcome, **as_json(decision)}]}

        step: Any = StateGraph(MapResults)
        step.add_node(name, node).add_edge(START, name)
        breakpoints = config["configurable"][self.breakpoints_key].items()
        stops = {when: [name] for when, at in breakpoints if at == "*" or name in at}
        return step.compile(**stops).invoke({"results": []}, config)["results"][0]


class BranchingInnerGraph(BranchingWorkflow, InnerGraph):
    pass


class BranchingGraph(CompiledStateGraph[Any]):
    """It is drawn as it was built, and tells the branches where to stop."""

    def stream(self, input: Any, config: Any = None, **options: Any) -> Any:
        return super().stream(input, self.with_breakpoints(config, options), **options)

    def astream(self, input: Any, config: Any = None, **options: Any) -> Any:
        return super().astream(input, self.with_breakpoints(config, options), **options)

    def with_breakpoints(self, config: Any, options: Any) -> Any:
        builder: Any = self.builder
        stops = {
            when: options.get(when) or getattr(self, f"{when}_nodes")
            for when in ("interrupt_before", "interrupt_after")
        }
        given = config or {}
        return {**given, "configurable": {**given.get("configurable", {}), builder.breakpoints_key: stops}}

    def get_graph(self, *args: Any, **options: Any) -> Any:
        builder: Any = self.builder
        return Workflow.compile(builder).get_graph(*args, **options)
