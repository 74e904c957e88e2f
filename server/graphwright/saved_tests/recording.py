"""Turns a stored run into a test."""

import heapq
import re
from collections.abc import Iterator

from sqlmodel import Session, col, select

from graphwright.errors import Conflict
from graphwright.language.plan import GraphPlan
from graphwright.language.saved_test import Ending, SavedTest
from graphwright.runs import checkpoints
from graphwright.runs.branch_history import Position, positions
from graphwright.runs.editions import Editions
from graphwright.runs.event_types import StateEdited
from graphwright.runs.past import frame_of
from graphwright.runs.pinning import PinnedDocuments
from graphwright.runs.stored_writes import WholeWrites
from graphwright.runs.tables import ACTIVE, CallRow, EventRow, RunRow
from graphwright.runs.views import run_view
from graphwright.runtime.calls import THEN, is_in_part
from graphwright.runtime.keys import TOP
from graphwright.saved_tests.coverage import graphs_of
from graphwright.saved_tests.edits import kept_writers
from graphwright.saved_tests.fork_points import fork_point
from graphwright.saved_tests.straightening import Straightening, is_mended
from graphwright.saved_tests.trace import Trace, failure
from graphwright_nodes.kit import Json

_ENDINGS: dict[str, Ending] = {"succeeded": "succeeded", "failed": "failed", "waiting": "waiting"}
# A shorter cookie value is no secret, and may also occur in ordinary text.
_COOKIE_VALUE = re.compile(r"(?:^|,)\s*[^=;,\s]+=([^;,]{12,})")


def record_test(session: Session, documents: PinnedDocuments, run: RunRow, name: str) -> SavedTest:
    if run.status in ACTIVE:
        raise Conflict("still-running", "This run is still running. Save it once it ends or waits.")
    plan = documents.get(run.document).plan
    events = list(WholeWrites(session).rows(_events(session, run.id)))
    calls = list(_calls(session, run.id))
    history = list(positions(session, run.id))
    if is_mended(run, events):
        trace = Straightening(session, run.id, plan, events, calls, history).trace
    else:
        trace = _trace(events, calls, history)
    cookies: set[str] = set()
    for _, row in calls:
        if row.body["kind"] == "http" and (reply := (row.body["result"] or {}).get("reply")):
            cookies.update(_COOKIE_VALUE.findall(reply["headers"].get("set-cookie", "")))
    ending, error = _ENDINGS.get(run.status, "stopped"), failure(run.error)
    test = SavedTest(
        name=name,
        run=run.id,
        thread=run.thread,
        starter=run.starter if _reads_starter(plan) else None,
        **_start_values(session, run, plan),
        resumes=trace.resumes,
        status=ending,
        error=error,
        output=run_view(session, documents, run).output or {},
        steps=trace.steps(ending, error),
        renames=plan.document.renames,
    )
    if not cookies:
        return test
    # Replace them everywhere, so that the recorded requests and replies still match.
    secrets = re.compile("|".join(map(re.escape, sorted(cookies, key=len, reverse=True))))
    return SavedTest.model_validate(_redact(secrets, test.model_dump()))


def _reads_starter(plan: GraphPlan) -> bool:
    """A test goes into files that are shared, so it names a person only if its replay may need them."""
    nodes = (node for _, graph in graphs_of(plan) for node in graph.listed)
    return any(node.planned or any("_run" in mention.text for mention in node.mentions) for node in nodes)


def _trace(events: list[EventRow], calls: list[tuple[str, CallRow]], history: list[Position]) -> Trace:
    trace = Trace()
    happened: Iterator[EventRow | Position] = heapq.merge(events, history, key=lambda each: each.seq)
    for each in happened:
        if isinstance(each, Position):
            trace.add_frame(each.scope, each.frame)
        elif each.type == StateEdited.type:
            trace.add_event(each.type, None, {**each.data, "kept": kept_writers(each, history)})
        else:
            trace.add_event(each.type, each.node, each.data)
    for scope in sorted(trace.order.branched):
        for visit in trace.order.open[scope]:
            trace.add_stopped(visit)
    for visit, row in calls:
        trace.add_call(visit, row.generation, row.body)
    return trace


def _events(session: Session, run: str) -> list[EventRow]:
    query = select(EventRow).where(
        EventRow.run == run, col(EventRow.type).not_in(["token", "reasoning", "node.detail"])
    )
    return list(session.exec(query.order_by(col(EventRow.seq))))


def was_mended(session: Session, run: RunRow) -> bool:
    return is_mended(run, _events(session, run.id))


def _calls(session: Session, run: str) -> Iterator[tuple[str, CallRow]]:
    """Yields each call with its visit. A cached visit gets the calls that filled the cache."""
    in_order = select(CallRow).order_by(col(CallRow.number))
    for row in session.exec(in_order.where(CallRow.run == run)).all():
        if row.body["kind"] != "cache":
            yield row.visit, row
            continue
        source, visit = row.body["result"]["reply"]
        for made in session.exec(in_order.where(CallRow.run == source, CallRow.visit == visit)):
            if not is_in_part(made.body["key"], THEN):  # That part is never cached.
                yield row.visit, made


def _start_values(session: Session, run: RunRow, plan: GraphPlan) -> dict[str, Json]:
    editions = Editions(session, run.id, plan)
    if run.forked_from is None:
        earlier, renamed = checkpoints.load(session, run.follows), editions.renaming(0).values
        return {"input": renamed(run.input), "state": earlier and renamed(earlier.data["values"])}
    frame, _ = frame_of(session, run.id, editions, TOP, first=True)
    return {"state": frame.values, "fork": fork_point(frame)}


def _redact(secrets: re.Pattern[str], value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _redact(secrets, item) for key, item in value.items()}
    if isinstance(value, list):
        return [_redact(secrets, item) for item in value]
    return secrets.sub("[secret]", value) if isinstance(value, str) else value
