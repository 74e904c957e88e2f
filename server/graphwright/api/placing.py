"""Works out the one workspace that a request or a socket's message acts in."""

from collections.abc import Callable
from typing import Annotated, Literal, NamedTuple
from urllib.parse import unquote_to_bytes

from flask import request
from pydantic import AfterValidator
from sqlalchemy import String, bindparam
from sqlmodel import Session, select

from graphwright.accounts.person import Person
from graphwright.accounts.roles import in_workspace
from graphwright.api.access import workspace
from graphwright.api.shapes import database
from graphwright.errors import not_found
from graphwright.runs.tables import PauseRow, RunRow
from graphwright.storage.database import Database
from graphwright.storage.workspaces import no_such_workspace, require_workspace
from graphwright.workflows.tables import WorkflowRow

HEADER = "X-Graphwright-Workspace"

Kind = Literal["workflow", "run", "approval"]

_ID = bindparam("id", type_=String)
_OF_RUN = select(RunRow.workspace)
_WORKSPACE_OF = {
    # A deleted workflow still has its runs and threads.
    "workflow": (select(WorkflowRow.workspace).filter_by(id=_ID), _OF_RUN.filter_by(workflow=_ID).limit(1)),
    "run": (_OF_RUN.filter_by(id=_ID),),
    "approval": (select(PauseRow.workspace).filter_by(id=_ID),),
}
# The first parameter of a path that starts like this names the thing.
KIND_BY_PREFIX: dict[str, Kind] = {
    "/api/workflows/<": "workflow",
    "/api/runs/<": "run",
    "/api/approvals/<": "approval",
}


class Thing(NamedTuple):
    kind: Kind
    id: str


def workspace_of(session: Session, thing: Thing) -> str | None:
    queries = _WORKSPACE_OF[thing.kind] if thing.id.isprintable() else ()
    return next(
        filter(None, (session.exec(query, params={"id": thing.id}).first() for query in queries)), None
    )


def placed(database: Database, person: Person, things: list[Thing], named: str | None) -> Person:
    """The person as they act in the things' workspace, or else in the named one, or else in their first."""
    if not things and named in (None, person.workspace):
        return person
    with database.read() as session:
        owners = {owner: thing for thing in things if (owner := workspace_of(session, thing))}
        for owner, thing in owners.items():
            if len(owners) == 1 and (there := in_workspace(session, person, owner)):
                return there
            raise not_found(thing.kind)
        if named is None:
            return person
        if there := in_workspace(session, person, require_workspace(session, named).id):
            return there
        raise no_such_workspace()


def things_in_path() -> list[Thing]:
    route = request.url_rule.rule if request.url_rule else ""
    for prefix, kind in KIND_BY_PREFIX.items():
        if route.startswith(prefix):
            parameter = route.removeprefix(prefix).partition(">")[0].rpartition(":")[2]
            return [Thing(kind, (request.view_args or {})[parameter])]
    return []


def named_in_header() -> str | None:
    """A name may come as UTF-8, as curl sends it, or percent-encoded, as a browser must."""
    sent = request.headers.get(HEADER)
    return unquote_to_bytes(sent.encode("latin-1")).decode(errors="replace") if sent else None


def things_in_message(message: object) -> list[Thing]:
    """All of them, since we don't know which one the handler reads."""
    kinds: tuple[Kind, ...] = ("run", "workflow", "approval")
    return [Thing(kind, id) for kind in kinds if (id := text_in(message, kind))]


def text_in(message: object, key: str) -> str | None:
    return value if isinstance(message, dict) and isinstance(value := message.get(key), str) else None


def _of_this_workspace(kind: Kind) -> Callable[[str], str]:
    def checked(id: str) -> str:
        if database().fetch(workspace_of, Thing(kind, id)) not in (None, workspace()):
            raise not_found(f"{kind} in this workspace")
        return id

    return checked


# For an id in a body or a query, which the guard doesn't see.
WorkflowId = Annotated[str, AfterValidator(_of_this_workspace("workflow"))]
RunId = Annotated[str, AfterValidator(_of_this_workspace("run"))]
