"""A resume may change what an approval asks. No answer to the old question may then let the run go on."""

from sqlmodel import col, select, update

from graphwright.debugging.mending import Mending
from graphwright.debugging.stand import Stand, scope_of
from graphwright.hashing import digest
from graphwright.language.state import read_all
from graphwright.runs import later_edits
from graphwright.runs.tables import MemoRow, PauseRow, RunRow
from graphwright.runtime import keys
from graphwright.runtime.frame import owning_scope
from graphwright.storage.database import Transaction
from graphwright_nodes.core.approvals import changed_values
from graphwright_nodes.kit import Json


def _question_of(stand: Stand, pause: PauseRow) -> str | None:
    """Stands for all that the node makes its question from."""
    if (node := stand.graphs.node(pause.request["scope"], pause.node)) is None:
        return None
    state = read_all(node.fields, stand.seen_at(pause.request["visit"]).values)
    read = {name: [state[name], node.fields[name].definition()] for name in node.depends_on if name in state}
    return digest([node.spec.type, node.spec.config, read])


def asks_otherwise(mending: Mending, pause: PauseRow) -> bool:
    before, after = mending.before, mending.after
    is_open = before.is_in_open_step(pause.request["visit"])
    return is_open and _question_of(before, pause) != _question_of(after, pause)


def _values_in(stand: Stand, place: str) -> dict[str, Json]:
    graph = stand.graph_of(scope_of(place))
    return read_all(graph.fields if graph else {}, stand.seen_at(place).values)


def void_approvals(transaction: Transaction, run: RunRow, mending: Mending, by: str) -> None:
    before, after = mending.before, mending.after
    query = select(PauseRow).filter_by(run=run.id, kind="approval")
    changed = {}
    for pause in transaction.exec(query.where(col(PauseRow.status).in_(("pending", "answered")))).all():
        if not asks_otherwise(mending, pause):
            continue
        node = after.graphs.node(pause.request["scope"], pause.node)
        # An agent's approved call may have been made, and the agent itself asks anew for any other.
        if pause.status == "answered" and pause.key and node and node.consent_port:
            _take_back(transaction, pause, node.id)
        elif pause.status == "answered":
            continue
        changed[pause.id] = pause
    edited = {owning_scope(scope_of(place), after.frames): place for place in mending.edits or [keys.TOP]}
    for owner, place in edited.items():
        old = _values_in(before, place)
        new = {**old, **mending.edits[place]} if keys.is_visit(place) else _values_in(after, place)
        edits = changed_values(old, new)
        resting = {pause.id: pause for pause in later_edits.resting_on(transaction, run, owner, edits)}
        later_edits.note_edit(transaction, run, (resting | changed).values(), owner, edits, by)
        changed = {}


def _take_back(transaction: Transaction, pause: PauseRow, node: str) -> None:
    """The record stays. Without its key, the run no longer finds the answer."""
    pause.key = ""
    memos = update(MemoRow).filter_by(run=pause.run, step=keys.split_visit(pause.request["visit"])[0])
    transaction.exec(memos.where(col(MemoRow.key).in_((node, node + keys.STARTED))).values(value=False))
