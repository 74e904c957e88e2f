"""What was stored before there were workspaces lands in the default one, with the same access."""

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import text
from sqlmodel import select

from graphwright.accounts import accounts
from graphwright.backups.archive import _copy
from graphwright.connections.tables import ConnectionRow
from graphwright.files.tables import WorkflowFileRow
from graphwright.knowledge.tables import BaseRow
from graphwright.notifications.tables import AnnouncementRow, ApprovalWebhookRow
from graphwright.publishing.tables import VersionRow
from graphwright.runs.tables import PauseRow, RunRow
from graphwright.storage.database import Database, sqlite_engine
from graphwright.storage.postgres import Postgres
from graphwright.workflows.tables import WorkflowRow
from graphwright.workspaces import store

ROWS = [
    "account (name, id, role, created_at) VALUES ('owner', 'owner', 'admin', :at), "
    "('ann', 'ann#1', 'builder', :at), ('bob', 'bob#1', 'approver', :at)",
    "document (hash, body) VALUES ('d', '{}')",
    "workflow (id, revision, document, created_at, updated_at) VALUES ('w', 1, '{}', :at, :at)",
    "version (workflow, number, document, filled_in, note, by, created_at) "
    "VALUES ('w', 1, 'd', '[]', '0', '0', :at)",
    "run (id, workflow, workflow_name, document, thread, thread_key, status, input, pause_before, stepping, "
    "turn, last_seq, created_at) "
    "VALUES ('r', 'deleted', '0', 'd', '0', 't', 'succeeded', '{}', '[]', false, 1, 0, :at)",
    "pause (id, run, key, kind, node, status, request, unseen, created_at) "
    "VALUES ('p', 'r', 'k', 'wait', 'n', 'closed', '{}', false, :at)",
    "connection (name, kind, base_url, model, sealed) VALUES ('crm', 'http', '', '0', 'sealed')",
    "knowledge_base (id, name) VALUES ('bb', 'Manual')",
    "file (id, size, wanted_at) VALUES ('f', 1, :at)",
    "workflow_file (file, name, type) VALUES ('f', '0', '0')",
    "approval_webhook (id, sealed, host, site) VALUES ('h', 'sealed', '0', '0')",
    "announcement (approval, facts, tries, next_at) VALUES ('a', '{}', 0, :at)",
]
OWNED = (
    WorkflowRow,
    RunRow,
    PauseRow,
    ConnectionRow,
    BaseRow,
    WorkflowFileRow,
    ApprovalWebhookRow,
    AnnouncementRow,
)


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_everything_lands_in_the_default_workspace(kind, request, tmp_path):
    place = tmp_path / "old.sqlite" if kind == "sqlite" else request.getfixturevalue("database_url")
    config = Config()
    config.set_main_option("script_location", "graphwright.storage:migrations")
    engine = sqlite_engine(place) if kind == "sqlite" else Postgres(place).engine
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0019")
        for row in ROWS:
            connection.execute(text(f"INSERT INTO {row}"), {"at": "2026-01-01 00:00:00"})
    engine.dispose()

    database = Database(place)
    with database.read() as session:
        assert [session.exec(select(table.workspace)).all() for table in OWNED] == [["default"]] * len(OWNED)
        assert session.exec(select(VersionRow.workflow)).all() == ["w"]
    roles = {account.name: account.role for account in database.fetch(accounts.views)}
    assert roles == {"owner": "admin", "ann": "builder", "bob": "approver"}

    # The names are free in another workspace, and a restore keeps it all apart.
    other = store.create(database, "Other")
    accounts.change_role(database, "bob", other, "builder", None)
    with database.write() as transaction:
        transaction.add(BaseRow(workspace=other, name="Manual"))
        transaction.add(
            ConnectionRow(workspace=other, name="crm", kind="http", base_url="", model="", sealed="")
        )
    _copy(database, restored := Database(tmp_path / "restored.sqlite"))
    assert restored.fetch(accounts.view, "bob").workspaces == {"default": "approver", other: "builder"}
    with restored.read() as session:
        assert set(session.exec(select(ConnectionRow.workspace))) == {"default", other}
