"""What an edit in the debugger, or in another approval, does to the approvals that rest on the old values."""

from collections.abc import Collection, Iterable

from sqlmodel import Session, col, select

from graphwright.language.grounds import rests_on
from graphwright.runs import events, status
from graphwright.runs.tables import PauseRow, RunRow
from graphwright.runs.wording import basis_of
from graphwright.storage.columns import now
from graphwright.storage.database import Transaction
from graphwright_nodes.kit import Json


def resting_on(session: Session, run: RunRow, scope: str, names: Collection[str]) -> list[PauseRow]:
    """Each node's last approval, if it waits for consent to these fields of the scope, or has got it."""
    query = select(PauseRow).filter_by(run=run.id, kind="approval").order_by(col(PauseRow.number))
    inside = col(PauseRow.key).startswith(f"{scope}/", autoescape=True)
    last = {pause.node: pause for pause in session.exec(query.where(inside))}
    return [
        pause
        for pause in last.values()
        if (pause.status == "pending" or _is_consent(pause))
        and not pause.request.get("tool")
        and (basis := basis_of(pause))["scope"] == scope
        and not rests_on(basis["grounds"]).isdisjoint(names)
    ]


def _is_consent(pause: PauseRow) -> bool:
    return bool(pause.answer and pause.answer["choice"] == pause.request["choices"][0])


def note_edit(
    transaction: Transaction, run: RunRow, pauses: Iterable[PauseRow], scope: str, values: Json, by: str
) -> None:
    """Puts the edit on each approval's record, and closes the pending ones. Their nodes then ask again."""
    pending = []
    for pause in pauses:
        # Its assignees may see no other fields.
        shown = pause.request["values"] if basis_of(pause)["scope"] == scope else {}
        edit = {"by": by, "at": now().isoformat(), "values": {n: values[n] for n in values if n in shown}}
        pause.request = {**pause.request, "later_edits": [*pause.request.get("later_edits", []), edit]}
        pause.unseen |= run.status == "running"  # Its node must look again, also if it has finished.
        pending += [pause] if pause.status == "pending" else []
        transaction.changed.add(events.APPROVALS)
    if pending:
        status.close_pauses(transaction, run, pending, "closed")


def reason_to_ask_again(session: Session, run: RunRow, pause: PauseRow) -> Json:
    """The edit that ended the same visit's approval before this one, or None."""
    query = select(PauseRow).filter_by(run=run.id, kind="approval", node=pause.node)
    ended = query.where(col(PauseRow.status).in_(("answered", "closed")))
    earlier = session.exec(ended.order_by(col(PauseRow.number).desc()).limit(1)).first()
    if earlier is None or earlier.request["visit"] != pause.request["visit"]:
        return None
    return earlier.request.get("later_edits", [None])[-1]
