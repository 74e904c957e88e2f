"""Runs a workflow with a test's recorded calls, in a way that doesn't depend on timing.

On a server, a failure stops parallel branches at a random point. A replay defers the failure until the
other branches can't continue. A visit that was recorded after a resume waits for that resume.
"""

from collections import Counter
from dataclasses import dataclass
from functools import partial

from graphwright.language.plan import GraphPlan, NodePlan
from graphwright.language.saved_test import Ending, Failure, Resume, SavedTest
from graphwright.language.state import output_of
from graphwright.runs.event_types import RunPaused, RunResumed, StateEdited
from graphwright.runs.inputs import accept_values, check_input
from graphwright.runtime import keys
from graphwright.runtime.events import NodeCancelled
from graphwright.runtime.frame import Frame, Result, fitted, opening_values, owning_scope
from graphwright.runtime.locating import Graphs
from graphwright.runtime.program import Program
from graphwright.runtime.scope import Scope
from graphwright.runtime.visit import Visit
from graphwright.saved_tests.playback import NOT_RECORDED, Playback, not_recorded
from graphwright.saved_tests.trace import failure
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
        self._visit_counts: Counter[str] = Counter()
        self._recorded = Counter(step.node for step in test.steps)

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
                self.frames[keys.TOP] = vars(_fork_frame(program.plan, test))
            while self.ending == "waiting":
                try:
                    scope = _ReplayScope(program, self, program.plan)
                    await scope.run(partial(scope.opening_values, program.plan, test.input, test.state))
                    self.ending = "succeeded"
                except Suspended:
                    if not self._continue():
                        break
        except NodeError as error:
            self.ending, self.error = "failed", failure(error.as_value())
        self._cancel_deferred()

    def begin(self, visit: str, path: str) -> None:
        """Gives a visit its address. Raises Suspended while it must wait for a resume or an edit."""
        if visit not in self.addresses:
            address = path, self._visit_counts[path] + 1
            step = self.expected.get(address)
            if step and min(step.after, len(self.test.resumes)) > len(self.trace.resumes):
                raise Suspended
            self.addresses[visit], self._visit_counts[path] = address, address[1]
            if step and step.edited:
                self.trace.edits[visit] = step.edited
                self._due_edits.append(visit)
                raise Suspended
        if self.addresses[visit][1] > self._recorded[path] + MAX_UNEXPECTED_VISITS:
            error = not_recorded(f"ran {MAX_UNEXPECTED_VISITS:,} more times than the test expects")
            error.node = path
            raise error

    def _continue(self) -> bool:
        """When all branches wait, releases an expected failure, else a resume, else any failure."""
        if self._due_edits:
            while self._due_edits:
                scope = keys.parent_scope(visit := self._due_edits.pop())
                self._edit(scope, self.trace.edits[visit])
            return True
        deferred = [visit for visit in sorted(self.deferred) if not self.deferred[visit].is_released]
        expected = [visit for visit in deferred if self._expects_failure(visit)]
        if not expected and len(self.trace.resumes) < len(self.test.resumes):
            self._resume(self.test.resumes[len(self.trace.resumes)])
            return True
        for visit in {keys.parent_scope(visit): visit for visit in reversed(expected or deferred)}.values():
            self.deferred[visit].is_released = True
        return bool(deferred)

    def _expects_failure(self, visit: str) -> bool:
        if step := self.step_of(visit):
            return step.status == "failed"
        # The step limit fails a visit that never began.
        return failure(self.deferred[visit].error.as_value()) == self.test.error

    def _edit(self, scope: str, values: dict[str, Json]) -> dict[str, Json]:
        """Gives the values that could still be set."""
        frames = {key: Frame(**saved) for key, saved in self.frames.items()}
        graph = Graphs(self._program.plan, lambda key: frames[key].document).of_scope(scope)
        values = _existing_fields(graph, values) if graph else {}
        for key, frame in frames.items():
            if frame.pending:
                is_reached = owning_scope(key, frames) == owning_scope(scope, frames)
                self.frames[key] = vars(frame.edited(values if is_reached else {}))
        return values

    def _resume(self, resume: Resume) -> None:
        unfinished = [key for key, saved in self.frames.items() if Frame(**saved).pending]
        scope = next((key for key in reversed(unfinished) if keys.scope_path(key) == resume.scope), keys.TOP)
        values = self._edit(scope, resume.values if keys.scope_path(scope) == resume.scope else {})
        self._cancel_deferred()
        self.deferred.clear()
        self.emit(RunPaused.type, "", {})
        self.emit(StateEdited.type, "", StateEdited(values, scope).as_json())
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
    return fitted(plan, Frame(values, next=test.fork.next, arrivals=test.fork.arrivals))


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
            if self.time_limit and (isinstance(stop, Suspended) or stop.code == NOT_RECORDED):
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
            self.host.begin(key, self.path_of(node.id))
            return await super().visit(node, frame)
        except NodeError as error:
            self.host.deferred[key] = DeferredFailure(error)
            raise Suspended from None
