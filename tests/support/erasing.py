"""Looking for erased text, also inside compressed checkpoints."""

import secrets
import zlib

from sqlalchemy import MetaData, select


def private(word):
    return f"{word}-{secrets.token_hex(8)}"


def files_with(folder, text):
    return [path.name for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def tables_with(engine, text):
    def shown(table, row):
        return repr(zlib.decompress(row.body) if table.name == "checkpoint" else row)

    with engine.connect() as connection:
        (metadata := MetaData()).reflect(connection)
        return {
            name
            for name, table in metadata.tables.items()
            if any(text in shown(table, row) for row in connection.execute(select(table)))
        }
