"""A run's history: its state at any step, and what each visit did."""

from typing import Any

from pydantic import BaseModel
from sqlmodel import Session, col, select

from graphwright.errors import bad_input
from graphwright.language.plan import GraphPlan
from graphwright.language.state import Fields, Reduce, read_all
from graphwright.runs import checkpoints
from graphwright.runs.editions import Editions
from graphwright.runs.graphs import graphs_of_run
from graphwright.runs.past import each_write, frame_of
from graphwright.runs.pinning import PinnedDocuments
from graphwright.runs.stored_writes import WholeWrites
from graphwright.runs.tables import EventRow
from graphwright.runs.views import current_values, require_run
from graphwright.runtime import keys
from graphwright.runtime.branch_frames import seen_by
from graphwright.runtime.frame import Frame, after_writes
from graphwright.sandbox import Sandbox
from graphwright.storage.database import Database
from graphwright.storage.paging import A_FEW_AT_A_TIME
from graphwright_nodes.kit import Json, NodeError, StateField
from graphwright_nodes.support.models.history import paired

_VISIT_BOUNDARIES = ("node.started", "node.finished")


class StepReport(BaseModel):
    node: str
    before: dict[str, Any]
    after: dict[str, Any] | None
    fields: dict[str, dict[str, Any]]
    details: list[dict[str, Any]]


def require_start(session: Session, run: str, seq: int) -> EventRow:
    event = session.get(EventRow, (run, seq))
    if event is None or event.type not in ("node.started", "node.paused"):
        raise bad_input(f"Event {seq} of this run isn't a `node.started` event.", field="before")
    return event


def frame_before(session: Session, event: EventRow, editions: Editions, reduce: Reduce) -> Frame:
    """For an event of a visit on an independent branch, as that branch saw it."""
    scope = event.data.get("scope", "")
    if checkpoints.latest_id(session, event.run, scope, before=event.seq) is None:
        raise bad_input(f"The run had no state yet at event {event.seq}.", field="before")
    frame, names = (
        frame_of(session, event.run, editions, scope, event.seq)[0],
        editions.names(event.seq, scope),
    )
    if (
        (visit := event.data.get("visit"))
        and frame.branches
        and (graph := graphs_of_run(session, event.run, editions.plan).of_scope(scope, names.path))
    ):
        return seen_by(graph, frame, keys.step_of(visit), names.node(keys.split_visit(visit)[1]), reduce)
    return frame


def locate(
    session: Session, event: EventRow, plan: GraphPlan, editions: Editions
) -> tuple[GraphPlan | None, str]:
    """The graph of an event's node, and the node's path in `plan`."""
    path = editions.renaming(event.seq).node(event.node or "")
    scope = event.data.get("scope", "") if event.node else ""
    return graphs_of_run(session, event.run, plan).of_scope(scope, path.rpartition("/")[0]), path


def fields_of(graph: GraphPlan | None, values: dict[str, Json]) -> Fields:
    """The fields that a node saw. After a resume with `latest`, the node may no longer exist."""
    return graph.fields if graph else {name: StateField(type="any") for name in values}


def expanded(detail: dict[str, Json], before: dict[str, Json]) -> dict[str, Json]:
    """A detail refers to a model's message history by position. This fills the messages in."""
    if "messages" not in detail:
        return detail
    parts = [
        paired(before.get(part["history"], [])[part["start"] :]) if "history" in part else [part]
        for part in detail["messages"]
    ]
    return {**detail, "messages": [message for part in parts for message in part]}


class History:
    def __init__(self, database: Database, documents: PinnedDocuments, sandbox: Sandbox) -> None:
        self._database = database
        self._documents = documents
        self._sandbox = sandbox

    def state(self, run_id: str, before: int | None) -> dict[str, Json]:
        with self._database.read() as session:
            run = require_run(session, run_id)
            plan = self._documents.get(run.document).plan
            if before is None:
                return read_all(plan.fields, current_values(session, run))
            if (event := session.get(EventRow, (run_id, before))) is None:
                raise bad_input(f"This run has no event {before}.", field="before")
            editions = Editions(session, run_id, plan)
            values = frame_before(session, event, editions, self._sandbox.reduce).values
            return read_all(fields_of(locate(session, event, plan, editions)[0], values), values)

    def step_report(self, run_id: str, seq: int) -> StepReport:
        with self._database.read() as session:
            plan = self._documents.get(require_run(session, run_id).document).plan
            start = require_start(session, run_id, seq)
            editions = Editions(session, run_id, plan)
            values = frame_before(session, start, editions, self._sandbox.reduce).values
            later = select(EventRow).where(
                EventRow.run == run_id,
                EventRow.seq > seq,
                EventRow.node == start.node,
                col(EventRow.type).in_(["node.detail", *_VISIT_BOUNDARIES]),
            )
            details, writes = [], None
            for event in session.exec(later.order_by(col(EventRow.seq)), execution_options=A_FEW_AT_A_TIME):
                if event.type in _VISIT_BOUNDARIES:
                    if event.type == "node.finished":
                        writes = editions.names(event.seq, start.data["scope"]).writes(
                            each_write(WholeWrites(session).data(event.type, event.data))
                        )
                    break
                details.append(event.data)
            fields = fields_of(locate(session, start, plan, editions)[0], values)
        before = read_all(fields, values)
        return StepReport(
            node=start.node or "",
            before=before,
            after=None if writes is None else self._after(fields, values, writes),
            fields={name: field.definition() for name, field in fields.items()},
            details=[expanded(detail, before) for detail in details],
        )

    def _after(self, fields: Fields, values: dict[str, Json], writes: Json) -> dict[str, Json] | None:
        try:
            return read_all(fields, after_writes(fields, values, writes, self._sandbox.reduce))
        except NodeError:
            return None
