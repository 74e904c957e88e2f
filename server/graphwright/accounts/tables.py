"""The tables of accounts. A change here needs a migration in `storage/migrations`."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from graphwright.storage.columns import JsonText, UtcDateTime, new_id, now, refers_to
from graphwright.storage.workspaces import in_a_workspace


class AccountRow(SQLModel, table=True):
    __tablename__ = "account"

    name: str = Field(primary_key=True)
    # Stored records refer to this id. A name can be used again, but an id can't.
    id: str
    # An admin has no row in `workspace_role`.
    is_admin: bool = False
    email: str | None = Field(default=None, unique=True, index=True)
    # For single sign-on: a hash of the provider's issuer and subject. Such an account has no password.
    identity: str | None = Field(default=None, unique=True, index=True)
    # None until the invitation is accepted.
    password_hash: str | None = None
    created_at: datetime = Field(default_factory=now, sa_type=UtcDateTime)


class WorkspaceRoleRow(SQLModel, table=True):
    """Only `accounts.py` changes these."""

    __tablename__ = "workspace_role"

    account: str = Field(primary_key=True, sa_column_args=refers_to("account.name"))
    workspace: str = Field(primary_key=True, sa_column_args=in_a_workspace(deleted_with_it=True))
    role: str


class AccountTokenRow(SQLModel, table=True):
    """A session, an API token or an invitation. A used invitation stays, so that its link can say so."""

    __tablename__ = "account_pass"

    id: str = Field(default_factory=new_id, primary_key=True)
    account: str = Field(index=True, sa_column_args=refers_to("account.name"))
    kind: str
    secret_hash: str = Field(unique=True)
    label: str = Field(sa_type=JsonText)
    hint: str
    # For a session that was opened with the owner's token: a keyed hash of that token.
    owner_token_hash: str | None = Field(default=None, sa_column_kwargs={"name": "traded_for"})
    created_at: datetime = Field(default_factory=now, sa_type=UtcDateTime)
    expires_at: datetime | None = Field(default=None, sa_type=UtcDateTime)


class SignInAttemptRow(SQLModel, table=True):
    """A sign-in attempt that failed or is being checked. The name and the address are hashed."""

    __tablename__ = "sign_in_attempt"

    id: str = Field(default_factory=new_id, primary_key=True)
    name: str = Field(index=True)
    address: str = Field(index=True)
    at: datetime = Field(sa_type=UtcDateTime, index=True)


class GroupRow(SQLModel, table=True):
    __tablename__ = "account_group"

    name: str = Field(primary_key=True)


class GroupMemberRow(SQLModel, table=True):
    """A person whom both an admin and single sign-on have added has two rows."""

    __tablename__ = "group_member"

    group: str = Field(primary_key=True, sa_column_args=refers_to("account_group.name"))
    account: str = Field(primary_key=True, index=True, sa_column_args=refers_to("account.name"))
    from_provider: bool = Field(primary_key=True)
