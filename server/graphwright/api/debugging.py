"""Inspecting a run's history, and resuming or forking it."""

from typing import Any

from pydantic import Field

from graphwright.api.access import person
from graphwright.api.file_access import require_sendable
from graphwright.api.shapes import Body, ById, Count, Query, Waits, blueprint, use
from graphwright.debugging import history, trial
from graphwright.debugging.changes import Changes
from graphwright.debugging.forking import Forker
from graphwright.debugging.history import History
from graphwright.debugging.outlook import Outlook, Outlooks, Repeats
from graphwright.debugging.resuming import Resumer
from graphwright.debugging.trial import NodeTrials
from graphwright.runs.lifecycle import Runs
from graphwright.runs.views import Run

routes = blueprint("debugging")

_STATE = {"content": {"application/json": {"schema": {"type": "object", "additionalProperties": True}}}}


class Before(Query):
    before: Count | None = None


class Step(ById):
    seq: Count


class Mend(Body):
    values: dict[str, Any] | None = None
    edits: dict[str, dict[str, Any]] = Field({}, description="Values for other graphs, by their `scope`.")
    latest: bool = False
    skip_approvals: bool = Field(
        False, description="Go on although the draft has a new approval further back."
    )
    pause_before: list[str] | None = None

    def changes(self) -> Changes:
        require_sendable([self.values, self.edits])
        return Changes(self.values or {}, self.edits, self.latest, self.skip_approvals, self.pause_before)


class Resume(Mend):
    scope: str = Field("", description="A graph's key, or that of an open visit on one of its branches.")
    step: bool = False
    alone: bool = Field(
        False, description="Other graphs and branches than `scope` stay at their breakpoints."
    )


class Fork(Mend):
    before: Count


class Show(Query):
    show: str | None = Field(None, description="The `scope` of the graph whose state is wanted.")


class TrialStart(Body):
    before: Count


class TryNode(TrialStart):
    document: dict[str, Any] | None = None
    values: dict[str, Any] | None = None


@routes.get("/runs/<id>/state", responses={200: _STATE})
def get_state(path: ById, query: Before) -> dict[str, Any]:
    """The run's state: now, or at the start of the step that has the event `before`"""
    return use(History).state(path.id, query.before)


@routes.get("/runs/<id>/steps/<seq>", responses={200: history.StepReport})
def get_step(path: Step) -> history.StepReport:
    """What one visit read, sent and wrote; `seq` is its `node.started` event"""
    return use(History).step_report(path.id, path.seq)


@routes.post("/runs/<id>/resume", responses={200: Run})
def resume_run(path: ById, query: Waits, body: Resume) -> Run:
    """Resume a paused, failed or cancelled run, or release one on hold; `step` runs one step"""
    use(Resumer).resume(
        path.id, body.changes(), by=person(), scope=body.scope, step=body.step, alone=body.alone
    )
    return use(Runs).get(path.id, query.wait)


@routes.post("/runs/<id>/resume/preview", responses={200: Outlook})
def preview_resume(path: ById, query: Show, body: Resume) -> Outlook:
    """What this resume would do, and which calls it may make again"""
    return use(Outlooks).of_resume(path.id, body.changes(), body.scope, query.show)


@routes.post("/runs/<id>/fork", responses={201: Run})
def fork_run(path: ById, query: Waits, body: Fork) -> tuple[Run, int]:
    """Start a new run, on a new thread, from a step of this one"""
    run = use(Forker).fork(path.id, body.before, body.changes(), by=person())
    return use(Runs).get(run, query.wait), 201


@routes.post("/runs/<id>/fork/preview", responses={200: Outlook})
def preview_fork(path: ById, query: Show, body: Fork) -> Outlook:
    """What this fork would start from, and which calls it may make again"""
    return use(Outlooks).of_fork(path.id, body.before, body.changes(), query.show)


@routes.post("/runs/<id>/try/preview", responses={200: Repeats})
def preview_trial(path: ById, body: TrialStart) -> Repeats:
    """The calls of that step which a trial may make again"""
    return use(Outlooks).of_trial(path.id, body.before)


@routes.post("/runs/<id>/try", responses={200: trial.Trial})
def try_node(path: ById, body: TryNode) -> trial.Trial:
    """Run one node once on a past step's state; its calls are real, and nothing is stored"""
    require_sendable(body.values)
    return use(NodeTrials).try_node(path.id, body.before, body.document, body.values or {}, by=person())
