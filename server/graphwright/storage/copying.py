"""Copies all rows from one database to another. Each may be SQLite or PostgreSQL."""

from sqlalchemy import Connection, MetaData, Table, delete, func, insert, inspect, select

# Each database has its own schema version, deployment settings, file space, keyword index and vectors.
_NOT_COPIED = ("alembic_version", "deployment", "file_space", "knowledge_words", "knowledge_vectors")
_BATCH_ROWS = 200


def _tables(connection: Connection) -> dict[str, Table]:
    # Use reflected tables, so that JSON is copied as plain text.
    names = [name for name in inspect(connection).get_table_names() if not name.startswith(_NOT_COPIED)]
    metadata = MetaData()
    metadata.reflect(connection, only=names)
    return {table.name: table for table in metadata.sorted_tables}


def copy_rows(source: Connection, target: Connection) -> None:
    """Both have the newest schema. The target's rows are replaced."""
    sources = _tables(source)
    for name, table in _tables(target).items():
        target.execute(delete(table))
        rows = source.execute(select(sources[name]).execution_options(yield_per=_BATCH_ROWS))
        for part in rows.mappings().partitions():
            target.execute(insert(table), [dict(row) for row in part])
        if target.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(name, serial.name)
            target.execute(select(func.setval(sequence, func.coalesce(func.max(serial), 0) + 1, False)))
