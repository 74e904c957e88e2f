"""What a resume, a fork or a move would do, for a person to see first. Nothing is stored or sent."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field

from graphwright.debugging.changes import Changes
from graphwright.debugging.forking import Forker
from graphwright.debugging.history import require_start
from graphwright.debugging.mending import Edits, Mending
from graphwright.debugging.rehearsal import Rehearsal
from graphwright.debugging.resuming import Resumer, require_callers_names, require_resumable
from graphwright.debugging.stand import Stand, scope_of
from graphwright.errors import Refusal
from graphwright.event_loop import EventLoop
from graphwright.language.behaviour import behaviour_of
from graphwright.language.state import read_all
from graphwright.runs.memory import load_pauses
from graphwright.runs.node_services import NodeServices
from graphwright.runs.past import load_past, read_past
from graphwright.runs.pinning import PinnedDocument, PinnedDocuments
from graphwright.runs.tables import RunRow
from graphwright.runs.views import require_run
from graphwright.runtime import keys
from graphwright.runtime.past import PastCall
from graphwright.storage.database import Database

MOST_LISTED = 200


class EarlierCall(BaseModel):
    """A call that changes the outside world. With `unknown`, it may or may not have taken effect."""

    node: str
    kind: str
    request: dict[str, Any]
    outcome: Literal["done", "refused", "unknown"]


class Repeats(BaseModel):
    """The calls that may be made again: the first 200, and how many there are."""

    calls: list[EarlierCall]
    count: int


class StoppedGraph(BaseModel):
    """While a graph's branches are apart, each has an entry, whose `scope` is the key of a visit on it."""

    scope: str
    path: str
    visits: list[str] = Field(description="For a branch, the keys of its open visits. Otherwise empty.")


class GraphState(StoppedGraph):
    values: dict[str, Any]
    fields: dict[str, dict[str, Any]]


class Obstacle(BaseModel):
    code: str
    message: str
    field: str | None = None
    scope: str | None = None


class SkippedNode(BaseModel):
    node: str
    is_approval: bool


class Outlook(BaseModel):
    draft_differs: bool = Field(
        description="Whether the draft, or a workflow that it uses, would run otherwise."
    )
    graphs: list[StoppedGraph] = Field(description="Those whose values can be set: the first 200.")
    state: GraphState = Field(description="That of `show`, or else of the graph in which the run stopped.")
    obstacle: Obstacle | None = Field(description="Why the request would be refused.")
    repeats: Repeats
    skipped: list[SkippedNode] = Field(description="New nodes that the run has already passed.")
    lost_edits: list[str] = Field(description="The graphs that start again without the values set in them.")


def repeats_of(calls: Iterable[PastCall]) -> Repeats:
    # Those that are sure to have taken effect matter most.
    found = sorted(calls, key=lambda call: (not call.is_done, call.was_refused))
    listed = [
        EarlierCall(
            node=keys.visit_path(call.visit),
            kind=call.kind,
            request=call.request,
            outcome="done" if call.is_done else "refused" if call.was_refused else "unknown",
        )
        for call in found[:MOST_LISTED]
    ]
    return Repeats(calls=listed, count=len(found))


def _editable(stand: Stand) -> list[str]:
    """The innermost first. Where graphs share fields, only the inner one has all that was written so far."""
    unfinished = stand.unfinished()
    holders = {keys.visit_holding(scope) for scope in unfinished if stand.frames[scope].log is not None}
    hidden = holders | {keys.parent_scope(holder) for holder in holders}
    places = [place for scope in unfinished for place in stand.places(scope) if place not in hidden]
    return sorted(places, key=lambda place: -scope_of(place).count("/"))


def _graph_at(stand: Stand, place: str) -> StoppedGraph:
    scope = scope_of(place)
    on_branch = () if place == scope else stand.seen_at(place).open_visits
    visits = [keys.visit_key(scope, *visit) for visit in on_branch]
    return StoppedGraph(scope=place, path=stand.path_of(scope), visits=visits)


def _state_of(stand: Stand, place: str) -> GraphState:
    graph = stand.graph_of(scope_of(place))
    assert graph
    return GraphState(
        **vars(_graph_at(stand, place)),
        values=read_all(graph.fields, stand.seen_at(place).values),
        fields={name: field.definition() for name, field in graph.fields.items()},
    )


@dataclass(frozen=True)
class Outlooks:
    database: Database
    documents: PinnedDocuments
    resumer: Resumer
    forker: Forker
    services: NodeServices
    loop: EventLoop

    def of_resume(self, run_id: str, changes: Changes, scope: str, show: str | None) -> Outlook:
        with self.database.read() as session:
            run = require_run(session, run_id)
            require_resumable(session, run)
            pinned, obstacle = self._document(run, changes)
            mending = self.resumer.mending(session, run, pinned)
            failed = ((run.error or {}).get("node") or "").rpartition("/")[0]
            scopes = map(scope_of, _editable(mending.after))
            stopped = (each for each in scopes if keys.scope_path(each) == failed)
            outlook = self._outlook(
                run, mending, show if show is not None else next(stopped, None) if run.error else None
            )
            outlook.obstacle = obstacle or _obstacle(
                run, mending, changes.by_scope(scope), pinned, is_fork=False
            )
        if not outlook.obstacle:
            calls, rehearsal = self.rehearse(run, mending, pinned)
            outlook.lost_edits = list(map(keys.scope_path, rehearsal.lost_edits()))
            outlook.repeats, outlook.skipped = repeats_of(calls), _skipped(mending)
        return outlook

    def of_fork(self, run_id: str, before: int, changes: Changes, show: str | None) -> Outlook:
        with self.database.read() as session:
            run = require_run(session, run_id)
            pinned, obstacle = self._document(run, changes)
            inheritance = self.forker.inheritance(session, run, before, changes, pinned)
            mending = Mending(run, inheritance.stand, pinned.plan)
            mending.stopped_at = inheritance.stops
            outlook = self._outlook(run, mending, inheritance.scope if show is None else show)
            edits = changes.by_scope(inheritance.scope)
            outlook.obstacle = obstacle or _obstacle(run, mending, edits, pinned, is_fork=True)
            outlook.repeats, outlook.skipped = (
                repeats_of(inheritance.repeated_calls(mending)),
                _skipped(mending),
            )
        return outlook

    def of_trial(self, run_id: str, before: int) -> Repeats:
        with self.database.read() as session:
            plan = self.documents.get(require_run(session, run_id).document).plan
            visit = require_start(session, run_id, before).data["visit"]
            return repeats_of(read_past(session, run_id, plan).calls_within(visit))

    def rehearse(
        self, run: RunRow, mending: Mending, pinned: PinnedDocument
    ) -> tuple[list[PastCall], Rehearsal]:
        """The calls that the run may repeat, and the rehearsal that found them."""
        past = load_past(self.database, run.id, pinned.plan, mending.before.plan)
        ended = self.database.fetch(load_pauses, run.id)
        rehearsal = Rehearsal(run, mending, past, ended, self.services.within(run.workspace).by_protocol())
        is_needed = past.calls or len(mending.before.frames) > 1
        return self.loop.run(rehearsal.play(pinned.program)) if is_needed else [], rehearsal

    def _document(self, run: RunRow, changes: Changes) -> tuple[PinnedDocument, Obstacle | None]:
        try:
            return changes.document_for(run, self.documents), None
        except Refusal as refusal:
            return self.documents.get(run.document), Obstacle(code=refusal.code, message=refusal.message)

    def _outlook(self, run: RunRow, mending: Mending, show: str | None) -> Outlook:
        stand = mending.after
        editable = _editable(stand)
        if show is None or (shown := mending.place(show)) is None:
            stopped = (place for place in editable if place in mending.stopped_at or place == scope_of(place))
            shown = next(stopped, editable[0])
        draft, obstacle = self._document(run, Changes(latest=True))
        listed = dict.fromkeys([*editable[: MOST_LISTED - 2], editable[-1], shown])
        return Outlook(
            draft_differs=bool(obstacle) or behaviour_of(draft.plan) != behaviour_of(mending.before.plan),
            graphs=[_graph_at(stand, place) for place in listed],
            state=_state_of(stand, shown),
            obstacle=None,
            repeats=repeats_of([]),
            skipped=[],
            lost_edits=[],
        )


def _skipped(mending: Mending) -> list[SkippedNode]:
    return [SkippedNode(**vars(each)) for each in mending.skipped]


def _obstacle(
    run: RunRow, mending: Mending, edits: Edits, pinned: PinnedDocument, *, is_fork: bool
) -> Obstacle | None:
    """Applies the edits."""
    try:
        if not is_fork:
            require_callers_names(run, mending)
        mending.apply(edits, is_new_document=pinned.hash != run.document)
    except Refusal as refusal:
        return Obstacle.model_validate(refusal.as_json())
    return None
