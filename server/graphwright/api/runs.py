"""Starting, reading and cancelling runs."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, Literal

from flask import Response
from pydantic import BaseModel, Field

from graphwright.api.access import person, workspace
from graphwright.api.event_schemas import EventPage
from graphwright.api.file_access import require_sendable
from graphwright.api.permissions import caller, sender
from graphwright.api.placing import WorkflowId
from graphwright.api.run_reader import RunReader, run_reader
from graphwright.api.shapes import Body, ById, Count, Page, Paging, Query, Waits, blueprint, database, use
from graphwright.api.streams import EVENT_STREAM, KEEP_ALIVE, event_stream, message
from graphwright.api.versions import VersionNumber
from graphwright.errors import Forbidden, NotFound
from graphwright.language.document import completed
from graphwright.publishing.versions import Versions
from graphwright.runs import events, listing, pauses
from graphwright.runs.lifecycle import Runs
from graphwright.runs.pinning import PinnedDocuments
from graphwright.runs.receipts import IdempotencyKey, Receipt
from graphwright.runs.starting import Origin, RunRequest, RunStarter
from graphwright.runs.views import Run, require_brief_run
from graphwright.triggers.caller_view import CallerView, own_runs
from graphwright.triggers.rate_limits import RateLimits

routes = blueprint("runs")


class DocumentAnswer(BaseModel):
    document: dict[str, Any]


class NewRun(Body):
    input: dict[str, Any] | None = None
    thread: str | None = None
    if_busy: Literal["refuse", "queue"] = "refuse"
    pause_before: list[str] | None = None
    version: VersionNumber | Literal["live"] | None = Field(None, description="Without it, the draft.")


class IdempotencyHeader(Query):
    key: str | None = Field(None, alias="Idempotency-Key", description="A repeat returns the same run.")


class RunQuery(Paging, listing.RunFilter):
    workflow: WorkflowId | None = None


class RunPage(Page[Run]):
    pass


class After(Query):
    after: Count = 0


class LastEventHeader(Query):
    last: Count | None = Field(None, alias="Last-Event-Id", description="Replaces `after`.")


class EventQuery(After):
    cursor: Count | None = Field(None, description="Replaces `after`, as in every other list.")
    limit: int = Field(1000, ge=1, le=5000)


class PostedEvent(Body):
    name: str = Field(min_length=1)
    data: Any = None


def idempotency_key(request: RunRequest, header: IdempotencyHeader) -> IdempotencyKey | None:
    return IdempotencyKey(request.workflow, sender(), header.key, vars(request)) if header.key else None


def start(request: RunRequest, receipt: Receipt | None) -> tuple[str, bool]:
    starter, limits, find_version = use(RunStarter), use(RateLimits), use(Versions).find
    require_sendable(request.input)
    if (key := caller()) is None:
        return starter.start(request, Origin(account=person().id), receipt, find_version)
    # Only a new run counts towards the rate limit. A repeated request gets its run even past the limit.
    if receipt and (earlier := database().fetch(receipt.earlier_run)):
        return earlier, False
    limits.take(key)
    is_new = False
    try:
        run, is_new = starter.start(request, key.origin, receipt, find_version)
    finally:
        if not is_new:
            limits.give_back(key)
    return run, is_new


def start_and_respond(request: RunRequest, header: IdempotencyHeader, wait: float) -> tuple[Run, int]:
    run, is_new = start(request, idempotency_key(request, header))
    return run_reader().run(run, wait), 201 if is_new else 200


@routes.post("/workflows/<id>/runs", responses={200: Run, 201: Run})
def start_run(path: ById, query: Waits, header: IdempotencyHeader, body: NewRun) -> tuple[Run, int]:
    """Start a run of the draft or of a version; an API key runs the live version"""
    if caller() and (body.pause_before or body.version not in (None, "live")):
        raise Forbidden("forbidden", "A key runs the live version, without breakpoints.")
    version = "live" if caller() else body.version
    queue = body.if_busy == "queue"
    request = RunRequest(path.id, body.input or {}, version, body.thread, queue, body.pause_before or [])
    return start_and_respond(request, header, query.wait)


@routes.get("/runs", responses={200: RunPage})
def list_runs(query: RunQuery) -> RunPage:
    """Runs, the newest first; `brief` leaves out their input and output. A member gets only their own"""
    page = partial(listing.runs, database(), use(PinnedDocuments), cursor=query.cursor, limit=query.limit)
    if person().builds:
        items, cursor = page(listing.of_workspace(workspace(), by_index=not query.has_an_index), query)
    elif query.with_failures or query.thread_owner is not None:
        raise Forbidden("forbidden", "Only builders can filter by `with_failures` or `thread_owner`.")
    else:
        items, cursor = page(own_runs(person()), query)
        items = [use(CallerView).run_view(run, brief=query.brief) for run in items]
    return RunPage(items=items, next=cursor)


@routes.get("/runs/<id>", responses={200: Run})
def get_run(path: ById, query: Waits) -> Run:
    """One run"""
    return run_reader().run(path.id, query.wait)


@routes.get("/runs/<id>/document", responses={200: DocumentAnswer})
def get_run_document(path: ById) -> DocumentAnswer:
    """The run's pinned document"""
    run = database().fetch(require_brief_run, path.id)
    return DocumentAnswer(document=completed(use(PinnedDocuments).get(run.document).raw))


@routes.get("/runs/<id>/events", responses={200: EventPage})
def list_events(path: ById, query: EventQuery) -> Page[events.Event]:
    """The run's events after a `seq`"""
    with database().read() as session:
        run = require_brief_run(session, path.id)
        after = query.after if query.cursor is None else query.cursor
        items, has_more = listing.events_after(session, path.id, after, query.limit)
    cursor = str(items[-1].seq) if has_more else None
    return Page(items=run_reader().events(run, items), next=cursor)


@routes.get("/runs/<id>/stream", responses={200: EVENT_STREAM, 204: None})
def stream_events(path: ById, query: After, header: LastEventHeader) -> Response:
    """Stream the run's past and future events as server-sent events, then the finished run"""
    after = query.after if header.last is None else header.last
    run = database().fetch(require_brief_run, path.id)
    if run.finished_at and after >= run.last_seq:
        return Response(status=204)  # This status stops an EventSource from reconnecting.
    return event_stream(_messages(run_reader(), path.id, after))


def _messages(reader: RunReader, id: str, after: int) -> Iterator[bytes]:
    with suppress(NotFound):  # The run was erased meanwhile.
        for run, page in reader.follow(id, after):
            shown = reader.events(run, page)
            sent = b"".join(message(event, event=event.type, id=event.seq) for event in shown)
            if run.finished_at and page and page[-1].seq == run.last_seq:
                sent += message(reader.run(id), event="run")
            yield sent or KEEP_ALIVE


@routes.post("/runs/<id>/events", responses={200: Run})
def post_event(path: ById, query: Waits, body: PostedEvent) -> Run:
    """Post a named event, which continues the `wait` nodes that wait for it"""
    require_sendable(body.data)
    pauses.post_signal(database(), path.id, body.name, body.data)
    return use(Runs).get(path.id, query.wait)


@routes.post("/runs/<id>/cancel", responses={200: Run})
def cancel_run(path: ById, query: Waits) -> Run:
    """Stop the run's work and close its approvals"""
    use(Runs).cancel(path.id)
    return run_reader().run(path.id, query.wait)
