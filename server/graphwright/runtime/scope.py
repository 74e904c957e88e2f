"""One run of one graph: the workflow itself, a subgraph's visit, or a map's item."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from graphwright.language.document import MAX_NODES_IN_ALL, TOO_MANY_NODES
from graphwright.language.plan import GraphPlan, NodePlan
from graphwright.language.state import Reduce, is_slow_to_write
from graphwright.runtime import keys
from graphwright.runtime.branch_frames import has_branches
from graphwright.runtime.events import NodePaused
from graphwright.runtime.frame import BadStep, Frame, Result, fitted, merge, opening_frame, opening_values
from graphwright.runtime.host import Draining, Host, Pause, Resolution
from graphwright.runtime.independent import IndependentBranches
from graphwright.runtime.ledger import Origin
from graphwright.runtime.program import Program
from graphwright.runtime.reuse import Reuse
from graphwright.runtime.share import Share, Slot
from graphwright.runtime.visit import Visit
from graphwright_nodes.core.steps import step_limit_error
from graphwright_nodes.kit import Json, NodeError, Suspended

if TYPE_CHECKING:
    from graphwright.runtime.graph import Runner

T = TypeVar("T")
Opening = Callable[[], Awaitable[dict[str, Json]]]


class Scope:
    visit_type = Visit

    def __init__(
        self, program: Program, host: Host, plan: GraphPlan, key: str = keys.TOP, parent: Visit | None = None
    ) -> None:
        self.program, self.host, self.plan, self.key, self.parent = program, host, plan, key, parent
        self.path = keys.scope_path(key)
        self.reuse = Reuse(self)
        self.share: Share = parent.scope.share if parent else Share(program.sandbox)
        self.slot: Slot = parent.item_slots.get(keys.item_of(key), parent.scope.slot) if parent else Slot()
        # For a graph that is made at run time, what `plan` was made from.
        self.document: str | None = None
        self._frame: Frame | None = None
        self._open_pauses: list[str] = []
        self._gates: dict[str, Pause | None] = {}

    @property
    def owner(self) -> "Scope":
        """The scope whose graph declares this one's fields."""
        return self.parent.scope.owner if self.plan.shares_state and self.parent else self

    def path_of(self, node: str) -> str:
        return f"{self.path}/{node}" if self.path else node

    def inner(self, plan: GraphPlan, key: str, parent: Visit) -> "Scope":
        return type(self)(self.program, self.host, plan, key, parent)

    async def run(self, opening: Opening, origin: Origin | None = None) -> Frame:
        """Start with the values that `opening` gives, or go on. Raises Suspended if it has to wait."""
        # An item that still waits for the same things isn't even loaded.
        # A graph that shares its fields is, since an edit beside it may have changed its question.
        parked = (
            self.parent and not self.plan.shares_state and self.host.recall(self.parent.step_key, self.key)
        )
        if parked and all(map(self.host.is_open, parked)):
            self._note_open(parked)
            raise Suspended
        try:
            frame = await self._advance(opening, origin)
        except NodeError:
            self.host.close_pauses(f"{self.key}/")
            raise
        finally:
            self.host.release(self.key)
        if not frame.pending:
            return frame
        if self.parent:
            self.host.remember(self.parent.step_key, self.key, self._open_pauses)
        raise Suspended

    async def _advance(self, opening: Opening, origin: Origin | None) -> Frame:
        if saved := await self.host.load_frame(self.key):
            frame = self._frame = fitted(self.plan, Frame(**saved))
        elif origin and origin.continues:
            frame = fitted(self.plan, await self.reuse.continued_frame(origin))
            await self.commit(frame)
        elif self.plan.size > MAX_NODES_IN_ALL and not self.parent:  # An earlier release published it.
            raise NodeError("too-large", TOO_MANY_NODES)
        else:
            frame = replace(opening_frame(self.plan, await opening()), document=self.document)
            if origin:
                self.reuse.ledger.begin(origin)
            await self.commit(frame)
        if not frame.pending:
            return frame
        try:
            if has_branches(self.plan, frame):
                await IndependentBranches(self).run(frame)
            elif self.is_draining:
                raise Draining
            else:
                with suppress(Suspended):
                    await self.invoke(frame, _Lockstep(self))
        except BadStep as error:
            if not error.located:
                error.node, error.located = self.path_of(error.node or ""), True
            raise
        assert self._frame
        return self._frame

    async def invoke(self, frame: Frame, runner: "Runner") -> None:
        # In a context of its own, LangGraph doesn't take an inner graph for a part of the outer one.
        await asyncio.create_task(self.program.graph(self.plan)(frame, runner), context=contextvars.Context())

    @property
    def is_draining(self) -> bool:
        """An inner graph is part of a step, which is let finish."""
        return not self.parent and self.host.is_draining

    async def opening_values(
        self, plan: GraphPlan, given: Mapping[str, Json], earlier: Mapping[str, Json] | None = None
    ) -> dict[str, Json]:
        work = partial(opening_values, plan.fields, given, earlier)
        return await self.compute_state(work, [given, earlier], plan)

    async def compute_state(
        self, work: Callable[[Reduce], T], data: Json, plan: GraphPlan | None = None
    ) -> T:
        """For `work` that goes through `data`, and may write any field."""
        is_slow = any(map(is_slow_to_write, (plan or self.plan).fields.values()))
        return await self.share.compute(work, data, is_slow=is_slow)

    async def compute_writes(
        self, work: Callable[[Reduce], T], writes: Iterable[Sequence[Json]], old: Mapping[str, Json]
    ) -> T:
        """For `work` that checks these writes, or applies them to the values `old`."""
        fields, writes = self.plan.fields, list(writes)
        names = {write[0] for write in writes} & fields.keys()
        is_slow = any(is_slow_to_write(fields[name]) for name in names)
        return await self.share.compute(work, [writes, *map(old.get, names)], is_slow=is_slow)

    async def commit(self, frame: Frame) -> None:
        # A subgraph often starts with large values from around it. An item must load without those.
        like = keys.parent_scope(self.key) if self.parent and keys.index_of(self.key) is None else None
        await self.host.save_frame(self.key, vars(frame), like)
        for step in self._frame.open_steps - frame.open_steps if self._frame else ():
            self.host.forget(keys.step_key(self.key, step))
        self._frame = frame

    async def visit(self, node: NodePlan, frame: Frame) -> Result:
        visit = self.visit_type(self, node, frame)
        if finished := visit.finished():
            return finished
        # Decided before any visit of the step begins.
        breakpoint = self._breakpoint(frame)
        if kept := await self.reuse.take_up(visit):
            return visit.keep(*kept)
        if breakpoint:
            self.wait_for(breakpoint, visit)
        elif frame.streak >= self.plan.max_steps:
            raise self._step_limit(node)
        return await visit.run()

    def wait_for(self, pause: Pause, visit: Visit) -> Resolution:
        resolution = self.host.pause(pause)
        if resolution is None:
            self._note_open([pause.key])
            raise Suspended
        waiting: Visit | None = visit
        while waiting:
            waiting.waited, waiting = True, waiting.scope.parent
        return resolution

    def note_unlisted_pauses(self) -> None:
        """This pass skips some items here. No pause has this key, so the scope won't count as parked."""
        self._note_open(["unlisted"])

    def _note_open(self, pauses: list[str]) -> None:
        self._open_pauses += pauses
        if self.parent:
            self.parent.scope._note_open(pauses)

    def _breakpoint(self, frame: Frame) -> Pause | None:
        """A breakpoint holds the whole step of its branch, so that its state can still be changed."""
        if not self.host.has_breakpoints:
            return None
        key = keys.step_key(self.key, frame.step)
        if self.plan.is_independent:
            key = keys.branch_breakpoint(keys.visit_key(self.key, frame.step, frame.pending[0]))
        if key not in self._gates:
            hits = self._breakpoints_in(frame)
            data = {**NodePaused(frame.step).as_json(), "scope": self.key}
            paused = [
                (self.path_of(name), {**data, "visit": keys.visit_key(self.key, frame.step, name)})
                for name in hits
            ]
            self._gates[key] = (
                Pause(key, "breakpoint", paused[0][0], {}, paused_nodes=paused) if hits else None
            )
        return self._gates[key]

    def _breakpoints_in(self, frame: Frame) -> list[str]:
        """A step that is under way has none. One that starts again after a stop is where stepping begins."""
        due, memos = frame.due(self.plan), self.host.memos(keys.step_key(self.key, frame.step))
        started = [memos[name + keys.STARTED] for name in due if name + keys.STARTED in memos]
        if any(started):
            return []
        is_stepping = self.host.is_stepping and not started
        return [name for name in due if is_stepping or self.host.breaks_at(self.path_of(name))]

    def _step_limit(self, node: NodePlan) -> NodeError:
        loop = [self.path_of(name) for name in self.plan.topology.loop_near(node.id)]
        return step_limit_error(self.path_of(node.id), self.plan.max_steps, loop)


class _Lockstep:
    """The `Runner` of a whole graph."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def targets(self, frame: Frame, node: NodePlan, result: Result) -> list[str]:
        return [target for port in result.ports for target in self.scope.plan.targets(node.id, port)]

    async def merge(self, frame: Frame, results: Sequence[Result]) -> Frame:
        scope, writes = self.scope, (write for result in results for write in result.writes)
        try:
            merged = await scope.compute_writes(
                partial(merge, scope.plan, frame, results), writes, frame.values
            )
        except BadStep:
            await scope.commit(replace(frame, step=frame.step + 1))
            raise
        await scope.commit(merged)
        if merged.pending and scope.is_draining:
            raise Draining
        return merged
