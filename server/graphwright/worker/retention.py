"""Deletes old runs, but keeps the checkpoints that the remaining runs start from."""

import logging
import threading
import time
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import CompoundSelect, exists, text, union
from sqlmodel import col, delete, select

from graphwright.files.store import FileStore
from graphwright.publishing.tables import VersionRow
from graphwright.runs import checkpoints
from graphwright.runs.hold import held_since
from graphwright.runs.tables import (
    ACTIVE,
    CacheRow,
    CheckpointRow,
    DocumentRow,
    EventRow,
    RunRow,
)
from graphwright.runtime.keys import TOP
from graphwright.storage.columns import now
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import delete_unlocked, lock, to_remove
from graphwright.storage.scrubbing import scrub
from graphwright.worker.file_removal import UNUSED_FILES_KEPT, remove_unused_files

_BATCH_SIZE = 100
_INTERVAL_SECONDS = 3600
# Long enough for every watcher to have received them.
_TOKENS_KEPT = timedelta(minutes=1)

# The checkpoints that runs began from: their thread's last, or the one that they were forked at.
_STARTING_CHECKPOINTS: CompoundSelect[Any] = union(
    select(RunRow.follows).where(col(RunRow.follows).is_not(None)),
    select(CheckpointRow.base)
    .join(RunRow, col(RunRow.id) == CheckpointRow.run)
    .where(col(RunRow.forked_from).is_not(None), col(CheckpointRow.base).is_not(None))
    .where(CheckpointRow.scope == TOP, CheckpointRow.number == 1),
)

log = logging.getLogger(__name__)


def keep_pruning(database: Database, files: FileStore, days: float | None) -> None:
    """Without `days`, runs are kept for ever, and only unused files go."""
    kept = timedelta(days=days) if days else None

    def serve() -> None:
        while True:
            try:
                scrub(database)  # An erasure may have been cut short.
                if kept:
                    log.info("Pruned old runs", extra={"runs": prune_runs(database, now() - kept)})
                files.clear_scratch()
                if count := remove_unused_files(files, now() - min(kept or timedelta.max, UNUSED_FILES_KEPT)):
                    log.info("Removed unused files", extra={"files": count})
            except Exception:
                log.exception("Pruning failed, and will be tried again")
            time.sleep(_INTERVAL_SECONDS)

    threading.Thread(target=serve, name="retention", daemon=True).start()


def prune_runs(database: Database, ended_before: datetime) -> int:
    """Deletes in small batches, so that other writers aren't blocked for long."""
    old = select(RunRow.id).where(RunRow.created_at < ended_before, col(RunRow.finished_at) < ended_before)
    count = 0
    while True:
        with database.write() as transaction:
            lock(transaction, "pruning")
            if held_since(transaction):  # A backup may have been restored just to look at its old runs.
                return count
            runs = list(transaction.exec(to_remove(old.order_by(col(RunRow.created_at)).limit(_BATCH_SIZE))))
            if not runs:
                _delete_unused(transaction)
                return count
            _delete(transaction, runs)
        count += len(runs)
        time.sleep(0.01)


def _delete(transaction: Transaction, runs: list[str]) -> None:
    transaction.exec(delete(RunRow).where(col(RunRow.id).in_(runs)))
    needed = select(CheckpointRow.id).where(
        col(CheckpointRow.run).in_(runs), col(CheckpointRow.id).in_(_STARTING_CHECKPOINTS)
    )
    for id in transaction.exec(needed).all():
        checkpoints.keep_as_start(transaction, id)
    transaction.exec(delete(CheckpointRow).where(col(CheckpointRow.run).in_(runs)))


def _delete_unused(transaction: Transaction) -> None:
    orphans = delete(CheckpointRow).where(col(CheckpointRow.run) == checkpoints.NO_RUN)
    transaction.exec(orphans.where(col(CheckpointRow.id).not_in(_STARTING_CHECKPOINTS)))
    is_unused = ~exists().where(col(RunRow.document) == DocumentRow.hash)
    is_unused &= ~exists().where(col(VersionRow.document) == DocumentRow.hash)
    # A run may begin to use one while we wait for its lock, so the delete looks again.
    while locked := transaction.exec(
        to_remove(select(DocumentRow.hash).where(is_unused).limit(_BATCH_SIZE))
    ).all():
        transaction.exec(delete(DocumentRow).where(col(DocumentRow.hash).in_(locked), is_unused))


def prune_tokens_and_cache(database: Database) -> None:
    is_active = exists().where(col(RunRow.id) == EventRow.run, col(RunRow.status).in_(ACTIVE))
    # Literal SQL, so that SQLite uses the partial index on token events.
    old_tokens = delete(EventRow).where(
        text("type = 'token'"), col(EventRow.time) < now() - _TOKENS_KEPT, ~is_active
    )
    with database.write() as transaction:
        transaction.exec(old_tokens)
        delete_unlocked(transaction, CacheRow, col(CacheRow.expires_at) < now())
