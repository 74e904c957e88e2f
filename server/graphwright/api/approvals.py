"""Listing and answering approvals."""

from typing import Any

from pydantic import Field, RootModel

from graphwright.api.access import person
from graphwright.api.file_access import require_sendable
from graphwright.api.shapes import Body, ById, Count, Page, Paging, Waits, blueprint, database, use
from graphwright.approvals import inbox
from graphwright.approvals.handing_over import hand_over
from graphwright.approvals.voting import Ballot, Voting
from graphwright.runs.approval_view import Approval, ApprovalStatus, Handover
from graphwright.runs.lifecycle import Runs
from graphwright.runs.views import Run
from graphwright.runs.wording import Wording

routes = blueprint("approvals")


class ApprovalQuery(Paging):
    status: ApprovalStatus | None = None


class ApprovalPage(Page[Approval]):
    total: int


class Edits(Body):
    values: dict[str, Any] | None = None
    revision: Count = Field(0, description="The approval's `revision` that you read. Each edit raises it.")


class NewAnswer(Edits):
    choice: str
    comment: str | None = None


class NewHandover(Body):
    to: str = Field(max_length=254, description="An account's name or email address.")
    instead_of: str | None = Field(None, max_length=254, description="For an admin: whose vote it is.")
    comment: str = Field("", max_length=2000)


class Answered(RootModel[Run | Approval]):
    """The run. Approvers and members get the approval."""


@routes.get("/approvals", responses={200: ApprovalPage})
def list_approvals(query: ApprovalQuery) -> ApprovalPage:
    """Approvals: pending ones oldest first, any others newest first. Only builders get those of others"""
    items, cursor, total = database().fetch(
        inbox.approvals, person(), query.status, query.cursor, query.limit
    )
    return ApprovalPage(items=items, next=cursor, total=total)


@routes.get("/approvals/<id>", responses={200: Approval})
def get_approval(path: ById) -> Approval:
    """One approval"""
    return database().fetch(inbox.approval, person(), path.id)


@routes.post("/approvals/<id>", responses={200: Answered})
def answer_approval(path: ById, query: Waits, body: NewAnswer) -> Run | Approval:
    """Vote on an approval; the vote decides it unless more people are required"""
    require_sendable(body.values)
    ballot = Ballot(body.choice, body.values or {}, body.comment or "", body.revision)
    run = use(Voting).vote(person(), path.id, ballot)
    if not person().builds:
        return database().fetch(inbox.approval, person(), path.id)
    return use(Runs).get(run, query.wait)


@routes.post("/approvals/<id>/handovers", responses={201: Handover})
def hand_over_approval(path: ById, body: NewHandover) -> tuple[Handover, int]:
    """Give your vote on an approval to somebody else"""
    return hand_over(database(), person(), path.id, body.to, body.instead_of, body.comment), 201


@routes.post("/approvals/<id>/preview", responses={200: Wording})
def preview_approval(path: ById, body: Edits) -> Wording:
    """The approval's message as it would read after these edits; nothing is stored"""
    return use(Voting).preview(person(), path.id, body.values or {}, body.revision)
