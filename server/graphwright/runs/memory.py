"""What a run remembers between two passes: its memos, how its pauses ended, and which scopes are stored.

A pass usually loads all of it. But if a run with a map has only waited since its last pass, then only the
items whose pauses have ended can go on. Such a pass loads each step as it comes to it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from sqlalchemy import bindparam
from sqlmodel import Session, col, delete, func, select

from graphwright.language.plan import GraphPlan, NodePlan
from graphwright.runs import checkpoints
from graphwright.runs.graphs import graphs_of_run
from graphwright.runs.tables import MemoRow, PauseRow, RunRow
from graphwright.runtime import keys, ledger
from graphwright.runtime.frame import Frame
from graphwright.runtime.host import Edit, Resolution
from graphwright.storage.database import Transaction
from graphwright_nodes.kit import Json

# The step and the key of a memo. It says that the last pass left each item finished or waiting.
AT_REST = ("run", "at rest")

_OF_RUN = MemoRow.run == bindparam("run")
_MEMOS = select(MemoRow.step, MemoRow.key, MemoRow.value).where(_OF_RUN)
_OF_STEP = select(MemoRow.key, MemoRow.value).where(_OF_RUN, MemoRow.step == bindparam("step"))
# As `keys.is_item_memo`.
_IS_RESULT = func.rtrim(MemoRow.key, "0123456789").endswith("#")
_RESULTS = _OF_STEP.where(_IS_RESULT)
_WITHOUT_ITEMS = _OF_STEP.where(~col(MemoRow.key).startswith("/"), ~_IS_RESULT)
_END_REST = delete(MemoRow).where(
    col(MemoRow.run) == bindparam("run"), col(MemoRow.step) == AT_REST[0], col(MemoRow.key) == AT_REST[1]
)
_PAUSES = select(PauseRow.key, PauseRow.status, PauseRow.answer).where(
    PauseRow.run == bindparam("run"), col(PauseRow.status) != "closed"
)

# By key. None stands for a pause that is still open.
Pauses = dict[str, Resolution | None]


def load_memos(session: Session, run: str) -> dict[str, dict[str, Json]]:
    memos: dict[str, dict[str, Json]] = {}
    for step, key, value in session.exec(_MEMOS, params={"run": run}):
        memos.setdefault(step, {})[key] = value
    return memos


def load_pauses(session: Session, run: str, nodes: Collection[str] | None = None) -> Pauses:
    query = _PAUSES if nodes is None else _PAUSES.where(col(PauseRow.node).in_(nodes))
    return {
        key: None if state == "pending" else Resolution(answer)
        for key, state, answer in session.exec(query, params={"run": run})
    }


def open_pauses_within(session: Session, run: str, prefix: str) -> list[PauseRow]:
    is_inside = func.substr(PauseRow.key, 1, len(prefix)) == prefix
    query = select(PauseRow).filter_by(run=run, status="pending").where(is_inside)
    return list(session.exec(query.order_by(col(PauseRow.number))))


def waits_for_person(session: Session, run: str, prefix: str) -> bool:
    """An answer that this pass hasn't taken yet counts too."""
    query = (
        select(PauseRow.id)
        .filter_by(run=run)
        .where(
            func.substr(PauseRow.key, 1, len(prefix)) == prefix,
            col(PauseRow.kind).in_(("approval", "breakpoint")),
            (col(PauseRow.status) == "pending") | col(PauseRow.unseen),
        )
    )
    return session.exec(query.limit(1)).first() is not None


@dataclass(frozen=True)
class Ended:
    """A pause that has ended, or that an edit has closed or made void, during a pass."""

    id: str
    key: str
    status: str
    answer: Json
    edits: int


def load_unseen(session: Session, run: str) -> list[Ended]:
    query = select(PauseRow).filter_by(run=run, unseen=True).order_by(col(PauseRow.number))
    return [Ended(row.id, row.key, row.status, row.answer, _edits_of(row)) for row in session.exec(query)]


def _edits_of(pause: PauseRow) -> int:
    return len(pause.request.get("later_edits", ()))


def mark_seen(ended: list[Ended], transaction: Transaction, run: RunRow) -> None:
    """One that another edit has made void meanwhile must be taken again."""
    edits = {pause.id: pause.edits for pause in ended}
    for row in transaction.exec(select(PauseRow).filter_by(run=run.id, unseen=True)):
        row.unseen = edits.get(row.id) != _edits_of(row)


def end_rest(session: Session, run: str) -> bool:
    """Whether the run was at rest. Call it before anything but the end of a pause changes the run."""
    return bool(session.connection().execute(_END_REST, {"run": run}).rowcount)


@dataclass(frozen=True)
class StepMemory:
    """Without the memos of its items."""

    # By the key of each step that is under way.
    memos: dict[str, dict[str, Json]]
    pauses: Pauses


def load_step(session: Session, run: str, plan: GraphPlan, scope: str, frame: Frame) -> StepMemory:
    """It has the pauses of the subgraphs that share its fields too, since an edit there reaches them all."""

    def paths(prefix: str, nodes: list[NodePlan]) -> Iterator[str]:
        for node in nodes:
            yield prefix + node.id
            yield from paths(f"{prefix}{node.id}/", node.shared_nodes)

    steps, path = {keys.step_key(scope, step) for step in frame.open_steps}, keys.scope_path(scope)
    graph = graphs_of_run(session, run, plan).of_scope(scope)
    assert graph
    nodes = list(paths(path and f"{path}/", [graph.nodes[id] for id in frame.pending]))
    memos = {
        step: dict(session.exec(_WITHOUT_ITEMS, params={"run": run, "step": step}).all()) for step in steps
    }
    # Another visit to the node around this scope has pauses at the same paths.
    pauses = {
        key: end for key, end in load_pauses(session, run, nodes).items() if key.startswith(f"{scope}/")
    }
    return StepMemory(memos, pauses)


def load_results(session: Session, run: str, step: str) -> dict[str, Json]:
    return dict(session.exec(_RESULTS, params={"run": run, "step": step}).all())


class Memory:
    """`woken` has the keys of the pauses that have ended since the last pass."""

    def __init__(self, session: Session, run: str, woken: Collection[str]) -> None:
        self.is_whole = not (end_rest(session, run) and woken)
        self.memos = load_memos(session, run) if self.is_whole else {}
        self.scopes = set(checkpoints.scopes(session, run) if self.is_whole else ())
        self.stored_steps = set(self.memos)
        self.pauses: Pauses = {}
        self.edits: list[Edit] = []
        self._edited_at: dict[str, str] = {}
        # The steps that were loaded without the results of their items, and all that were loaded.
        self.lacking_results: set[str] = set()
        self._loaded_steps: set[str] = set()
        # By the visit to a map.
        self.woken_items: dict[str, set[int]] = defaultdict(set)
        if self.is_whole:
            self._add_pauses(load_pauses(session, run))
        for pause in () if self.is_whole else woken:
            self._wake_items(pause)

    def _wake_items(self, pause: str) -> None:
        scope = pause
        while scope := keys.parent_scope(scope):
            self.woken_items[keys.visit_holding(scope)].add(keys.item_of(scope))

    def add_ended(self, pause: Ended) -> None:
        self._wake_items(pause.key)
        if pause.status == "closed":
            self.pauses.pop(pause.key, None)
        elif not self.pauses.get(pause.key):
            self._add_pauses({pause.key: Resolution(pause.answer)})

    @property
    def has_ledger(self) -> bool:
        return any(step.startswith(ledger.PREFIX) for step in self.memos)

    def may_be_stored(self, scope: str) -> bool:
        if self.is_whole or scope in self.scopes:
            return scope in self.scopes
        return scope == keys.TOP or keys.split_visit(keys.visit_holding(scope))[0] in self._loaded_steps

    def add_step(self, loaded: StepMemory) -> None:
        for step, memos in loaded.memos.items():
            self._loaded_steps.add(step)
            self.lacking_results.add(step)
            self.stored_steps.add(step)
            self.add_memos(step, memos)
        self._add_pauses({key: end for key, end in loaded.pauses.items() if key not in self.pauses})

    def add_memos(self, step: str, stored: Mapping[str, Json]) -> None:
        self.memos[step] = {**stored, **self.memos.get(step, {})}

    def _add_pauses(self, pauses: Pauses) -> None:
        self.pauses |= pauses
        answers = {key: end.answer for key, end in pauses.items() if end and end.answer}
        if edited := [key for key in answers if answers[key].get("values")]:
            self._edited_at |= {key: answers[key]["at"] for key in edited}
            self.edits += [Edit(key, keys.visit_of_pause(key), answers[key]["values"]) for key in edited]
            self.edits.sort(key=lambda edit: self._edited_at[edit.pause])
