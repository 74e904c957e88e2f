"""An exported file holds copies of the saved workflows that it uses. Saving it back links them again."""

import json
from functools import partial

from sqlmodel import Session

from graphwright.hashing import digest
from graphwright.language.document import completed, parse_document, without_any_tests
from graphwright.language.planner import Planner
from graphwright.workflows.tables import PastDraftRow, WorkflowRow
from graphwright_nodes.kit import Json


def saved_document(session: Session, workspace: str, id: str) -> Json:
    """A workflow can use only those of its own workspace."""
    row = session.get(WorkflowRow, id)
    return row.document if row and row.workspace == workspace else None


def content_hash(document: Json) -> str:
    """The same after a tool has sorted the file's keys, or the server has completed it."""
    return digest(json.dumps(without_any_tests(completed(document)), sort_keys=True))


def without_workflows(document: Json, workflows: set[str]) -> Json:
    if not workflows:
        return document
    kept = {id: inner for id, inner in document["workflows"].items() if id not in workflows}
    rest = {key: value for key, value in document.items() if key != "workflows"}
    return {**rest, "workflows": kept} if kept else rest


def relinked(session: Session, stored: WorkflowRow, document: Json) -> Json:
    """Leaves out each unedited copy of a saved workflow that the stored draft links to."""
    added = document.get("workflows", {}).keys() - stored.document.get("workflows", {}).keys()
    if not added:
        return document
    planner = Planner(partial(saved_document, session, stored.workspace), stored.id)
    planner.plan(parse_document(stored.document))

    def is_unedited(id: str) -> bool:
        copy = content_hash(document["workflows"][id])
        return copy == content_hash(planner.fetched[id]) or bool(session.get(PastDraftRow, (id, copy)))

    return without_workflows(document, set(filter(is_unedited, added & planner.fetched.keys())))
