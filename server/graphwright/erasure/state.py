"""Deletes the checkpoints of erased runs. Other runs' checkpoints may be stored as differences from them."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Text, exists, type_coerce
from sqlmodel import Session, col, delete, select

from graphwright.erasure.copies import later_runs
from graphwright.erasure.selection import RUNS
from graphwright.files.references import distinct_files
from graphwright.files.tables import RunFileRow
from graphwright.runs import checkpoints
from graphwright.runs.pinning import PinnedDocuments
from graphwright.runs.tables import CheckpointRow, EventRow, RunRow
from graphwright.runtime.keys import TOP
from graphwright.storage.database import Transaction
from graphwright.storage.paging import in_batches
from graphwright_nodes.kit import Json


def erase_state(transaction: Transaction, documents: PinnedDocuments, runs: Sequence[RunRow]) -> None:
    ids = {run.id for run in runs}
    erased = set(_checkpoints_of(transaction, runs))
    kept: dict[str, dict[str, Json]] = {}
    later = later_runs(transaction, runs[-1])
    start = checkpoints.load(transaction, later[0].follows) if later else None
    if start and start.run in (*ids, checkpoints.NO_RUN):
        erased.add(start.id)
        kept[start.id] = _what_they_need(transaction, documents, start, later)
    # Only now: a run that is just starting may have stored its first difference meanwhile.
    for batch in in_batches(erased):
        dependents = select(CheckpointRow.id, CheckpointRow.run).where(col(CheckpointRow.base).in_(batch))
        for id, run in transaction.exec(dependents).all():
            if run not in ids:
                checkpoints.store_whole(transaction, id)
        for follower in transaction.exec(RUNS.where(col(RunRow.follows).in_(batch))).all():
            if follower.id not in ids and follower.follows not in kept:
                shared = checkpoints.load(transaction, follower.follows)
                assert shared
                kept[shared.id] = shared.stored
    for id, stored in kept.items():
        checkpoints.keep_as_start(transaction, id, stored)
    for batch in in_batches(erased - kept.keys()):
        transaction.exec(delete(CheckpointRow).where(col(CheckpointRow.id).in_(batch)))


def _checkpoints_of(session: Session, runs: Sequence[RunRow]) -> Iterator[str]:
    """Their own, and those that belong to no run and that they started from."""
    for run in runs:
        own = session.exec(select(CheckpointRow.id, CheckpointRow.base).filter_by(run=run.id)).all()
        yield from (id for id, _ in own)
        starts = {run.follows, *(base for _, base in own)} - {None, *(id for id, _ in own)}
        orphans = select(CheckpointRow.id).filter_by(run=checkpoints.NO_RUN)
        yield from session.exec(orphans.where(col(CheckpointRow.id).in_(starts)))


def _what_they_need(
    transaction: Transaction,
    documents: PinnedDocuments,
    start: checkpoints.Checkpoint,
    later: Sequence[RunRow],
) -> dict[str, Json]:
    """The state that the next run started from, without the values that it replaced before its first step."""
    followers = transaction.exec(RUNS.filter_by(workflow=later[0].workflow, follows=start.id)).all()
    # A run that has no checkpoint yet shows this one's values, or is about to store a difference from it.
    if len(followers) > 1 or not checkpoints.latest_id(transaction, later[0].id, TOP):
        return start.stored
    values, run = start.stored["values"], later[0]
    replaced = {
        name
        for name, field in documents.get(run.document).plan.fields.items()
        if field.reset or (field.combine == "replace" and name in run.input)
    }
    needed = {name: value for name, value in values.items() if name not in replaced}
    if run.finished_at:
        _release_files(transaction, run, values, [needed, run.input, documents.get(run.document).raw])
    return {"values": needed}


def _release_files(transaction: Transaction, run: RunRow, inherited: Json, used: Json) -> None:
    """A run is given every file of its thread's state, also one that its input replaces."""
    for id in {file["id"] for file in distinct_files(inherited)} - {
        file["id"] for file in distinct_files(used)
    }:
        is_seen = exists().where(col(EventRow.run) == run.id, type_coerce(EventRow.data, Text).contains(id))
        transaction.exec(delete(RunFileRow).filter_by(run=run.id, file=id).where(~is_seen))
