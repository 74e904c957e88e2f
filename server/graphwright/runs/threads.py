"""The runs of a thread execute one at a time. A run that is `in_line` hasn't started, and has no state."""

from typing import NamedTuple

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from graphwright.files.references import held_by, hold
from graphwright.hashing import digest
from graphwright.language.renames import Renaming
from graphwright.runs import checkpoints
from graphwright.runs.pinning import PinnedDocument, PinnedDocuments
from graphwright.runs.rejections import rejected_text
from graphwright.runs.tables import TEAM, CheckpointRow, RunRow
from graphwright.runs.views import last_checkpoint
from graphwright.runtime.branch_frames import merged_so_far
from graphwright.runtime.frame import Frame
from graphwright.storage.columns import new_id
from graphwright.storage.database import Transaction
from graphwright.storage.locks import lock, to_change, to_keep
from graphwright_nodes.core.files import files_in
from graphwright_nodes.kit import Json

_ON_THREAD = select(RunRow).where(
    RunRow.thread_key == bindparam("key"),
    RunRow.workflow == bindparam("workflow"),
    RunRow.thread_owner == bindparam("owner"),
)
_NEWEST = _ON_THREAD.where(~col(RunRow.in_line)).order_by(col(RunRow.number).desc()).limit(1)
_NEWEST_KEPT = to_keep(_NEWEST)
_IN_LINE = (
    _ON_THREAD.where(col(RunRow.in_line), RunRow.status == "queued")
    .order_by(col(RunRow.number))
    .limit(1)
    .offset(bindparam("ahead"))
)
_NEXT_IN_LINE = to_change(_IN_LINE)


class ThreadId(NamedTuple):
    """Two owners who use the same name have separate threads."""

    workflow: str
    owner: str
    name: str

    @property
    def parameters(self) -> dict[str, str]:
        return {"workflow": self.workflow, "owner": self.owner, "key": digest(self.name)}


def thread_of(run: RunRow) -> ThreadId:
    return ThreadId(run.workflow, run.thread_owner, run.thread)


def lock_thread(transaction: Transaction, thread: ThreadId) -> None:
    """Held by whatever starts, resumes or ends a run of the thread. It covers every owner of the name."""
    lock(transaction, "thread", thread.workflow, thread.name)


def keep_newest(transaction: Transaction, thread: ThreadId) -> RunRow | None:
    """Like `newest_on_thread`, and the run can't be pruned until the transaction ends."""
    return transaction.exec(_NEWEST_KEPT, params=thread.parameters).first()


def lock_next_in_line(transaction: Transaction, thread: ThreadId) -> RunRow | None:
    return transaction.exec(_NEXT_IN_LINE, params={**thread.parameters, "ahead": 0}).first()


def newest_on_thread(session: Session, thread: ThreadId) -> RunRow | None:
    """The last run of the thread that has started."""
    return session.exec(_NEWEST, params=thread.parameters).first()


def in_line(session: Session, thread: ThreadId, place: int) -> RunRow | None:
    """Returns the run at this position in the thread's line. The first is 1."""
    return session.exec(_IN_LINE, params={**thread.parameters, "ahead": place - 1}).first()


def checkpoint_for_next_run(
    transaction: Transaction, documents: PinnedDocuments, run: RunRow, following: PinnedDocument
) -> str | None:
    """Returns the checkpoint that the thread's next run starts from. That run's document is `following`."""
    last_id, pinned = last_checkpoint(transaction, run), documents.get(run.document)
    renaming = Renaming(pinned.document.renames, following.plan)
    values = None if last_id == run.follows else _values_left(transaction, pinned, run, last_id)
    if last_id is None or (values is None and not renaming):
        return last_id
    last = checkpoints.load(transaction, last_id)
    assert last
    data = {**last.data, "values": renaming.values(last.data["values"] if values is None else values)}
    checkpoint, row = checkpoints.encode(checkpoints.NO_RUN, new_id(), data, None)
    transaction.add(CheckpointRow(**row, seq=0))
    return checkpoint.id


def inherit_files(transaction: Transaction, earlier: RunRow, run: RunRow) -> None:
    """Gives `run` the files of `earlier` that are in the state that it starts from."""
    if run.follows and (held := held_by(transaction, earlier.id)):
        start = checkpoints.load(transaction, run.follows)
        assert start
        hold(transaction, run.id, [file for file in files_in(start.data["values"]) if file["id"] in held])


def _values_left(
    session: Session, pinned: PinnedDocument, run: RunRow, last_id: str | None
) -> dict[str, Json] | None:
    """What the run leaves on its thread, or None if that is its last checkpoint's values."""
    merged = None
    # Writes that can't be merged are discarded, as those of a step are in lockstep.
    if run.status != "succeeded" and "field" not in (run.error or {}):
        last = checkpoints.load(session, last_id)
        if last and last.data.get("parts"):
            merged = merged_so_far(pinned.plan, Frame(**last.data), pinned.sandbox.reduce)
    kept = _without_withheld_text(session, pinned, run, last_id, merged)
    return merged if kept is None else kept


def _without_withheld_text(
    session: Session, pinned: PinnedDocument, run: RunRow, last_id: str | None, merged: dict[str, Json] | None
) -> dict[str, Json] | None:
    """The run's last values, or None if the thread may keep all of them.

    The next run's output must not show a caller rejected text, or the drafts of a run that failed or was
    cancelled. So those fields are reset to their values from the start of this run.
    """
    if run.thread_owner == TEAM:
        return None
    withheld = rejected_text(session, pinned, run.id)
    if run.status != "succeeded":
        withheld.fields |= pinned.review.draft_fields
    if not (withheld.fields or withheld.messages):
        return None
    first, last = checkpoints.first(session, run.id), checkpoints.load(session, last_id)
    assert last
    kept = {name: value for name, value in first.data["values"].items() if name in withheld.fields}
    return withheld.removed_from(merged or last.data["values"]) | kept
