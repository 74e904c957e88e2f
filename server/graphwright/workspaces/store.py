"""The list of workspaces, and its changes."""

import unicodedata
from collections.abc import Iterator

from pydantic import BaseModel, Field
from sqlmodel import Session, col, func, select

from graphwright.accounts import accounts
from graphwright.accounts.person import SIGN_OUTS, Person, Role
from graphwright.accounts.roles import in_each_workspace
from graphwright.approvals import inbox
from graphwright.audit.log import audit
from graphwright.connections.tables import ConnectionRow
from graphwright.dependents.dependent import counted
from graphwright.errors import Conflict, bad_input
from graphwright.knowledge.tables import BaseRow
from graphwright.runs.tables import RunRow
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import to_remove
from graphwright.storage.workspaces import DEFAULT_WORKSPACE, WorkspaceRow, find_workspace, require_workspace
from graphwright.workflows.tables import WorkflowRow
from graphwright_nodes.kit.people import folded

MAX_WORKSPACES = 200
_MAX_NAME_LENGTH = 60
# Runs are counted last, since only a workflow or another run can start one.
_CONTENTS = {
    "workflow": WorkflowRow.workspace,
    "connection": ConnectionRow.workspace,
    "knowledge base": BaseRow.workspace,
    "run": RunRow.workspace,
}


class Workspace(BaseModel):
    id: str
    name: str
    role: Role = Field(description="Your role in it.")
    pending: int = Field(description="How many of its approvals you can answer now.")


def of_person(session: Session, person: Person) -> list[Workspace]:
    names = dict(session.exec(select(WorkspaceRow.id, WorkspaceRow.name)).all())
    pending = inbox.answerable_by_workspace(session, person)
    return [
        Workspace(id=id, name=names[id], role=there.role, pending=pending.get(id, 0))
        for there in in_each_workspace(session, person)
        if (id := there.workspace)
    ]


def _free_name(transaction: Transaction, given: str, own_id: str | None = None) -> dict[str, str]:
    name = unicodedata.normalize("NFC", " ".join(given.split()))
    if not (0 < len(name) <= _MAX_NAME_LENGTH and name.isprintable()) or {"/", "%"} & set(name):
        raise bad_input(f"A name has 1 to {_MAX_NAME_LENGTH} characters, and no / or %.", field="name")
    # A request may give an id or a name, so no name may be another's id either.
    if (other := find_workspace(transaction, folded(name))) and other.id != own_id:
        raise Conflict("name-taken", f"`{name}` already names the workspace “{other.name}”.", field="name")
    return {"name": name, "key": folded(name)}


def create(database: Database, name: str) -> str:
    with database.write() as transaction:
        accounts.lock_team(transaction)  # Each admin gets a role in it.
        if transaction.exec(select(func.count()).select_from(WorkspaceRow)).one() >= MAX_WORKSPACES:
            raise Conflict("too-many", f"A server has {MAX_WORKSPACES} workspaces at most.")
        transaction.add(row := WorkspaceRow.model_validate(_free_name(transaction, name)))
        audit(transaction, "workspace.created", row.name, workspace=row.id)
        return row.id


def rename(database: Database, workspace: str, name: str) -> str:
    with database.write() as transaction:
        accounts.lock_team(transaction)
        row = require_workspace(transaction, workspace)
        before = row.name
        row.sqlmodel_update(_free_name(transaction, name, row.id))
        audit(transaction, "workspace.renamed", row.name, workspace=row.id, before=before)
        return row.id


def _contents(session: Session, id: str) -> Iterator[str]:
    for noun, owner in _CONTENTS.items():
        if count := session.exec(select(func.count()).where(col(owner) == id)).one():
            yield counted(count, noun)


def delete(database: Database, workspace: str) -> None:
    """Its roles and its approval webhook go with it."""
    with database.write() as transaction:
        accounts.lock_team(transaction)
        id = require_workspace(transaction, workspace).id
        if id == DEFAULT_WORKSPACE:
            raise Conflict("default-workspace", "The default workspace can be renamed, but not deleted.")
        row = transaction.exec(to_remove(select(WorkspaceRow).filter_by(id=id))).one()
        if held := list(_contents(transaction, id)):
            raise Conflict("not-empty", f"Only an empty workspace can be deleted. It has {', '.join(held)}.")
        transaction.delete(row)
        transaction.changed.add(SIGN_OUTS)
        audit(transaction, "workspace.deleted", row.name, workspace=id)
