"""The stored results of nodes that have a cache policy."""

from datetime import timedelta

from graphwright.errors import BadInput
from graphwright.files.references import distinct_files, hold, is_held
from graphwright.runs.tables import CacheRow, RunRow
from graphwright.storage.columns import now
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import lock
from graphwright_nodes.kit import Json


def store(key: str, value: Json, seconds: float, transaction: Transaction, run: RunRow) -> None:
    lock(transaction, "cache", key)
    if files := [file for file in distinct_files(value) if is_held(transaction, run.id, file["id"])]:
        value = {**value, "files": files}
    transaction.merge(CacheRow(key=key, value=value, expires_at=now() + timedelta(seconds=seconds)))


def take(database: Database, run: str, key: str) -> Json:
    """Gives the run the result's files too. If one has been removed, the node must run again."""
    with database.read() as session:
        row = session.get(CacheRow, key)
    if row is None or row.expires_at <= now():
        return None
    if "files" in row.value:
        try:
            with database.write() as transaction:
                hold(transaction, run, row.value["files"])
        except BadInput:
            return None
    return row.value
