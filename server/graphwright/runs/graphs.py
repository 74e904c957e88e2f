"""The graphs of a stored run."""

from functools import cache

from sqlmodel import Session

from graphwright.language.plan import GraphPlan
from graphwright.runs import checkpoints
from graphwright.runtime.locating import Graphs


def graphs_of_run(session: Session, run: str, plan: GraphPlan) -> Graphs:
    """Use it only while the session is open."""

    @cache
    def document_of(scope: str) -> str | None:
        head = checkpoints.latest(session, run, scope)
        return head.data.get("document") if head else None

    return Graphs(plan, document_of)
