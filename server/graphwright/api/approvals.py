"""The inbox, and answering."""

from typing import Any

from graphwright.api.access import caller
from graphwright.api.shapes import Body, ById, Page, Paging, Waits, blueprint, engine
from graphwright.runs import lifecycle, listing, pauses
from graphwright.runs.views import Approval, ApprovalStatus, Run

routes = blueprint("approvals")


class ApprovalQuery(Paging):
    status: ApprovalStatus | None = None


class ApprovalPage(Page[Approval]):
    total: int


class NewAnswer(Body):
    choice: str
    values: dict[str, Any] | None = None
    comment: str | None = None


@routes.get("/approvals", responses={200: ApprovalPage})
def list_approvals(query: ApprovalQuery) -> ApprovalPage:
    """Approvals: pending ones oldest first, any others newest first"""
    items, cursor, total = listing.approvals(engine(), query.status, query.cursor, query.limit)
    return ApprovalPage(items=items, next=cursor, total=total)


@routes.get("/approvals/<id>", responses={200: Approval})
def get_approval(path: ById) -> Approval:
    """One approval"""
    return listing.approval(engine(), path.id)


@routes.post("/approvals/<id>", responses={200: Run})
def answer_approval(path: ById, query: Waits, body: NewAnswer) -> Run:
    """Give an approval its one answer"""
    run = pauses.answer(engine(), path.id, body.choice, body.values or {}, body.comment or "", caller() or "")
    return lifecycle.settled(engine(), run, query.wait)
