"""Erases runs in one transaction, and then removes their bytes from the file store and the database."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from pydantic import Field
from sqlalchemy import exists
from sqlmodel import Session, col, delete, select, update

from graphwright.audit.log import audit
from graphwright.erasure.copies import Copies, find_copies, link_past
from graphwright.erasure.selection import Selection
from graphwright.erasure.state import erase_state
from graphwright.erasure.traces import erase_approval_traces, erase_cache_entries, erase_refusals
from graphwright.files.references import held_by
from graphwright.files.store import FileStore
from graphwright.files.tables import FileRow, RunFileRow, UploadRow, WorkflowFileRow
from graphwright.runs import events
from graphwright.runs.pinning import PinnedDocuments
from graphwright.runs.tables import RunRow
from graphwright.runs.threads import lock_thread
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import lock, to_change, to_remove
from graphwright.storage.paging import in_batches
from graphwright.storage.scrubbing import request_scrub, scrub
from graphwright.worker.file_removal import remove_if_unused

_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)

log = logging.getLogger(__name__)


class ErasurePreview(Copies):
    runs: list[str] = Field(description="The runs to erase. The other lists name what holds a copy.")


class Erasure(Copies):
    runs: list[str] = Field(description="The erased runs. The other lists name what still holds a copy.")
    files_removed: int
    files_kept: int = Field(description="Files that something else refers to.")
    unfinished: list[str] = Field(
        description="`files` or `database-file`, if deleted bytes are left there. They go later."
    )


def preview(session: Session, selection: Selection) -> ErasurePreview:
    selection.require_ended(runs := session.exec(selection.query).all())
    return ErasurePreview(runs=[run.id for run in runs], **vars(find_copies(session, selection, runs)))


@dataclass(frozen=True)
class Eraser:
    database: Database
    documents: PinnedDocuments
    files: FileStore

    def erase(self, selection: Selection) -> Erasure:
        with self.database.write() as transaction:
            runs = _lock(transaction, selection)
            ids, copies = [run.id for run in runs], find_copies(transaction, selection, runs)
            link_past(transaction, runs, copies)
            erase_state(transaction, self.documents, runs)
            files = _give_up_files(transaction, runs)
            erase_cache_entries(transaction, ids, [*copies.later_runs, *copies.forks])
            erase_approval_traces(transaction, runs[-1].workspace, ids)
            erase_refusals(transaction, runs[-1].workflow)
            action, last = "run.erased" if selection.run else "thread.erased", runs[-1]
            # The thread's name is left out, since it is often a customer's.
            audit(
                transaction,
                action,
                last.workflow_name,
                workflow=last.workflow,
                workspace=last.workspace,
                runs=ids,
            )
            for batch in in_batches(ids):
                transaction.exec(delete(RunRow).where(col(RunRow.id).in_(batch)))
            request_scrub(transaction)
            transaction.changed |= {*ids, events.APPROVALS}
        removed, failed = self._remove(files)
        is_scrubbed = self.database.postgres or scrub(self.database)
        return Erasure(
            runs=ids,
            **vars(copies),
            files_removed=removed,
            files_kept=len(files) - removed - failed,
            unfinished=["files"] * bool(failed) + ["database-file"] * (not is_scrubbed),
        )

    def _remove(self, files: Sequence[str]) -> tuple[int, int]:
        """Returns how many it removed, and how many it didn't get to because the store failed."""
        removed = 0
        for index, id in enumerate(files):
            try:
                removed += remove_if_unused(self.files, id, _LONG_AGO + timedelta(seconds=1))
            except OSError:
                log.exception("An erased run's file can't be removed, and this will be tried again")
                return removed, len(files) - index
        return removed, 0


def _lock(transaction: Transaction, selection: Selection) -> Sequence[RunRow]:
    """A start locks the thread and then keeps a run. So `to_remove` must come after the thread's lock."""
    lock(transaction, "pruning")
    selection.require_ended(transaction.exec(selection.query).all())
    selection.require_ended(transaction.exec(to_change(selection.query)).all())
    lock_thread(transaction, selection.thread)
    # A run that has started meanwhile may hold its own row while it waits for the thread.
    selection.require_ended(transaction.exec(selection.query).all())
    selection.require_ended(runs := transaction.exec(to_remove(selection.query)).all())
    return runs


def _give_up_files(transaction: Transaction, runs: Sequence[RunRow]) -> list[str]:
    """Ends the day of grace that their files have, unless somebody has uploaded the same bytes since."""
    files = sorted({id for run in runs for id in held_by(transaction, run.id)})
    ended = max(run.finished_at for run in runs if run.finished_at)
    is_ours = (col(FileRow.wanted_at) <= ended) | exists().where(col(WorkflowFileRow.file) == FileRow.id)
    for id in files:
        transaction.exec(update(FileRow).filter_by(id=id).where(is_ours).values(wanted_at=_LONG_AGO))
    for run in runs:
        for held in transaction.exec(select(RunFileRow).filter_by(run=run.id)).all():
            _forget_name(transaction, held, ended)
    return files


def _forget_name(transaction: Transaction, held: RunFileRow, ended: datetime) -> None:
    """The bytes may stay for another run, which knows them by another name."""
    same = {"file": held.file, "name": held.name}
    transaction.delete(held)
    is_used = select(RunFileRow).filter_by(**same).exists()
    is_newer = select(FileRow).filter_by(id=held.file).where(FileRow.wanted_at > ended).exists()
    transaction.exec(delete(UploadRow).filter_by(**same).where(~is_used, ~is_newer))
