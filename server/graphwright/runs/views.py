"""Runs as the API shows them."""

from datetime import datetime
from typing import Any, Literal, cast

from pydantic import BaseModel, Field, ValidationError
from sqlalchemy import bindparam
from sqlalchemy.orm import defer
from sqlmodel import Session, col, select

from graphwright.accounts.person import display_name
from graphwright.errors import not_found
from graphwright.language.state import output_of
from graphwright.runs import checkpoints
from graphwright.runs.approval_view import Approval, approval_view
from graphwright.runs.deciders import team_of
from graphwright.runs.pinning import PinnedDocuments
from graphwright.runs.tables import PauseRow, RunRow
from graphwright.runtime.keys import TOP
from graphwright.runtime.shapes import RunError, Usage
from graphwright_nodes.kit import Json, NodeError

Status = Literal["queued", "running", "waiting", "paused", "succeeded", "failed", "cancelled"]

_RUN = select(RunRow).where(RunRow.id == bindparam("run"))
WITHOUT_INPUT = defer(cast(Any, RunRow.input))
_BRIEF_RUN = _RUN.options(WITHOUT_INPUT)
_OPEN_PAUSES = (
    select(PauseRow)
    .where(PauseRow.run == bindparam("run"), PauseRow.status == "pending")
    .order_by(col(PauseRow.number))
)


class Waiting(BaseModel):
    node: str
    event: str | None
    until: datetime | None


class Trigger(BaseModel):
    kind: Literal["key", "webhook", "schedule"]
    id: str
    name: str


class Run(BaseModel):
    """`version` is the published version that it runs, or null for the draft."""

    id: str
    workspace: str
    workflow: str
    workflow_name: str
    version: int | None
    trigger: Trigger | None
    started_by: list[str]
    thread: str
    thread_owner: str = Field(description='The id of a key or a webhook; "" for the team; or "shared".')
    status: Status
    on_hold: bool
    input: dict[str, Any] | None
    output: dict[str, Any] | None
    error: RunError | None
    usage: Usage | None
    approvals: list[Approval]
    waits: list[Waiting]
    pause_before: list[str]
    forked_from: str | None
    forked_at: int | None = Field(description="The `before` of a fork, if it is known.")
    created_at: datetime
    finished_at: datetime | None


def require_run(session: Session, id: str) -> RunRow:
    if (run := session.exec(_RUN, params={"run": id}).first()) is None:
        raise not_found("run")
    return run


def require_brief_run(session: Session, id: str) -> RunRow:
    """The run without its input, which may be large."""
    if (run := session.exec(_BRIEF_RUN, params={"run": id}).first()) is None:
        raise not_found("run")
    return run


def open_pauses(session: Session, run: str) -> list[PauseRow]:
    return list(session.exec(_OPEN_PAUSES, params={"run": run}))


def last_checkpoint(session: Session, run: RunRow) -> str | None:
    """The id of the run's last checkpoint, or of the one that it started from."""
    return checkpoints.latest_id(session, run.id, TOP) or run.follows


def current_values(session: Session, run: RunRow) -> dict[str, Json]:
    checkpoint = checkpoints.load(session, last_checkpoint(session, run))
    return cast(dict[str, Json], checkpoint.data["values"]) if checkpoint else {}


def _error_view(error: dict[str, Json]) -> RunError:
    """A package's node may raise an error with parts of any shape. Those that don't fit are left out."""
    try:
        return RunError.model_validate(error)
    except ValidationError as faults:
        unfit = {fault["loc"][0] for fault in faults.errors()}
    plain = NodeError("node-error", str(error.get("message"))).as_value()
    return RunError.model_validate(plain | {key: value for key, value in error.items() if key not in unfit})


def run_view(session: Session, documents: PinnedDocuments, run: RunRow) -> Run:
    return view_with_values(session, documents, run, current_values(session, run))


def view_with_values(
    session: Session, documents: PinnedDocuments, run: RunRow, values: dict[str, Json] | None
) -> Run:
    """Without `values`, the view has no input and no output."""
    pauses = [] if run.finished_at else open_pauses(session, run.id)
    team = team_of(session, run.workspace) if pauses else {}
    output = None
    if values is not None:
        output = output_of(documents.get(run.document).document.output_fields, values)
    return Run.model_validate(
        {
            **vars(run),
            "input": None if values is None else run.input,
            "output": output,
            "error": run.error and _error_view(run.error),
            "started_by": [display_name(session, account) for account in run.started_by],
            "approvals": [
                approval_view(session, pause, run, team) for pause in pauses if pause.kind == "approval"
            ],
            "waits": [
                Waiting(node=pause.node, event=pause.request["event"], until=pause.expires_at)
                for pause in pauses
                if pause.kind == "wait"
            ],
        }
    )
