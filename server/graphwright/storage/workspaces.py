"""The table of workspaces, which the tables of many packages refer to. A change needs a migration."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlmodel import Field, Session, SQLModel, select

from graphwright.errors import NotFound
from graphwright.storage.columns import UtcDateTime, new_id, now, refers_to
from graphwright.storage.database import Transaction
from graphwright.storage.locks import to_keep
from graphwright_nodes.kit.people import folded

# The id of the workspace that always exists.
DEFAULT_WORKSPACE = "default"


class WorkspaceRow(SQLModel, table=True):
    __tablename__ = "workspace"

    id: str = Field(default_factory=new_id, primary_key=True)
    name: str
    # The name in lower case, by which it is found.
    key: str = Field(unique=True)
    created_at: datetime = Field(default_factory=now, sa_type=UtcDateTime)


def in_a_workspace(*, deleted_with_it: bool = False) -> list[ForeignKey]:
    """For a field's `sa_column_args`. Give the field no default, so that no row lands in one by mistake."""
    return refers_to("workspace.id", deleted_with_it=deleted_with_it)


def no_such_workspace() -> NotFound:
    return NotFound("no-workspace", "There is no such workspace, or you have no role in it.")


def find_workspace(session: Session, id_or_name: str) -> WorkspaceRow | None:
    if not id_or_name.isprintable():
        return None
    by_name = select(WorkspaceRow).filter_by(key=folded(id_or_name))
    return session.get(WorkspaceRow, id_or_name) or session.exec(by_name).first()


def require_workspace(session: Session, id_or_name: str) -> WorkspaceRow:
    if (row := find_workspace(session, id_or_name)) is None:
        raise no_such_workspace()
    return row


def keep_workspace(transaction: Transaction, id: str) -> None:
    """Call it before adding anything to a workspace. Nobody can delete it until the transaction ends."""
    if transaction.exec(to_keep(select(WorkspaceRow.id).filter_by(id=id))).first() is None:
        raise no_such_workspace()
