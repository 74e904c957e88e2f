"""Workspaces. `people.py` sets the roles in them."""

from pydantic import Field

from graphwright.api.access import person
from graphwright.api.shapes import Body, Page, Query, blueprint, database
from graphwright.workspaces import store
from graphwright.workspaces.store import Workspace

routes = blueprint("workspaces")


class ByWorkspace(Query):
    workspace: str = Field(description="Its id or its name.")


class WorkspaceForm(Body):
    name: str


class WorkspacePage(Page[Workspace]):
    pass


def _view(id: str) -> Workspace:
    return next(each for each in database().fetch(store.of_person, person()) if each.id == id)


@routes.get("/workspaces", responses={200: WorkspacePage})
def list_workspaces() -> WorkspacePage:
    """The workspaces in which you have a role; a request that names none acts in the first"""
    return WorkspacePage(items=database().fetch(store.of_person, person()), next=None)


@routes.post("/workspaces", responses={201: Workspace})
def create_workspace(body: WorkspaceForm) -> tuple[Workspace, int]:
    """Create a workspace, which only admins are in at first"""
    return _view(store.create(database(), body.name)), 201


@routes.put("/workspaces/<workspace>", responses={200: Workspace})
def rename_workspace(path: ByWorkspace, body: WorkspaceForm) -> Workspace:
    """Rename a workspace; its id stays"""
    return _view(store.rename(database(), path.workspace, body.name))


@routes.delete("/workspaces/<workspace>", responses={204: None})
def delete_workspace(path: ByWorkspace) -> tuple[str, int]:
    """Delete a workspace that has no workflows, connections, knowledge bases or runs"""
    store.delete(database(), path.workspace)
    return "", 204
