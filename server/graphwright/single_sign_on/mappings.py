"""Which roles and groups the provider's groups give."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator
from sqlmodel import Session, delete, select

from graphwright.accounts import groups
from graphwright.accounts.accounts import lock_team
from graphwright.accounts.person import Role, WorkspaceRole
from graphwright.audit.log import audit
from graphwright.errors import bad_input
from graphwright.single_sign_on.tables import MappingsRow
from graphwright.storage.database import Database
from graphwright.storage.workspaces import DEFAULT_WORKSPACE, WorkspaceRow, require_workspace

_LOWEST_FIRST: tuple[WorkspaceRole, ...] = ("member", "approver", "builder")


class GroupMapping(BaseModel):
    """Those in `provider_group` get the `role` in the `workspace`, or join the `group`, or both."""

    model_config = ConfigDict(extra="forbid")

    provider_group: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
    role: Role | None = None
    workspace: str = Field(DEFAULT_WORKSPACE, description="An id or a name. An admin is one in all.")
    group: Annotated[str, AfterValidator(groups.group_name)] | None = None

    @model_validator(mode="after")
    def _gives_something(self) -> Self:
        if not (self.role or self.group):
            raise ValueError("a mapping needs a role or a group")
        return self


class Mappings(BaseModel):
    """Whoever gets no role from a mapping gets `default_role` in the default workspace, or is refused."""

    model_config = ConfigDict(extra="forbid")

    mappings: list[GroupMapping] = Field(max_length=1000)
    default_role: WorkspaceRole | None = None


@dataclass
class Grant:
    is_admin: bool = False
    roles: dict[str, WorkspaceRole] = field(default_factory=dict)
    groups: set[str] = field(default_factory=set)


def current(session: Session) -> Mappings:
    """Without what they would give in a workspace or a group that has been deleted."""
    row = session.exec(select(MappingsRow)).first()
    stored = Mappings.model_validate(row.body) if row else Mappings(mappings=[])
    workspaces, known = set(session.exec(select(WorkspaceRow.id))), groups.names(session)
    for mapping in stored.mappings:
        if mapping.workspace not in workspaces:
            mapping.role, mapping.workspace = None, DEFAULT_WORKSPACE
        if mapping.group not in known:
            mapping.group = None
    stored.mappings = [mapping for mapping in stored.mappings if mapping.role or mapping.group]
    return stored


def save(database: Database, new: Mappings) -> Mappings:
    with database.write() as transaction:
        lock_team(transaction)
        known = groups.names(transaction)
        for mapping in new.mappings:
            place = DEFAULT_WORKSPACE if mapping.role in (None, "admin") else mapping.workspace
            mapping.workspace = require_workspace(transaction, place).id
            if mapping.group and mapping.group not in known:
                raise bad_input(f"There is no group `{mapping.group}`. Add it first.", field="mappings")
        transaction.exec(delete(MappingsRow))
        transaction.add(MappingsRow(body=new.model_dump()))
        audit(transaction, "sign_on.mappings_set", "single sign-on", **new.model_dump())
    return new


def grant_for(mappings: Mappings, provider_groups: Collection[str]) -> Grant | None:
    """None if they get no role. Of several roles in one workspace, the highest counts."""
    grant = Grant()
    for mapping in (each for each in mappings.mappings if each.provider_group in provider_groups):
        if mapping.group:
            grant.groups.add(mapping.group)
        if mapping.role == "admin":
            grant.is_admin = True
        elif mapping.role:
            earlier = grant.roles.get(mapping.workspace, mapping.role)
            grant.roles[mapping.workspace] = max(earlier, mapping.role, key=_LOWEST_FIRST.index)
    if not (grant.is_admin or grant.roles):
        if mappings.default_role is None:
            return None
        grant.roles[DEFAULT_WORKSPACE] = mappings.default_role
    return grant
