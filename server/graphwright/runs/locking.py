"""The locks on a run's row."""

from sqlalchemy import bindparam
from sqlmodel import select

from graphwright.errors import not_found
from graphwright.runs.tables import PauseRow, RunRow
from graphwright.storage.database import Transaction
from graphwright.storage.locks import to_change, to_keep

_RUN = select(RunRow).where(RunRow.id == bindparam("run"))
_TO_CHANGE, _TO_KEEP = to_change(_RUN), to_keep(_RUN)


def find_locked(transaction: Transaction, id: str) -> RunRow | None:
    return transaction.exec(_TO_CHANGE, params={"run": id}).first()


def lock_run(transaction: Transaction, id: str) -> RunRow:
    """Every change to a run, or to its events, pauses, memos or checkpoints, begins with this."""
    if (run := find_locked(transaction, id)) is None:
        raise not_found("run")
    return run


def keep_run(transaction: Transaction, id: str) -> None:
    """It can't be pruned until the transaction ends."""
    if transaction.exec(_TO_KEEP, params={"run": id}).first() is None:
        raise not_found("run")


def lock_run_of(transaction: Transaction, pause: str) -> RunRow | None:
    """Locks the run that the pause belongs to. Read the pause only after this."""
    run = transaction.exec(select(PauseRow.run).filter_by(id=pause)).first()
    return None if run is None else find_locked(transaction, run)
