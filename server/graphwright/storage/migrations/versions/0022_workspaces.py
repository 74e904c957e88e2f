"""Workspaces. All that is stored lands in the default one, and everybody keeps their role there."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"

# SQLite leaves these constraints without a name. They get the one that PostgreSQL gave them.
_NAMES = {"pk": "%(table_name)s_pkey", "uq": "%(table_name)s_%(column_0_name)s_key"}
# By table: what becomes of its rows when their workspace is deleted.
_OWNED = {
    "workflow": None,
    "connection": None,
    "knowledge_base": None,
    "workflow_file": "CASCADE",
    "approval_webhook": "CASCADE",
    "announcement": "CASCADE",
}
_PRIMARY_KEYS = {"connection": ["workspace", "name"], "workflow_file": ["file", "workspace"]}


def _workspace_column() -> sa.Column[str]:
    return sa.Column("workspace", sa.String(), nullable=False, server_default="default")


def _key(name: str, column: str) -> sa.Column[str]:
    reference = sa.ForeignKey(column, ondelete="CASCADE", deferrable=True, initially="DEFERRED")
    return sa.Column(name, sa.String(), reference, primary_key=True)


def upgrade() -> None:
    workspace = op.create_table(
        "workspace",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False, unique=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
    )
    created_at = datetime.now(UTC).replace(tzinfo=None)
    op.bulk_insert(
        workspace, [{"id": "default", "name": "Default", "key": "default", "created_at": created_at}]
    )
    _check_references_now()
    _move_data()
    _move_roles()


def _check_references_now() -> None:
    """PostgreSQL alters no table while a check of its foreign keys is put off."""
    if op.get_bind().dialect.name == "postgresql":
        op.execute("SET CONSTRAINTS ALL IMMEDIATE")


def _move_data() -> None:
    op.add_column("run", _workspace_column())
    op.create_index("ix_run_workspace", "run", ["workspace", "number", "status"])
    op.add_column("pause", _workspace_column())
    op.drop_index("ix_pause_inbox", "pause")
    op.create_index("ix_pause_inbox", "pause", ["kind", "status", "number", "workspace"])
    for table, on_delete in _OWNED.items():
        op.add_column(table, _workspace_column())
        with op.batch_alter_table(table, naming_convention=_NAMES) as changes:
            changes.create_foreign_key(
                f"fk_{table}_workspace",
                "workspace",
                ["workspace"],
                ["id"],
                ondelete=on_delete,
                deferrable=True,
                initially="DEFERRED",
            )
            if table in _PRIMARY_KEYS:
                changes.drop_constraint(f"{table}_pkey", type_="primary")
                changes.create_primary_key(f"{table}_pkey", _PRIMARY_KEYS[table])
            if table == "knowledge_base":
                changes.drop_constraint("knowledge_base_name_key", type_="unique")
                changes.create_unique_constraint("uq_knowledge_base_name", ["workspace", "name"])
    op.create_index("ix_workflow_workspace", "workflow", ["workspace", "updated_at"])
    op.drop_index("ix_workflow_updated_at", "workflow")


def _move_roles() -> None:
    op.create_table(
        "workspace_role",
        _key("account", "account.name"),
        _key("workspace", "workspace.id"),
        sa.Column("role", sa.String(), nullable=False),
    )
    op.execute(
        "INSERT INTO workspace_role (account, workspace, role) "
        "SELECT name, 'default', role FROM account WHERE role <> 'admin'"
    )
    op.add_column("account", sa.Column("is_admin", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute("UPDATE account SET is_admin = (role = 'admin')")
    op.drop_column("account", "role")
