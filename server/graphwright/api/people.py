"""Accounts and invitations."""

from typing import Annotated

from pydantic import AfterValidator, Field

from graphwright.accounts import accounts, emails
from graphwright.accounts.accounts import Account
from graphwright.accounts.person import Role
from graphwright.api.access import person, site, workspace
from graphwright.api.shapes import Body, Page, Query, blueprint, database
from graphwright.errors import bad_input
from graphwright.storage.workspaces import DEFAULT_WORKSPACE, require_workspace
from graphwright.triggers import credentials
from graphwright.triggers.credentials import WorkflowCredential
from graphwright_nodes.kit.people import account_name, folded

routes = blueprint("people")


class ByPerson(Query):
    name: str


_TAKE_OVER = "Transfer the account's API keys and webhooks to you. Otherwise they stop working."


class Removal(Query):
    take_over: bool = Field(False, description=_TAKE_OVER)


class InWorkspace(Body):
    workspace: str | None = Field(None, description="The role's, by id or name. Without it, the request's.")

    def workspace_id(self) -> str:
        named = workspace() if self.workspace is None else self.workspace
        return database().fetch(require_workspace, named).id


class RoleForm(InWorkspace):
    role: Role | None = Field(description="Null takes the account out of the workspace.")
    take_over: bool = Field(False, description=f"Where it can no longer build. {_TAKE_OVER}")


class NewPerson(InWorkspace):
    role: Role
    name: Annotated[str, AfterValidator(account_name)]


class EmailForm(Body):
    email: Annotated[str, AfterValidator(emails.address)] | None


class Invitation(Account):
    """The person who opens `link` chooses the account's password. The link works once."""

    link: str


class AccountPage(Page[Account]):
    pass


class WorkflowCredentialPage(Page[WorkflowCredential]):
    pass


def _new_owner(leaving: ByPerson, take_over: bool) -> str | None:
    if take_over and folded(leaving.name) == person().name:
        raise bad_input("You can't take over your own keys. Ask another admin to do this.", field="take_over")
    return person().id if take_over else None


def _invitation(account: Account, code: str) -> tuple[Invitation, int]:
    return Invitation(**vars(account), link=accounts.invitation_link(site(), account.name, code)), 201


@routes.get("/people", responses={200: AccountPage})
def list_people() -> AccountPage:
    """Every account; only admins see the roles in other workspaces than the request's"""
    items = database().fetch(accounts.views)
    for account in items if person().role != "admin" else ():
        account.workspaces = {id: role for id, role in account.workspaces.items() if id == workspace()}
        account.role = "admin" if account.role == "admin" else account.workspaces.get(DEFAULT_WORKSPACE)
    return AccountPage(items=items, next=None)


@routes.post("/people", responses={201: Invitation})
def invite_person(body: NewPerson) -> tuple[Invitation, int]:
    """Create an account; only this response has its invitation link"""
    return _invitation(*accounts.invite(database(), body.name, body.role, body.workspace_id()))


@routes.post("/people/<name>/invitation", responses={201: Invitation})
def invite_again(path: ByPerson) -> tuple[Invitation, int]:
    """Create a new invitation link, for a lost link or a forgotten password"""
    return _invitation(*accounts.invite_again(database(), path.name))


@routes.put("/people/<name>", responses={200: Account})
def set_role(path: ByPerson, body: RoleForm) -> Account:
    """Make an admin, or set the role in one workspace; if a role ends, so do the account's sessions"""
    heir = _new_owner(path, body.take_over)
    return accounts.change_role(database(), path.name, body.workspace_id(), body.role, heir)


@routes.put("/people/<name>/email", responses={200: Account})
def set_email(path: ByPerson, body: EmailForm) -> Account:
    """Set the address by which an approval's assignees can name this account"""
    return emails.set_email(database(), path.name, body.email)


@routes.get("/people/<name>/credentials", responses={200: WorkflowCredentialPage})
def list_credentials(path: ByPerson) -> WorkflowCredentialPage:
    """The active API keys and webhooks that this account created or rotated"""
    with database().read() as session:
        account = accounts.require_account(session, path.name)
        return WorkflowCredentialPage(items=credentials.of_account(session, account.id), next=None)


@routes.delete("/people/<name>", responses={204: None})
def remove_person(path: ByPerson, query: Removal) -> tuple[str, int]:
    """Remove an account with its sessions and tokens; its votes are kept"""
    accounts.remove(database(), path.name, _new_owner(path, query.take_over))
    return "", 204
