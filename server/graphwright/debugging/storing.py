"""Stores a mended run, which is then ready to be queued."""

from graphwright.debugging.mending import Mending
from graphwright.debugging.stand import scope_of
from graphwright.runs import checkpoints, events
from graphwright.runs.event_types import RunMoved, StateEdited
from graphwright.runs.memory import end_rest
from graphwright.runs.pinning import PinnedDocument
from graphwright.runs.tables import CheckpointRow, MemoRow, RunRow
from graphwright.runtime.frame import Frame
from graphwright.runtime.ledger import MemoTable
from graphwright.storage.database import Transaction


def save_frame(
    transaction: Transaction, run: RunRow, scope: str, frame: Frame, base: checkpoints.Checkpoint | None
) -> checkpoints.Checkpoint:
    saved, row = checkpoints.encode(run.id, scope, vars(frame), base)
    transaction.add(CheckpointRow(**row, seq=run.last_seq))
    return saved


def move_to(
    transaction: Transaction, run: RunRow, mending: Mending, pinned: PinnedDocument, version: int | None
) -> None:
    """Call it before the frames are stored: those after the event have the new names."""
    left = [rename.model_dump() for rename in mending.before.plan.document.renames]
    events.log(transaction, run, RunMoved(version, [each.node for each in mending.skipped], left))
    pinned.store_for(transaction, run)
    run.document, run.workflow_name, run.version = pinned.hash, pinned.document.name, version


def store(transaction: Transaction, run: RunRow, mending: Mending, stored: MemoTable) -> None:
    """`stored` has the memos that are in the database."""
    for scope, frame in mending.after.frames.items():
        base = mending.before.bases.get(scope)
        if base is None or base.run != run.id or base.data != vars(frame):
            save_frame(transaction, run, scope, frame, base)
    for step, memos in mending.after.memos.steps.items():
        old = stored.memos(step)
        for key, value in memos.items():
            if key not in old:
                transaction.add(MemoRow(run=run.id, step=step, key=key, value=value))
            elif old[key] != value:
                transaction.merge(MemoRow(run=run.id, step=step, key=key, value=value))
    transaction.flush()
    end_rest(transaction, run.id)
    for place, values in mending.edits.items():
        events.log(transaction, run, StateEdited(values, scope_of(place)))
