"""A run as a key or a webhook sees it. Each thing shown is named here, so whatever runs gain stays inside."""

from graphwright.compiler.keys import digest
from graphwright.runs.engine import Engine
from graphwright.runs.events import Event
from graphwright.runs.publishing.credentials import Credential
from graphwright.runs.views import Run, RunError, require_run
from graphwright.storage.tables import RunRow
from graphwright.workflow.plan import GraphPlan, NodePlan
from graphwright_nodes.kit import Json
from graphwright_nodes.kit.graph import CustomReducer

_STATUS_EVENTS = {
    f"run.{what}" for what in ("queued", "started", "resumed", "waiting", "paused", "succeeded", "cancelled")
}


def may_see(credential: Credential, run: RunRow) -> bool:
    """A key sees the runs of the workflow's other keys too, so that it can take an old one's place."""
    if run.workflow != credential.workflow or run.trigger is None:
        return False
    return bool(
        run.trigger["kind"] == "key" if credential.kind == "key" else run.trigger["id"] == credential.id
    )


def _error(code: str) -> RunError:
    # A message may quote any state, and a type may be a name from the workflow's code.
    message = "The run failed. The workflow's owner can see why."
    return RunError(code=code, type="Error", message=message, node=None, status=None)


def run_view(engine: Engine, run: Run) -> Run:
    with engine.database.read() as session:
        # Those of the version that it began with: its owner may since have resumed it on the draft.
        outputs = (require_run(session, run.id).trigger or {}).get("outputs", ())
    return Run(
        id=run.id,
        workflow=run.workflow,
        workflow_name=run.workflow_name,
        version=run.version,
        thread=run.thread,
        status=run.status,
        output={name: value for name, value in (run.output or {}).items() if name in outputs},
        error=_error(run.error.code) if run.error else None,
        created_at=run.created_at,
        finished_at=run.finished_at,
        input=None,
        usage=None,
        trigger=None,
        started_by=[],
        forked_from=None,
        approvals=[],
        waits=[],
        pause_before=[],
    )


def events_view(engine: Engine, run: RunRow, events: list[Event]) -> list[Event]:
    shown = []
    for event in events:
        if (data := _data(engine, run, event)) is not None:
            shown.append(
                Event(run=run.id, seq=event.seq, type=event.type, time=event.time, node=None, data=data)
            )
    return shown


def _data(engine: Engine, run: RunRow, event: Event) -> dict[str, Json] | None:
    if event.type in _STATUS_EVENTS:
        return {}
    if event.type == "run.failed":
        return {"error": _error(event.data["error"]["code"]).model_dump()}
    if event.type == "token" and run.version is not None:
        pinned = engine.pins.get(run.document)
        node = on_top_state(pinned.plan, event.node or "")
        if (field := node and streamed_field(node)) in pinned.outputs:
            visit = digest([run.id, event.data["visit"]], 12)
            return {"field": field, "text": event.data["text"], "first": event.data["first"], "visit": visit}
    return None


def on_top_state(plan: GraphPlan, path: str) -> NodePlan | None:
    """The node at a path, if its fields are the workflow's own and not those of a graph inside."""
    return plan.find(path) if _shares_state(plan, path) else None


def _shares_state(plan: GraphPlan, path: str) -> bool:
    scope = path.rpartition("/")[0]
    graph = plan.graph_at(scope)
    return not scope or bool(graph and graph.shares_state and _shares_state(plan, scope))


def streamed_field(node: NodePlan) -> str | None:
    field = node.behaviour.streams_to(node.fields) if node.behaviour else None
    # A reducer of the author's own may keep any part of a write out of the field.
    return None if field is None or isinstance(node.fields[field].combine, CustomReducer) else field
