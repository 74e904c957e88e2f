"""An approval as events and the API show it."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlmodel import Session

from graphwright.accounts.person import display_name
from graphwright.runs.deciders import Team, barred_from, missing_people, named_in
from graphwright.runs.tables import PauseRow, RunRow
from graphwright.runs.wording import Wording, current_wording, edits_so_far, revision_of
from graphwright.storage.workspaces import DEFAULT_WORKSPACE

ApprovalStatus = Literal["pending", "answered", "expired", "closed"]


class ToolToApprove(BaseModel):
    name: str
    description: str
    call: int


class GivenAnswer(BaseModel):
    choice: str
    comment: str
    values: dict[str, Any]
    by: str
    at: datetime


class Vote(GivenAnswer):
    """`values` holds this person's edits. If the vote doesn't count, `voided_by` says why."""

    account: str
    counts: bool
    voided_by: Literal["edit", "new-account", "resume", "handover"] | None = None


class Original(BaseModel):
    """The question before anybody edited it."""

    message: str
    values: dict[str, Any]


class LaterEdit(BaseModel):
    """An edit in the debugger or in another approval. `values` has only the fields that this one shows."""

    by: str
    at: datetime
    values: dict[str, Any]


class Handover(BaseModel):
    """The vote of `instead_of` went to `to`. `by` is the same person, or an admin."""

    by: str
    instead_of: str
    to: str
    comment: str
    at: datetime
    voided: bool = Field(False, description="Whoever chose has since resumed the run, and is barred.")


class Approval(Wording):
    """`message` and `values` include the votes' edits. Only builders get `run` and `workflow`."""

    id: str
    # Stored events may lack it.
    workspace: str = DEFAULT_WORKSPACE
    run: str
    workflow: str
    workflow_name: str
    node: str
    title: str | None
    status: ApprovalStatus
    values: dict[str, Any]
    original: Original | None = None
    fields: dict[str, dict[str, Any]]
    edit: list[str]
    choices: list[str]
    tool: ToolToApprove | None = None
    created_at: datetime
    expires_at: datetime | None
    answer: GivenAnswer | None
    assignees: list[str]
    handovers: list[Handover] = Field([])
    delegates: list[str] = Field([], description="Those who may answer because of a handover.")
    excused: list[str] = Field([], description="Those who may no longer answer because of one.")
    required: int
    barred: list[str]
    missing: int = Field(0, description="Above 0, too few people may answer for the first choice to win.")
    without_account: list[str] = Field([], description="The assignees who have no role in its workspace.")
    asked_again: LaterEdit | None = Field(None, description="The edit that ended the approval before this.")
    later_edits: list[LaterEdit] = Field([], description="Edits elsewhere to what this one asked about.")
    votes: list[Vote]
    revision: int
    on_hold: bool


def _votes(session: Session, pause: PauseRow, barred: list[str]) -> list[Vote]:
    last_edit = max((index for index, vote in enumerate(pause.votes) if vote["values"]), default=0)
    # A name has one vote, even if a removed account had that name before.
    last_by_name = {vote["by"]: index for index, vote in enumerate(pause.votes)}
    votes = []
    for index, vote in enumerate(pause.votes):
        account = vote.get("account", vote["by"])
        # A resume can bar a voter, but that doesn't change an approval that is already decided.
        is_allowed = account not in barred if pause.status == "pending" else account in pause.agreed
        faults = {
            "edit": index < last_edit,
            "handover": vote.get("voided", False),
            "new-account": index < last_by_name[vote["by"]],
            "resume": not is_allowed,
        }
        voided_by = next((fault for fault, holds in faults.items() if holds), None)
        shown = {"by": display_name(session, account), "account": account, "voided_by": voided_by}
        votes.append(Vote.model_validate({**vote, **shown, "counts": voided_by is None}))
    return votes


def approval_view(session: Session, pause: PauseRow, run: RunRow, team: Team) -> Approval:
    barred, edits = barred_from(pause, run), edits_so_far(pause)
    votes = _votes(session, pause, barred)
    agreed = [vote.account for vote in votes if vote.counts]
    is_pending = pause.status == "pending"
    own = ("id", "run", "node", "status", "assignees", "delegates", "excused", "created_at", "expires_at")
    return Approval.model_validate(
        {
            "required": 1,
            **pause.request,
            **{key: getattr(pause, key) for key in own},
            **vars(current_wording(pause)),
            "values": {**pause.request["values"], **edits},
            "original": pause.request if edits else None,
            "workspace": run.workspace,
            "workflow": run.workflow,
            "workflow_name": run.workflow_name,
            "answer": pause.answer and {**pause.answer, **({"by": votes[-1].by} if votes else {})},
            "barred": [display_name(session, account) for account in barred],
            "missing": missing_people(team, pause, run, agreed) if is_pending else 0,
            "without_account": [name for name in named_in(pause) if name not in team],
            "handovers": [{**each, "by": display_name(session, each["account"])} for each in pause.handovers],
            "votes": votes,
            "revision": revision_of(pause),
            "on_hold": run.on_hold,
        }
    )
