"""Starting runs, reading them and steering them."""

from typing import Any

from pydantic import Field

from graphwright.api.editing import DocumentAnswer
from graphwright.api.shapes import Body, ById, Count, Page, Paging, Query, Waits, blueprint, engine
from graphwright.runs import events, lifecycle, listing, pauses
from graphwright.runs.views import Run, require_run

routes = blueprint("runs")


class NewRun(Body):
    input: dict[str, Any] | None = None
    thread: str | None = None
    pause_before: list[str] | None = None


class RunQuery(Paging, listing.RunFilter):
    pass


class RunPage(Page[Run]):
    pass


class EventQuery(Query):
    after: Count = 0
    limit: int = Field(1000, ge=1, le=5000)


class EventPage(Page[events.Event]):
    pass


class PostedEvent(Body):
    name: str = Field(min_length=1)
    data: Any = None


@routes.post("/workflows/<id>/runs", responses={201: Run})
def start_run(path: ById, query: Waits, body: NewRun) -> tuple[Run, int]:
    """Start a run of the workflow as it is saved now"""
    run = lifecycle.start(engine(), path.id, body.input or {}, body.thread, body.pause_before or [])
    return lifecycle.settled(engine(), run, query.wait), 201


@routes.get("/runs", responses={200: RunPage})
def list_runs(query: RunQuery) -> RunPage:
    """Runs, the newest first; `brief` leaves out their input and output"""
    items, cursor = listing.runs(engine(), query, query.cursor, query.limit)
    return RunPage(items=items, next=cursor)


@routes.get("/runs/<id>", responses={200: Run})
def get_run(path: ById, query: Waits) -> Run:
    """One run"""
    return lifecycle.settled(engine(), path.id, query.wait)


@routes.get("/runs/<id>/document", responses={200: DocumentAnswer})
def get_run_document(path: ById) -> DocumentAnswer:
    """The document that the run is pinned to"""
    with engine().database.read() as session:
        run = require_run(session, path.id)
    return DocumentAnswer(document=engine().pins.get(run.document).raw)


@routes.get("/runs/<id>/events", responses={200: EventPage})
def list_events(path: ById, query: EventQuery) -> EventPage:
    """The run's events after a `seq`"""
    with engine().database.read() as session:
        run = require_run(session, path.id)
        items = events.read(session, path.id, query.after, query.limit)
    return EventPage(items=items, next=str(items[-1].seq) if items and items[-1].seq < run.last_seq else None)


@routes.post("/runs/<id>/events", responses={200: Run})
def post_event(path: ById, query: Waits, body: PostedEvent) -> Run:
    """Post a named event, which a `wait` node goes on at"""
    pauses.post_signal(engine(), path.id, body.name, body.data)
    return lifecycle.settled(engine(), path.id, query.wait)


@routes.post("/runs/<id>/cancel", responses={200: Run})
def cancel_run(path: ById, query: Waits) -> Run:
    """Stop the run's work and close its approvals"""
    lifecycle.cancel(engine(), path.id)
    return lifecycle.settled(engine(), path.id, query.wait)
