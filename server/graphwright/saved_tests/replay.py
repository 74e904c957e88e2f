"""Runs a workflow with a test's recorded calls, in a way that doesn't depend on timing.

On a server, a failure stops parallel branches at a random point. A replay defers the failure until the
other branches can't continue. A visit that was recorded after a resume waits for that resume, and an
independent branch waits for its turn.
"""

import asyncio
from dataclasses import dataclass
from functools import partial

from graphwright.language.plan import GraphPlan, NodePlan
from graphwright.language.saved_test import Ending, Failure, Resume, SavedTest
from graphwright.language.state import Reduce, output_of
from graphwright.runs.event_types import RunPaused, RunResumed, StateEdited
from graphwright.runs.inputs import accept_values, check_input
from graphwright.runtime import keys
from graphwright.runtime.branch_frames import Progress
from graphwright.runtime.events import NodeCancelled
from graphwright.runtime.frame import BadStep, Frame, Result, fitted, opening_values, owning_scope
from graphwright.runtime.locating import Graphs
from graphwright.runtime.program import Program
from graphwright.runtime.scope import Scope
from graphwright.runtime.visit import Visit
from graphwright.saved_tests.edits import adds, edited
from graphwright.saved_tests.fork_points import fork_frame
from graphwright.saved_tests.playback import NOT_RECORDED, Playback, not_recorded
from graphwright.saved_tests.trace import failure, open_visits
from graphwright.saved_tests.turns import Turns
from graphwright_nodes.core.branches import nodes_of
from graphwright_nodes.kit import Json, NodeError, Outcome, Suspended

# A loop through a timer has no step limit, and in a replay the timer takes no time.
MAX_UNEXPECTED_VISITS = 1000


@dataclass
class DeferredFailure:
    error: NodeError
    is_released: bool = False
    was_raised: bool = False


class Replay(Playback):
    def __init__(self, program: Program, test: SavedTest, began: int) -> None:
        super().__init__(test, program.plan, began)
        self._program, self._document, self.test = program, program.plan.document, test
        self.deferred: dict[str, DeferredFailure] = {}
        self.ending: Ending = "waiting"
        self.error: Failure | None = None
        self._due_edits: list[str] = []
        self._begun: set[str] = set()
        # The visits that wait for a resume, or for an edit.
        self._postponed: set[str] = set()
        self.turns = Turns(self.expected, self.addresses)

    @property
    def output(self) -> dict[str, Json]:
        frame = self.frames.get(keys.TOP)
        return output_of(self._document.output_fields, frame["values"] if frame else self.test.state or {})

    async def play(self) -> None:
        """Raises Refusal if the workflow no longer takes the test's input."""
        program, test = self._program, self.test
        if not test.fork:
            check_input(self._document, test.input, new_thread=test.state is None)

        try:
            if test.fork:
                await self.save_frame(keys.TOP, vars(_fork_frame(program.plan, test)), None)
            while self.ending == "waiting":
                try:
                    scope = _ReplayScope(program, self, program.plan)
                    await scope.run(partial(scope.opening_values, program.plan, test.input, test.state))
                    self.ending = "succeeded"
                except Suspended:
                    if not await self._continue():
                        break
        except NodeError as error:
            self.ending, self.error = "failed", failure(error.as_value())
        self._cancel_deferred()

    async def save_frame(self, scope: str, frame: dict[str, Json], like: str | None) -> None:
        await super().save_frame(scope, frame, like)
        self.end_turns(scope, self.trace.add_frame(scope, Frame(**frame)))

    def end_turns(self, scope: str, visits: list[str]) -> None:
        for visit in self.turns.take(scope, visits):
            self.wakes.wake(keys.inside(visit))

    def begin(self, visit: str) -> None:
        """Raises Suspended while a visit must wait for a resume or an edit."""
        self._postponed.discard(visit)
        if visit not in self._begun and (step := self.step_of(visit)):
            is_early = min(step.after, len(self.test.resumes)) > len(self.trace.resumes)
            if not (is_early or self.turns.holds_start(visit)):
                self._begun.add(visit)
                if step.edited:
                    self.trace.edits[visit] = Resume(values=step.edited, kept=step.kept)
                    self._due_edits.append(visit)
            if visit not in self._begun or step.edited:
                self._postponed.add(visit)
                raise Suspended
        path, number = self.addresses[visit]
        if number > self.addresses.recorded[path] + MAX_UNEXPECTED_VISITS:
            error = not_recorded(f"ran {MAX_UNEXPECTED_VISITS:,} more times than the test expects")
            error.node = path
            raise error

    def has_more_to_do_in(self, visit: str) -> bool:
        """Whether something inside it waits for the replay itself, and not for time to pass."""
        expected = (each for each in self._unreleased() if self._expects_failure(each))
        stuck = (f"{scope}/" for scope in self.turns.stuck_scopes(len(self.trace.resumes)))
        return any(key.startswith(keys.inside(visit)) for key in (*self._postponed, *expected, *stuck))

    def _unreleased(self) -> list[str]:
        return [visit for visit in sorted(self.deferred) if not self.deferred[visit].is_released]

    async def _continue(self) -> bool:
        """When all branches wait, does what the test expects next. Failing that, lets anything go on."""
        resumes, deferred = len(self.trace.resumes), self._unreleased()
        expected = [visit for visit in deferred if self._expects_failure(visit)]
        stuck = self.turns.stuck_scopes(resumes)
        # A failure ends what runs beside it, so the innermost graphs go first.
        depth = max((scope.count("/") for scope in (*stuck, *map(keys.parent_scope, expected))), default=0)
        if self._due_edits:
            while self._due_edits:
                visit = self._due_edits.pop()
                await self._edit(keys.parent_scope(visit), self.trace.edits[visit])
        elif innermost := [scope for scope in stuck if scope.count("/") == depth]:
            for scope in innermost:
                self.turns.skip(scope, resumes)
        elif expected:
            self._release([visit for visit in expected if visit.count("/") == depth + 1])
        elif resumes < len(self.test.resumes):
            await self._resume(self.test.resumes[resumes])
        elif self.turns.holds_any and self.test.status != "stopped":
            self.turns.are_enforced = False
        else:
            self._release(deferred)
            return bool(deferred)
        return True

    def _release(self, visits: list[str]) -> None:
        for visit in {keys.parent_scope(visit): visit for visit in reversed(visits)}.values():
            self.deferred[visit].is_released = True

    def _expects_failure(self, visit: str) -> bool:
        if (step := self.step_of(visit)) and step.status == "failed":
            return True
        # The step limit fails a visit that never began, and a conflict one that has finished.
        is_the_error = failure(self.deferred[visit].error.as_value()) == self.test.error
        return (
            is_the_error
            and (not step or bool(step.turn))
            and len(self.trace.resumes) == len(self.test.resumes)
        )

    async def _edit(self, scope: str, edit: Resume) -> dict[str, Json]:
        """Gives the values that could still be set."""
        frames = {key: Frame(**saved) for key, saved in self.frames.items()}
        graph = Graphs(self._program.plan, lambda key: frames[key].document).of_scope(scope)
        values, fields = (_existing_fields(graph, edit.values), graph.fields) if graph else ({}, {})
        for key, frame in frames.items():
            if not frame.pending:
                continue
            reached = values if owning_scope(key, frames) == owning_scope(scope, frames) else {}
            work = partial(edited, frame, key, fields, reached, edit.kept)
            self.frames[key] = vars(await asyncio.to_thread(work, self._program.sandbox.reduce))
            for step, node in map(keys.split_visit, open_visits(key, frame)):
                if result := self.recall(step, node):
                    writes = [write for write in result["writes"] if adds(fields, reached, write)]
                    self.remember(step, node, {**result, "writes": writes})
        return values

    async def _resume(self, resume: Resume) -> None:
        unfinished = [key for key, saved in self.frames.items() if Frame(**saved).pending]
        scope = next((key for key in reversed(unfinished) if keys.scope_path(key) == resume.scope), keys.TOP)
        values = await self._edit(scope, resume if keys.scope_path(scope) == resume.scope else Resume())
        self._cancel_deferred()
        self.deferred.clear()
        self.emit(RunPaused.type, "", {})
        self.emit(StateEdited.type, "", {**StateEdited(values, scope).as_json(), "kept": resume.kept})
        self.emit(RunResumed.type, "", {})

    def _cancel_deferred(self) -> None:
        for visit, deferred in self.deferred.items():
            if not deferred.was_raised:
                self.emit(NodeCancelled.type, "", {"visit": visit})


def _existing_fields(plan: GraphPlan, values: dict[str, Json]) -> dict[str, Json]:
    """Keeps the values whose fields still exist. Raises Refusal if one no longer fits."""
    return accept_values(plan.fields, {name: values[name] for name in values if name in plan.fields})


def _fork_frame(plan: GraphPlan, test: SavedTest) -> Frame:
    assert test.fork
    defaults = opening_values(plan.fields, {}, None, lambda expression, old, new: new)
    values = {**defaults, **_existing_fields(plan, test.state or {})}
    frame = fork_frame(test.fork, values)
    return fitted(plan, frame.with_part_writes(lambda _, writes: [w for w in writes if w[0] in plan.fields]))


class _ReplayVisit(Visit):
    host: Replay

    @property
    def time_limit(self) -> float | None:
        """A visit can time out only if it did so in the recording, however busy the machine is."""
        step = self.host.step_of(self.key)
        timed_out = step and step.error and (step.error.code, step.error.node) == ("timeout", self.path)
        return super().time_limit if timed_out else None

    async def back_off(self, seconds: float) -> None: ...

    async def attempt_once(self) -> tuple[Outcome, Outcome]:
        try:
            return await super().attempt_once()
        except (Suspended, NodeError) as stop:
            # The visit has reached the call during which the recorded visit timed out.
            is_stuck = isinstance(stop, Suspended) or stop.code == NOT_RECORDED
            if self.time_limit and is_stuck and not self.host.has_more_to_do_in(self.key):
                raise self.timeout_error() from None
            raise


class _ReplayScope(Scope):
    host: Replay
    visit_type = _ReplayVisit

    async def visit(self, node: NodePlan, frame: Frame) -> Result:
        key = keys.visit_key(self.key, frame.step, node.id)
        if deferred := self.host.deferred.get(key):
            deferred.was_raised = deferred.is_released
            raise deferred.error if deferred.is_released else Suspended
        try:
            self._address(key)
            self.host.begin(key)
            result = await super().visit(node, frame)
            if self.plan.is_independent:
                await self._await_turn(key, result)
            return result
        except NodeError as error:
            self.host.deferred[key] = DeferredFailure(error)
            raise Suspended from None

    def _address(self, visit: str) -> None:
        """Of two open visits to one node, the one with the lower step came first."""
        assert self._frame
        if visit not in self.host.addresses and self._frame.branches:
            for each in open_visits(self.key, self._frame):
                self.host.addresses.assign(each)
        self.host.addresses.assign(visit)

    async def _await_turn(self, visit: str, result: Result) -> None:
        """If the recorded graph ended with writes that can't be merged, that is found here and deferred."""
        turns, step = self.host.turns, self.host.step_of(visit)
        is_held = turns.holds_writes(visit, len(self.host.trace.resumes))
        expected = self.host.test.error
        may_be_refused = not is_held and expected and expected.node == self.path_of(result.node)
        if step and step.turn and step.status == "succeeded" and (may_be_refused or turns.is_last(visit)):
            try:
                await self.compute_state(partial(self._try_merging, visit, result), [result.writes])
            except BadStep as error:
                error.node, error.located = self.path_of(error.node or ""), True
                self.host.end_turns(self.key, [visit])
                raise
        if is_held:
            raise Suspended

    def _try_merging(self, visit: str, result: Result, reduce: Reduce) -> None:
        assert self._frame
        progress = Progress.of(self.plan, self._frame, reduce)
        for id, branch in progress.branches.branches.items():
            if (branch["step"], nodes_of(branch)) == (keys.step_of(visit), [result.node]):
                progress.after(id, [result], reduce)
