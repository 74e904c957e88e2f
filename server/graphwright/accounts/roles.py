"""Which role each account has in each workspace."""

from dataclasses import replace
from typing import cast

from sqlmodel import Session, col, select

from graphwright.accounts.person import NOWHERE, Person, Role
from graphwright.accounts.tables import AccountRow, WorkspaceRoleRow
from graphwright.storage.workspaces import DEFAULT_WORKSPACE, WorkspaceRow

# The default workspace is the oldest, even if the clock has been set back.
WORKSPACE_ORDER = (col(WorkspaceRow.id) != DEFAULT_WORKSPACE, col(WorkspaceRow.created_at))


def roles_of(session: Session, name: str, *, is_admin: bool) -> dict[str, Role]:
    """By workspace, the oldest first."""
    if is_admin:
        return dict.fromkeys(session.exec(select(WorkspaceRow.id).order_by(*WORKSPACE_ORDER)), "admin")
    query = select(WorkspaceRoleRow.workspace, WorkspaceRoleRow.role).filter_by(account=name)
    rows = session.exec(query.join(WorkspaceRow).order_by(*WORKSPACE_ORDER))
    return {workspace: cast(Role, role) for workspace, role in rows}


def in_first_workspace(session: Session, account: AccountRow, token_id: str) -> Person:
    if account.is_admin:
        return Person(account.id, account.name, "admin", token_id)
    roles = roles_of(session, account.name, is_admin=False) or {NOWHERE: "member"}
    workspace, role = next(iter(roles.items()))
    return Person(account.id, account.name, role, token_id, workspace)


def in_workspace(session: Session, person: Person, workspace: str) -> Person | None:
    """None if they have no role there."""
    if person.role == "admin" or person.workspace == workspace:
        return replace(person, workspace=workspace)
    row = session.get(WorkspaceRoleRow, (person.name, workspace))
    return replace(person, workspace=workspace, role=cast(Role, row.role)) if row else None


def in_each_workspace(session: Session, person: Person) -> list[Person]:
    roles = roles_of(session, person.name, is_admin=person.role == "admin")
    return [replace(person, workspace=workspace, role=role) for workspace, role in roles.items()]


def people_in(session: Session, workspace: str) -> list[Person]:
    """Everybody who has a role there."""
    has_role = (col(WorkspaceRoleRow.account) == AccountRow.name) & (
        col(WorkspaceRoleRow.workspace) == workspace
    )
    query = select(AccountRow.id, AccountRow.name, AccountRow.is_admin, WorkspaceRoleRow.role)
    return [
        Person(id, name, "admin" if is_admin else cast(Role, role), workspace=workspace)
        for id, name, is_admin, role in session.exec(query.outerjoin(WorkspaceRoleRow, has_role))
        if is_admin or role
    ]
