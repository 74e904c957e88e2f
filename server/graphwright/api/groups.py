"""Groups of accounts."""

from typing import Annotated

from pydantic import AfterValidator, Field

from graphwright.accounts import groups
from graphwright.accounts.groups import AccountGroup, group_name
from graphwright.api.shapes import Body, Page, Query, blueprint, database

routes = blueprint("groups")


class ByGroup(Query):
    name: str


class GroupMembers(Body):
    members: list[str] = Field(max_length=10_000, description="The names of accounts.")


class NewGroup(GroupMembers):
    name: Annotated[str, AfterValidator(group_name)]


class GroupPage(Page[AccountGroup]):
    pass


@routes.get("/groups", responses={200: GroupPage})
def list_groups() -> GroupPage:
    """Every group"""
    return GroupPage(items=database().fetch(groups.views), next=None)


@routes.post("/groups", responses={201: AccountGroup})
def create_group(body: NewGroup) -> tuple[AccountGroup, int]:
    """Create a group; an approval names it as @NAME"""
    return groups.create(database(), body.name, body.members), 201


@routes.put("/groups/<name>", responses={200: AccountGroup})
def set_members(path: ByGroup, body: GroupMembers) -> AccountGroup:
    """Replace a group's members, except those that single sign-on added"""
    return groups.set_members(database(), path.name, body.members)


@routes.delete("/groups/<name>", responses={204: None})
def delete_group(path: ByGroup) -> tuple[str, int]:
    """Delete a group; its members' votes are kept"""
    groups.delete_group(database(), path.name)
    return "", 204
