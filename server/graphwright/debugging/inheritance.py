"""What a fork takes from its source.

The fork starts with one step of one graph. The visits around that graph are unfinished again, and each graph
around it stands at that visit's step. All other work inside the top step, such as a map's other items, is
inherited as far as the source got with it. So are the independent branches beside those visits.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from sqlalchemy import insert
from sqlmodel import Session, col, select

from graphwright.debugging.mending import Mending
from graphwright.debugging.other_branches import IsOutdated, OtherBranches
from graphwright.debugging.stand import Stand
from graphwright.debugging.storing import save_frame
from graphwright.errors import bad_input
from graphwright.runs import checkpoints, events
from graphwright.runs.editions import Editions
from graphwright.runs.event_types import RunMoved
from graphwright.runs.memory import load_memos
from graphwright.runs.past import frame_of
from graphwright.runs.stored_writes import WholeWrites
from graphwright.runs.tables import CallRow, CheckpointRow, EventRow, RunRow
from graphwright.runtime import keys
from graphwright.runtime.events import (
    NodeCancelled,
    NodeDetail,
    NodeFinished,
    NodeKept,
    NodeMatched,
    NodeStarted,
)
from graphwright.runtime.frame import Frame
from graphwright.runtime.ledger import PREFIX, Ledger, Link, MemoTable, Place
from graphwright.runtime.past import PastCall
from graphwright.storage.columns import new_id
from graphwright.storage.database import Transaction
from graphwright_nodes.kit import Json

_EVENTS = [event.type for event in (NodeStarted, NodeFinished, NodeKept, NodeMatched, NodeDetail, RunMoved)]
_KEPT_FACTS = ("step", "writes", "ports", "each_write", "source", "visit", "scope")


def _frame_before(session: Session, run: str, editions: Editions, scope: str, seq: int) -> Frame:
    return frame_of(session, run, editions, scope, seq)[0]


class Inheritance:
    def __init__(
        self, session: Session, source: RunRow, stand: Stand, start: EventRow, is_outdated: IsOutdated
    ) -> None:
        """`stand` is empty, and has the source's plan."""
        self._source, self._start, self.scope, self.stand = source.id, start, start.data["scope"], stand
        self.visit: str = start.data["visit"]
        # The visits around the step, from the top down.
        self._around: list[str] = []
        while scope := keys.parent_scope(self._around[0]) if self._around else self.scope:
            self._around.insert(0, keys.visit_holding(scope))
        self._steps = {keys.parent_scope(v): keys.step_of(v) for v in [*self._around, self.visit]}
        # The earlier visits, scopes and calls that a step which runs again had kept.
        self._redone: set[str] = set()
        # For each of those scopes with independent branches, its visits that don't run again.
        self._standing: dict[str, set[str]] = {}
        stand.is_cut, editions = self._is_cut, Editions(session, source.id, stand.plan)
        for visit in *self._around, self.visit:
            scope = keys.parent_scope(visit)
            stand.frames[scope], stand.bases[scope] = frame_of(session, source.id, editions, scope, start.seq)
            if (graph := stand.graph_of(scope)) and graph.is_independent and graph.has_splits:
                beside = OtherBranches(stand, graph, visit, start.seq, is_outdated)
                before = partial(_frame_before, session, source.id, editions, scope)
                self._standing[scope] = beside.catch_up(before, keeps_own=visit != self.visit)
        # What the keys of the inherited work start with, once each has a `~` at its end.
        self._roots = [f"{keys.step_key(keys.TOP, self._steps[keys.TOP])}."]
        self._has_work = bool(self._around)
        if keys.TOP in self._standing:
            still_open = list(filter(stand.is_in_open_step, self._standing[keys.TOP]))
            self._roots = list(map(keys.inside, still_open))
            self._has_work |= any(stand.past.inner_scopes[visit] for visit in still_open)
        if self._has_work:
            self._inherit_work(session, editions, MemoTable(load_memos(session, source.id)))

    @property
    def stops(self) -> set[str]:
        return {*self._around, self.visit}

    def _is_cut(self, key: str) -> bool:
        """Whether a visit or a scope is in the fork's first step or after it, so that it runs again."""
        for scope, step in self._steps.items():
            if key.startswith(f"{scope}/"):
                at, node = keys.first_visit(key.removeprefix(f"{scope}/"))
                if scope in self._standing:
                    if node and keys.visit_key(scope, at, node) not in self._standing[scope]:
                        return True
                elif at > step or (at == step and scope == self.scope):
                    return True
        return False

    def _is_inherited(self, key: str) -> bool:
        return keys.inside(key).startswith(tuple(self._roots)) and not self._is_cut(key)

    def repeated_calls(self, mending: Mending) -> list[PastCall]:
        """The source's calls that the fork may come to again."""
        changed = (
            *map(keys.inside, mending.visits_with_other_inputs()),
            *(f"{part}/" for part in self._redone),
        )
        return [
            call
            for call in self.stand.past.calls.values()
            if self._is_cut(call.visit)
            or self._starts_again(call.visit)
            or call.visit.startswith(changed)
            or call.id in self._redone
        ]

    def _starts_again(self, visit: str) -> bool:
        return self.stand.is_open(visit) and not self.stand.ledger(keys.parent_scope(visit)).is_matched(visit)

    def _inherit_work(self, session: Session, editions: Editions, stored: MemoTable) -> None:
        stand, past = self.stand, self.stand.past
        for scope in filter(None, self._steps):
            if not (stand.graph_of(scope) and Ledger(stored, keys.parent_scope(scope)).has_place_for(scope)):
                message = "A resume has moved or replaced this step. Fork at the node that contains it."
                raise bad_input(message, field="before")
            if keys.is_called(scope):
                raise bad_input(
                    "A fork can't start inside an agent's tool. Fork at the agent.", field="before"
                )
        self._inherit_ledgers(stored)
        waiting = list(self._steps)
        for scope in waiting:
            ledger = stand.ledger(scope)
            for visit in (*past.visits[scope].values(), *past.kept[scope].values()):
                if not stand.is_in_open_step(visit.key) or self._is_cut(visit.key):
                    continue
                step = keys.split_visit(visit.key)[0]
                inner = [each for each in past.inner_scopes[visit.key] if not keys.is_called(each)]
                if visit.result and visit.key not in self._around:
                    stand.memos.remember(step, visit.node, vars(visit.result))
                elif inner or ledger.is_matched(visit.key):
                    stand.memos.remember(step, visit.node + keys.STARTED, True)
                    ledger.set_link(visit.key, replace(ledger.link(visit.key) or Link(None), work=None))
                    self._pin(ledger, visit.key, inner)
                    self._inherit_list(stored, visit.key)
                    for each in (
                        each for each in inner if each not in stand.frames and ledger.has_place_for(each)
                    ):
                        stand.frames[each], stand.bases[each] = frame_of(
                            session, self._source, editions, each
                        )
                        waiting.append(each)

    def _inherit_ledgers(self, stored: MemoTable) -> None:
        for visit in Ledger(stored, keys.TOP).links():
            if self._is_inherited(visit):  # It may have taken the place of a visit in an earlier step.
                self._roots += map(keys.inside, Ledger(stored, keys.TOP).lineage(visit))
        for step in stored.steps:
            scope = step.removeprefix(PREFIX)
            if step.startswith(PREFIX) and (scope == keys.TOP or self._is_inherited(scope)):
                self._redone.update(
                    Ledger(stored, scope).copy_for_fork(self.stand.ledger(scope), self._is_cut)
                )
            elif self._is_inherited(step) and not self._is_live(stored, keys.parent_scope(step)):
                self.stand.memos.steps[step] = dict(stored.memos(step))

    @staticmethod
    def _is_live(stored: MemoTable, scope: str) -> bool:
        while scope and Ledger(stored, keys.parent_scope(scope)).has_place_for(scope):
            scope = keys.parent_scope(scope)
        return not scope

    def _inherit_list(self, stored: MemoTable, visit: str) -> None:
        step, node = keys.split_visit(visit)
        for key, value in stored.memos(step).items():
            if key.startswith(f"{node}#") and key.endswith(f"#{keys.ITEMS}"):
                self.stand.memos.remember(step, key, value)

    def _pin(self, ledger: Ledger, visit: str, inner: list[str]) -> None:
        """The key of an inner run comes from its inputs, which may hold the run's id."""
        if not ledger.is_matched(visit):
            in_order = sorted(inner, key=self._steps.__contains__)
            ledger.set_places(visit, {keys.index_of(scope): Place(scope) for scope in in_order})

    def copy_to(self, session: Session, transaction: Transaction, fork: RunRow) -> None:
        """Gives the fork the inherited events, checkpoints and calls, so that it outlives its source."""
        if not self._has_work:
            return
        stand = self.stand
        stand.bases[keys.TOP] = save_frame(
            transaction, fork, keys.TOP, stand.frames[keys.TOP], stand.bases[keys.TOP]
        )
        first_seq, copied = fork.last_seq, list(self._events(session))
        events.append(transaction, fork, [draft for _, draft in copied])
        seqs = [seq for seq, _ in copied]
        ids: dict[str, str] = {}
        rows = []
        inner = select(CheckpointRow).filter_by(run=self._source).where(CheckpointRow.scope != keys.TOP)
        for row in session.exec(inner.order_by(col(CheckpointRow.number))).all():
            if not self._is_inherited(row.scope) or (row.scope in self._steps and row.seq >= self._start.seq):
                continue
            place = {"run": fork.id, "scope": row.scope, "number": row.number, "id": new_id()}
            body = {"base": ids.get(row.base or ""), "body": row.body, "budget": row.budget}
            if row.base and row.base not in ids:
                whole = checkpoints.load(session, row.id)
                assert whole
                body = checkpoints.encode(fork.id, row.scope, whole.data, None)[1]
            ids[row.id] = str(place["id"])
            rows.append({**body, **place, "seq": first_seq + bisect_right(seqs, row.seq)})
        transaction.connection().execute(insert(CheckpointRow), rows)
        for scope in filter(None, stand.frames):
            head = checkpoints.latest(transaction, fork.id, scope)
            assert head
            stand.bases[scope] = head
        for call in session.exec(
            select(CallRow).filter_by(run=self._source).order_by(col(CallRow.number))
        ).all():
            if self._is_inherited(call.visit) and not self._starts_again(call.visit):
                transaction.add(
                    CallRow(run=fork.id, visit=call.visit, generation=call.generation, body=call.body)
                )

    def _events(self, session: Session) -> Iterator[tuple[int, dict[str, Json]]]:
        """With its seq in the source: each open visit's start, and each finished one as kept."""
        query = select(EventRow).where(EventRow.run == self._source, col(EventRow.type).in_(_EVENTS))
        started, whole = set(), WholeWrites(session)
        for event in session.exec(query.order_by(col(EventRow.seq))):
            type, data, visit = event.type, event.data, event.data.get("visit")
            if visit is None:
                yield event.seq, events.draft(type, None, data)
            elif not self._is_inherited(visit) or self._starts_again(visit):
                continue
            elif type == NodeDetail.type:
                if data["kind"] in ("graph", "items", "search"):  # Citations are read from the searches.
                    yield event.seq, events.draft(type, event.node, data)
            elif type == NodeMatched.type:
                yield event.seq, events.draft(type, event.node, data)
            elif type == NodeStarted.type:
                earlier, is_open = self.stand.past.visits[data["scope"]][visit], self.stand.is_open(visit)
                # An item that a resume replaced may have left a visit unfinished.
                is_left = not (earlier.result or is_open)
                if (is_open or is_left or self.stand.past.inner_scopes[visit]) and visit not in started:
                    started.add(visit)
                    yield event.seq, events.draft(type, event.node, data)
                    if is_left:
                        place = {"visit": visit, "scope": data["scope"]}
                        yield event.seq, events.draft(NodeCancelled.type, event.node, place)
            elif not self.stand.is_open(visit):
                data = whole.data(type, data)
                facts = {name: data.get(name) for name in _KEPT_FACTS}
                yield event.seq, events.draft(NodeKept.type, event.node, facts)
