"""Saved workflows."""

from typing import Any

from pydantic import BaseModel, Field

from graphwright.api.access import workspace
from graphwright.api.file_access import keep_for_workflow
from graphwright.api.json_app import request_body
from graphwright.api.shapes import Body, ById, Page, Paging, blueprint, database, use
from graphwright.language.spelling import read_spelled
from graphwright.runs import listing
from graphwright.workflows.store import Workflow, Workflows
from graphwright_nodes.kit import Json

routes = blueprint("workflows")

_FILE = {"content": {"application/json": {"schema": {"type": "object", "additionalProperties": True}}}}


class NewWorkflow(Body):
    document: dict[str, Any]


class ChangedWorkflow(NewWorkflow):
    revision: int
    keep_copies: bool = Field(
        False,
        description="Keep the copies that an export put in `workflows`. Otherwise they are linked again.",
    )


class WorkflowPage(Page[Workflow]):
    pass


class WorkflowName(BaseModel):
    id: str
    name: str


class WorkflowNamePage(Page[WorkflowName]):
    pass


class ThreadQuery(Paging, listing.ThreadFilter):
    pass


class ThreadPage(Page[listing.Thread]):
    pass


def _create(document: Json) -> Workflow:
    keep_for_workflow(document)
    return use(Workflows).create(workspace(), document)


@routes.post("/workflows", responses={201: Workflow})
def create_workflow(body: NewWorkflow) -> tuple[Workflow, int]:
    """Save a new workflow, with or without errors"""
    return _create(body.document), 201


@routes.post("/workflows/import", responses={201: Workflow}, openapi_extensions={"requestBody": _FILE})
def import_workflow() -> tuple[Workflow, int]:
    """Save a new workflow from the bytes of a JSON or YAML file"""
    return _create(read_spelled(request_body()).document()), 201


@routes.get("/workflows", responses={200: WorkflowPage})
def list_workflows(query: Paging) -> WorkflowPage:
    """Workflows, the last edited first"""
    items, cursor = use(Workflows).page(workspace(), query.cursor or 0, query.limit)
    return WorkflowPage(items=items, next=cursor)


@routes.get("/workflow-names", responses={200: WorkflowNamePage})
def list_workflow_names(query: Paging) -> WorkflowNamePage:
    """The same workflows, without their documents"""
    items, cursor = use(Workflows).page(workspace(), query.cursor or 0, query.limit)
    names = [WorkflowName(id=item.id, name=item.document["name"]) for item in items]
    return WorkflowNamePage(items=names, next=cursor)


@routes.get("/workflows/<id>", responses={200: Workflow})
def get_workflow(path: ById) -> Workflow:
    """One workflow"""
    return use(Workflows).get(path.id)


@routes.put("/workflows/<id>", responses={200: Workflow})
def update_workflow(path: ById, body: ChangedWorkflow) -> Workflow:
    """Save a workflow, unless it has been saved since `revision`"""
    keep_for_workflow(body.document)
    return use(Workflows).update(path.id, body.document, body.revision, keep_copies=body.keep_copies)


@routes.delete("/workflows/<id>", responses={204: None})
def delete_workflow(path: ById) -> tuple[str, int]:
    """Delete a workflow; its runs continue"""
    use(Workflows).delete(path.id)
    return "", 204


@routes.get("/workflows/<id>/threads", responses={200: ThreadPage})
def list_threads(path: ById, query: ThreadQuery) -> ThreadPage:
    """A workflow's threads, the last used first"""
    items, cursor = listing.threads(database(), path.id, query, query.cursor, query.limit)
    return ThreadPage(items=items, next=cursor)
