"""Builds the LangGraph graph of a plan.

Each drawn node is a LangGraph node, and a join is a deferred one. The state is one channel that holds a
`Frame`: it sees all of a step's writes at once, so we can order them, find conflicts, and take all or none.

The frame also says which nodes come next, so a graph goes on by starting from it. It is all that is stored,
and the graph needs no checkpointer.
"""

import asyncio
import sys
from collections.abc import Callable, Coroutine, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial, reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any, Protocol, Self, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.channels import BaseChannel
from langgraph.errors import EmptyChannelError
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, interrupt

from graphwright.language.branching.shape import stretches
from graphwright.language.plan import GraphPlan, NodePlan
from graphwright.runtime import keys
from graphwright.runtime.frame import Frame, Result, first_joins
from graphwright_nodes.kit import Suspended

if TYPE_CHECKING:
    from graphwright.runtime.scope import Scope


class Runner(Protocol):
    """Moves a whole graph on in lockstep, or one independent branch of it."""

    @property
    def scope(self) -> "Scope": ...

    def targets(self, frame: Frame, node: NodePlan, result: Result) -> list[str]:
        """What this invocation goes on with after a visit."""

    async def merge(self, frame: Frame, results: Sequence[Result]) -> Frame:
        """Commits a step, and gives the frame of the next."""


# Runs a graph on from a frame until it ends. Raises Suspended if a node has to wait.
Compiled = Callable[[Frame, Runner], Coroutine[Any, Any, None]]

# Ids can't start with an underscore, so this is no node's name.
FRAME = "_frame"
RUNNER = "graphwright_runner"


class Boundary:
    """Where a step begins. The results of the step before are merged here, since a channel can't await."""

    def __init__(self, plan: GraphPlan, frame: Frame, results: Sequence[Result] = ()) -> None:
        self.plan, self.frame, self._results = plan, frame, results
        self._merged: asyncio.Event | None = None
        # For each node whose visit has finished or waits: whether it must run again, once that is known.
        self._stopped: dict[str, asyncio.Future[bool]] = {}

    async def merged(self, runner: Runner) -> Frame:
        """The first caller merges and commits. If that fails, LangGraph cancels the others."""
        if self._merged:
            await self._merged.wait()
        elif self._results:
            self._merged = asyncio.Event()
            self.frame, self._results = await runner.merge(self.frame, self._results), ()
            self._merged.set()
        return self.frame

    async def visit(self, scope: "Scope", node: NodePlan) -> Result | None:
        """None if it has to wait. While others of the step still run, the end of a pause repeats the visit.

        The step's tasks end together, also because LangGraph goes through all of them when one ends.
        """
        frame, loop = self.frame, asyncio.get_running_loop()
        is_woken = False

        def wake(_: str) -> None:
            nonlocal is_woken
            is_woken = True
            if (stopped := self._stopped.pop(node.id, None)) and not stopped.done():
                stopped.set_result(True)

        size = len(frame.next or self.due_joins)
        with scope.host.wakes.listen(keys.inside(keys.visit_key(scope.key, frame.step, node.id)), wake):
            while True:
                is_woken, result = False, None
                with suppress(Suspended):
                    result = await scope.visit(node, frame)
                if is_woken:
                    continue
                if len(self._stopped) + 1 == size:
                    while self._stopped:
                        if not (stopped := self._stopped.popitem()[1]).done():
                            stopped.set_result(False)
                    return result
                self._stopped[node.id] = loop.create_future()
                if not await self._stopped[node.id]:
                    return result

    @cached_property
    def due_joins(self) -> dict[str, list[str]]:
        """The joins of this step. The first has the joins that may be due after them."""
        due: dict[str, list[str]] = {join: [] for join in self.frame.due(self.plan)}
        due[next(iter(due))] = first_joins(self.plan, [j for j in self.frame.arrivals if j not in due])
        return due


class FrameChannel(BaseChannel[Boundary, Boundary | Result, Boundary | None]):
    def __init__(self, boundary: Boundary | None = None) -> None:
        super().__init__(Boundary, FRAME)
        self._boundary = boundary

    @property
    def ValueType(self) -> Any:
        return Boundary

    @property
    def UpdateType(self) -> Any:
        return Boundary | Result

    def from_checkpoint(self, checkpoint: Any) -> Self:
        return type(self)(checkpoint if isinstance(checkpoint, Boundary) else None)

    def get(self) -> Boundary:
        if self._boundary is None:
            raise EmptyChannelError
        return self._boundary

    def update(self, values: Sequence[Boundary | Result]) -> bool:
        if results := [value for value in values if isinstance(value, Result)]:
            self._boundary = Boundary(self.get().plan, self.get().frame, results)
        elif values and isinstance(values[0], Boundary):
            self._boundary = values[0]
        return bool(values)


class _Step:
    def __init__(self, plan: GraphPlan, node: NodePlan) -> None:
        self._plan, self._node = plan, node

    async def __call__(self, state: Any, config: RunnableConfig) -> Command[str]:
        plan, node, boundary = self._plan, self._node, state[FRAME]
        runner: Runner = config["configurable"][RUNNER]
        frame = await boundary.merged(runner)
        if node.gathers and node.id not in boundary.due_joins:
            return Command()  # A join upstream goes first, and wakes this one again.
        if (result := await boundary.visit(runner.scope, node)) is None:
            interrupt(node.id)
            raise Suspended
        targets = runner.targets(frame, node, result)
        woken = boundary.due_joins[node.id] if node.gathers else []
        return Command(update={FRAME: result}, goto=_nodes_among(plan, [*targets, *woken]))


def _nodes_among(plan: GraphPlan, targets: Iterable[str]) -> list[str]:
    return [_name(target) for target in dict.fromkeys(targets) if target in plan.nodes]


def _name(id: str) -> str:
    """LangGraph refuses some ids, such as `checkpoint_id`, as they are."""
    return f"node {id}"


def compile_graph(plan: GraphPlan) -> Compiled:
    """An invocation costs by the size of its graph, so each independent branch gets a graph of its own."""
    if not (plan.is_independent and plan.has_splits):
        return _compile(plan, frozenset(plan.nodes))
    compiled = cache(partial(_compile, plan))
    stretch_of = {node: stretch for stretch in stretches(plan) for node in stretch}
    for stretch in set(stretch_of.values()):
        compiled(stretch)

    async def run(frame: Frame, runner: Runner) -> None:
        # Only a step that began under another document has nodes of several.
        await compiled(reduce(or_, (stretch_of[node] for node in frame.pending)))(frame, runner)

    return run


def _compile(plan: GraphPlan, ids: frozenset[str]) -> Compiled:
    channel = FrameChannel()

    class State(TypedDict):
        _frame: Annotated[Boundary, channel]

    builder = StateGraph(State)
    for node in map(plan.nodes.__getitem__, sorted(ids)):
        targets = (target for port in plan.routes.get(node.id, {}).values() for target in port)
        destinations = tuple(_nodes_among(plan, filter(ids.__contains__, targets)))
        builder.add_node(_name(node.id), _Step(plan, node), defer=node.gathers, destinations=destinations)
    builder.add_conditional_edges(START, _pending)
    graph: CompiledStateGraph[Any, Any, Any, Any] = builder.compile()

    async def run(frame: Frame, runner: Runner) -> None:
        # The frame counts steps against max_steps itself, across crashes too.
        config: RunnableConfig = {"configurable": {RUNNER: runner}, "recursion_limit": sys.maxsize}
        state = await graph.ainvoke({FRAME: Boundary(plan, frame)}, config)
        if "__interrupt__" in state:
            raise Suspended
        await state[FRAME].merged(runner)

    return run


async def _pending(state: Any) -> list[str]:
    frame: Frame = state[FRAME].frame
    return [_name(id) for id in frame.pending]
