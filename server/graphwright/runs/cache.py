"""The stored results of nodes that have a cache policy."""

from datetime import timedelta

from graphwright.errors import BadInput
from graphwright.files.references import distinct_files, held_by, hold
from graphwright.runs.tables import CacheRow, RunRow
from graphwright.storage.columns import now
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import lock
from graphwright_nodes.kit import Json


def store(key: str, value: Json, seconds: float, transaction: Transaction, run: RunRow) -> None:
    """Of the files that the node read and wrote, it notes only those that the run holds."""
    lock(transaction, "cache", key)
    files = {"files": distinct_files(value["writes"]), "read_files": value.get("read_files", [])}
    if any(files.values()):
        held = held_by(transaction, run.id)
        value = value | {name: [file for file in some if file["id"] in held] for name, some in files.items()}
    transaction.merge(CacheRow(key=key, value=value, expires_at=now() + timedelta(seconds=seconds)))


def take(database: Database, run: str, key: str) -> Json:
    """Only for a run that holds the files that were read. It gets those that were written, if they remain."""
    with database.read() as session:
        row = session.get(CacheRow, key)
        if row is None or row.expires_at <= now():
            return None
        if (read := {file["id"] for file in row.value.get("read_files", ())}) and read - held_by(
            session, run
        ):
            return None
    if written := row.value.get("files"):
        try:
            with database.write() as transaction:
                hold(transaction, run, written)
        except BadInput:
            return None
    return row.value
