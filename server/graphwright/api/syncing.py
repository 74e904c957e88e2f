"""What `graphwright push` and `graphwright pull` call."""

from pydantic import Field

from graphwright.api.access import person, workspace
from graphwright.api.file_access import keep_for_workflow
from graphwright.api.shapes import Query, blueprint, database
from graphwright.syncing.pulling import deleted_workflows, pull_page
from graphwright.syncing.pushing import push_files
from graphwright.syncing.shapes import Outcomes, PulledPage, Push

routes = blueprint("syncing")


class AfterWorkflow(Query):
    cursor: str = Field("", pattern=r"^\w*$", description="The `next` value of the previous page.")


@routes.post("/push", responses={200: Outcomes})
def push(body: Push) -> Outcomes:
    """Create or update the workflow of each file: all of them, or none"""
    if not body.dry_run:
        keep_for_workflow([file.document for file in body.files])
    return Outcomes(items=push_files(database(), workspace(), body, person().id))


@routes.get("/pull", responses={200: PulledPage})
def pull(query: AfterWorkflow) -> PulledPage:
    """Workflows with their tests, as files have them"""
    items, cursor = database().fetch(pull_page, workspace(), query.cursor, person().id)
    deleted = [] if cursor else database().fetch(deleted_workflows, workspace())
    return PulledPage(items=items, next=cursor, deleted=deleted)
