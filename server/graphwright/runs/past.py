"""Reads a run's `Past` from its events, checkpoints and recorded calls."""

from functools import partial

from sqlmodel import Session, col, select

from graphwright.hashing import digest
from graphwright.language.plan import GraphPlan
from graphwright.runs import checkpoints
from graphwright.runs.editions import Editions
from graphwright.runs.event_types import RunMoved, StateEdited
from graphwright.runs.node_services import read_in_thread
from graphwright.runs.stored_writes import WholeWrites
from graphwright.runs.tables import CallRow, CheckpointRow, EventRow
from graphwright.runtime import keys
from graphwright.runtime.calls import changes_outside
from graphwright.runtime.events import NodeFinished, NodeKept, NodeStarted
from graphwright.runtime.frame import Frame, Result
from graphwright.runtime.past import Past, PastCall, PastVisit
from graphwright.storage.database import Database
from graphwright_nodes.kit import Json

_EVENTS = [event.type for event in (NodeStarted, NodeFinished, NodeKept, StateEdited, RunMoved)]


def each_write(finished: Json) -> list[list[Json]]:
    """The writes of a `node.finished` or `node.kept` event."""
    return finished.get("each_write") or [[name, value, False] for name, value in finished["writes"].items()]


def frame_of(
    session: Session, run: str, editions: Editions, scope: str, before: int | None = None, first: bool = False
) -> tuple[Frame, checkpoints.Checkpoint]:
    """The scope's first frame, its last, or its last before an event. The frame has the present names."""
    number = col(CheckpointRow.number)
    query = select(CheckpointRow.id, CheckpointRow.seq).filter_by(run=run, scope=scope)
    query = query if before is None else query.where(CheckpointRow.seq < before)
    id, seq = session.exec(query.order_by(number if first else number.desc()).limit(1)).one()
    found = checkpoints.load(session, id)
    assert found
    return editions.names(seq, scope).frame(Frame(**found.data)), found


def load_past(database: Database, run: str, plan: GraphPlan, present: GraphPlan | None = None) -> Past:
    """With the names of `plan`. Give `present` if that isn't the run's present plan."""
    with database.read() as session:
        past, editions = read_past(session, run, plan, present), Editions(session, run, plan, present)

    async def frame(scope: str, before: int | None = None, *, first: bool = False) -> Frame:
        return (await read_in_thread(partial(database.fetch, frame_of, run, editions, scope, before, first)))[
            0
        ]

    past.frame = frame
    return past


def read_past(session: Session, run: str, plan: GraphPlan, present: GraphPlan | None = None) -> Past:
    """All but its frames."""
    past = Past()
    _add_visits(past, session, run, Editions(session, run, plan, present))
    _add_calls(past, session, run)
    for scope in sorted(filter(None, checkpoints.scopes(session, run)), key=keys.item_of):
        past.inner_scopes[keys.visit_holding(scope)].append(scope)
    return past


def _add_visits(past: Past, session: Session, run: str, editions: Editions) -> None:
    query = select(EventRow.seq, EventRow.type, EventRow.data).where(
        EventRow.run == run, col(EventRow.type).in_(_EVENTS)
    )
    whole = WholeWrites(session)
    for seq, type, data in session.exec(query.order_by(col(EventRow.seq)).execution_options(yield_per=200)):
        if type in (StateEdited.type, RunMoved.type):
            past.changed_at.append(seq)
            past.edited.update([data["scope"]] if type == StateEdited.type else ())
            continue
        scope = data["scope"]
        key, names = data["visit"], editions.names(seq, scope)
        node = names.node(keys.split_visit(key)[1])
        started_at = past.visits[scope][key].started_at if key in past.visits[scope] else seq
        if type == NodeStarted.type:
            past.visits[scope][key] = PastVisit(key, node, None, started_at)
            continue
        result = Result(node, names.writes(each_write(whole.data(type, data))), data["ports"])
        (past.kept if data.get("source") else past.visits)[scope][key] = PastVisit(
            key, node, result, started_at, seq
        )


def _add_calls(past: Past, session: Session, run: str) -> None:
    query = select(CallRow.visit, CallRow.generation, CallRow.body).where(CallRow.run == run)
    for visit, generation, body in session.exec(
        query.order_by(col(CallRow.number)).execution_options(yield_per=200)
    ):
        key, kind, request, result = (body[part] for part in ("key", "kind", "request", "result"))
        if kind == "clock" and result:
            past.moments[visit, key] = result.get("reply")
        elif changes_outside(kind, request):
            id = body.get("same_as") or digest([visit, key, request, body.get("hidden")], 16)
            sent_with = body.get("idempotency_key"), body.get("hidden")
            past.add_call(PastCall(id, visit, generation, key, kind, request, result, *sent_with))
