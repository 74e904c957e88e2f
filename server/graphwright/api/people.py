"""Accounts and invitations."""

from typing import Annotated

from pydantic import AfterValidator

from graphwright.api.access import site
from graphwright.api.shapes import Body, Page, Query, blueprint, engine
from graphwright.runs.people import accounts
from graphwright.runs.people.accounts import Account
from graphwright.runs.people.person import Role
from graphwright_nodes.kit.people import account_name

routes = blueprint("people")


class ByPerson(Query):
    name: str


class RoleForm(Body):
    role: Role


class NewPerson(RoleForm):
    name: Annotated[str, AfterValidator(account_name)]


class Invitation(Account):
    """Whoever opens `link` chooses the account's password. It works once."""

    link: str


class AccountPage(Page[Account]):
    pass


def _invitation(account: Account, code: str) -> tuple[Invitation, int]:
    return Invitation(**vars(account), link=accounts.invitation_link(site(), account.name, code)), 201


@routes.get("/people", responses={200: AccountPage})
def list_people() -> AccountPage:
    """Every account"""
    with engine().database.read() as session:
        return AccountPage(items=accounts.views(session), next=None)


@routes.post("/people", responses={201: Invitation})
def invite_person(body: NewPerson) -> tuple[Invitation, int]:
    """Make an account; only this answer has its invitation's link"""
    return _invitation(*accounts.invite(engine().database, body.name, body.role))


@routes.post("/people/<name>/invitation", responses={201: Invitation})
def invite_again(path: ByPerson) -> tuple[Invitation, int]:
    """A new link in place of a lost one, or for a forgotten password"""
    return _invitation(*accounts.invite_again(engine().database, path.name))


@routes.put("/people/<name>", responses={200: Account})
def set_role(path: ByPerson, body: RoleForm) -> Account:
    """Change a role, which ends the account's sessions and sockets"""
    return accounts.set_role(engine().database, path.name, body.role)


@routes.delete("/people/<name>", responses={204: None})
def remove_person(path: ByPerson) -> tuple[str, int]:
    """Remove an account with its sessions and tokens; its answers stay on record"""
    accounts.remove(engine().database, path.name)
    return "", 204
