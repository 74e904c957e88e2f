"""Runs a graph whose branches don't wait for each other. Each branch is its own LangGraph invocation."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from graphwright.language.plan import NodePlan
from graphwright.language.state import Reduce
from graphwright.runtime import keys
from graphwright.runtime.branch_frames import Progress, taken_edges
from graphwright.runtime.frame import BadStep, Frame, Result
from graphwright.runtime.host import Draining
from graphwright.runtime.side_by_side import SideBySide

if TYPE_CHECKING:
    from graphwright.runtime.scope import Scope


class IndependentBranches:
    progress: Progress

    def __init__(self, scope: "Scope") -> None:
        self.scope = scope
        self._work = SideBySide(self._run_branch)
        self._changing = asyncio.Lock()

    async def run(self, frame: Frame) -> None:
        """Until every branch has ended or has to wait."""
        scope = self.scope
        await self._change(partial(Progress.of, scope.plan, frame), frame, [])
        self._work.add(id for id, branch in self.progress.branches.branches.items() if branch["is_running"])
        with scope.host.wakes.listen(f"{scope.key}/", self._wake):
            await self._work.run()
        if scope.is_draining and self.progress.frame.pending:
            raise Draining

    async def finish(self, id: str, results: Sequence[Result], *, goes_on: bool) -> None:
        """With `goes_on`, the caller runs the branch's next node."""
        async with self._changing:
            try:
                await self._change(partial(self.progress.after, id, results), self.progress.frame, results)
            except BadStep as error:
                if not error.is_at_meeting:
                    await self.scope.commit(self.progress.again(id))
                raise
            self._work.add(each for each in self.progress.started if not (goes_on and each == id))

    async def _change(
        self, work: Callable[[Reduce], Progress], old: Frame, results: Sequence[Result]
    ) -> None:
        writes = [result.writes for result in results]
        progress = await self.scope.compute_state(work, [writes, old.parts, old.values])
        if results or progress.frame != old:
            await self.scope.commit(progress.frame)
        self.progress = progress

    async def _run_branch(self, id: str) -> None:
        branch = self.progress.branches.branches.get(id)
        if branch and branch["is_running"] and not self.scope.is_draining:
            await self.scope.invoke(self.progress.view(id), _Branch(self, id))

    def _wake(self, pause: str) -> None:
        step, node = keys.first_visit(pause)
        running = self.progress.branches.branches.items()
        self._work.wake(
            id for id, b in running if b["step"] == step and any(e[2] == node for e in b["edges"])
        )


class _Branch:
    """The `Runner` of one branch. It goes on until it splits, ends, or comes to where branches meet."""

    def __init__(self, all: IndependentBranches, id: str) -> None:
        self._all, self._id, self.scope = all, id, all.scope
        self._goes_on = False

    def targets(self, frame: Frame, node: NodePlan, result: Result) -> list[str]:
        plan, shape = self.scope.plan, self._all.progress.branches.shape
        edges = [edge for edge in taken_edges(plan, [result]) if edge[2] in plan.nodes]
        places = set(map(shape.place_after, edges))
        is_plain = len(frame.pending) == len(places) == 1 and places == {edges[0][2]}
        self._goes_on = is_plain and edges[0][2] not in shape.meetings and not self.scope.is_draining
        return list(places) if self._goes_on else []

    async def merge(self, frame: Frame, results: Sequence[Result]) -> Frame:
        goes_on, self._goes_on = self._goes_on, False
        await self._all.finish(self._id, results, goes_on=goes_on)
        return self._all.progress.view(self._id) if goes_on else frame
