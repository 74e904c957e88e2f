"""Alembic's entry point. `Database` hands it an open connection."""

from alembic import context

from graphwright.storage.tables import RunRow

context.configure(
    connection=context.config.attributes["connection"], target_metadata=RunRow.metadata, render_as_batch=True
)
context.run_migrations()
