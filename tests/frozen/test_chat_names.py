"""A chat that was published before versions held their names is still found by name."""

import json

from alembic import command
from alembic.config import Config
from sqlalchemy import text

from graphwright.publishing.chats import live_chats
from graphwright.storage.database import DATABASE_FILE, Database, sqlite_engine
from tests.support.publishing import greeter
from tests.support.rude_clients import long_reply

ROWS = [
    "INSERT INTO document (hash, body) VALUES (:id, :body)",
    "INSERT INTO workflow (id, revision, live, document, created_at, updated_at) "
    "VALUES (:id, 1, 1, :body, :time, :time)",
    "INSERT INTO version (workflow, number, document, filled_in, note, by, created_at) "
    """VALUES (:id, 1, :id, '[]', '""', '"owner"', :time)""",
]


def test_only_the_stored_chats_get_a_name(tmp_path):
    config = Config()
    config.set_main_option("script_location", "graphwright.storage:migrations")
    documents = {"chat": long_reply(0), "mute": {**long_reply(0), "output": []}, "other": greeter()}
    with sqlite_engine(tmp_path / DATABASE_FILE).begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0007")
        for id, document in documents.items():
            values = {
                "id": id,
                "body": json.dumps({**document, "name": "Hélp"}),
                "time": "2026-01-01 00:00:00",
            }
            for row in ROWS:
                connection.execute(text(row), values)
    database = Database(tmp_path / DATABASE_FILE)
    assert [chat[:2] for chat in database.fetch(live_chats, "default", name="Hélp")] == [("chat", "Hélp")]
    assert len(database.fetch(live_chats, "default")) == 1
