"""A signed-in person, and the account ids that stored records use."""

from dataclasses import dataclass
from typing import Literal

from sqlmodel import Session

from graphwright.accounts.tables import AccountRow
from graphwright.storage.columns import new_id
from graphwright.storage.workspaces import DEFAULT_WORKSPACE

WorkspaceRole = Literal["builder", "approver", "member"]
# An admin is one of the whole server, and a builder in every workspace.
Role = Literal["admin", WorkspaceRole]
BUILDING_ROLES: tuple[Role, ...] = ("admin", "builder")

# The owner's name, and also their account's id.
OWNER = "owner"
# The topic for commits that may have signed somebody out.
SIGN_OUTS = "people"
# The workspace of somebody who has a role in none. Nothing belongs to it.
NOWHERE = ""


@dataclass(frozen=True)
class Person:
    """A person as they act in one workspace, with the role that they have there."""

    id: str
    name: str
    role: Role
    # The id of the session or API token in the request. None for the owner's token.
    token_id: str | None = None
    workspace: str = DEFAULT_WORKSPACE

    @property
    def builds(self) -> bool:
        """Those who build see all that is in the workspace."""
        return self.role in BUILDING_ROLES


def new_account_id(name: str) -> str:
    """The id starts with the name, so that records can show the name of a removed account."""
    return f"{name}#{new_id()[:12]}"


def display_name(session: Session, account_id: str) -> str:
    """The account's name. Adds "(removed)" if a newer account has the same name."""
    name = account_id.partition("#")[0]
    current = None if name == OWNER else session.get(AccountRow, name)
    return f"{name} (removed)" if current and current.id != account_id else name
