"""Traces a mended run as if it had gone straight to its end.

A resume may have moved items, kept steps from a replaced scope, or changed the document. The trace has each
piece of work once, in the place where it counts in the end, and each edit just before the step that saw it.

Independent branches are in the middle of their steps at an edit. Unless work was replaced, it stays a resume.
"""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from sqlmodel import Session

from graphwright.language.plan import GraphPlan
from graphwright.language.saved_test import Resume, Turn
from graphwright.runs.branch_history import Position
from graphwright.runs.editions import Editions
from graphwright.runs.event_types import RunMoved, StateEdited
from graphwright.runs.memory import load_memos
from graphwright.runs.past import frame_of, read_past
from graphwright.runs.tables import CallRow, EventRow, RunRow
from graphwright.runtime import keys
from graphwright.runtime.events import NodeCancelled, NodeFinished, NodeKept, NodeMatched, NodeStarted
from graphwright.runtime.ledger import Ledger, MemoTable
from graphwright.runtime.past import PastVisit
from graphwright.saved_tests.edits import kept_writers
from graphwright.saved_tests.trace import MergeOrder, Trace
from graphwright_nodes.kit import Json


def is_mended(run: RunRow, events: list[EventRow]) -> bool:
    """Whether `resumes`, with one edit at each stop, can't tell how the run went."""
    types = [event.type for event in events]
    edits_in_a_row = (len(list(run)) for type, run in groupby(types) if type == StateEdited.type)
    is_forked_inside = run.forked_from and any(e.type == StateEdited.type and e.data["scope"] for e in events)
    return (
        bool(is_forked_inside)
        or max(edits_in_a_row, default=0) > 1
        or bool({NodeKept.type, NodeMatched.type, RunMoved.type} & set(types))
    )


def _replaces_work(event: EventRow) -> bool:
    if event.type == NodeMatched.type:
        return bool(event.data["replaced"] or event.data["dropped"])
    return event.type == NodeKept.type and bool(event.data["source"])


@dataclass(frozen=True)
class _Edit:
    seq: int
    step: int
    values: dict[str, Json]
    kept: list[str]


def _as_one(edits: list[_Edit]) -> Resume:
    values = {name: value for edit in edits for name, value in edit.values.items()}
    return Resume(values=values, kept=sorted({path for edit in edits for path in edit.kept}))


class Straightening:
    def __init__(
        self,
        session: Session,
        run: str,
        plan: GraphPlan,
        events: list[EventRow],
        calls: Iterable[tuple[str, CallRow]],
        history: list[Position],
    ) -> None:
        self._past, self._editions = read_past(session, run, plan), Editions(session, run, plan)
        self._ledger = Ledger(MemoTable(load_memos(session, run)), keys.TOP)
        self._events: dict[str, list[EventRow]] = defaultdict(list)
        self._calls: dict[str, list[CallRow]] = defaultdict(list)
        self._edits: dict[str, list[_Edit]] = defaultdict(list)
        self._order = MergeOrder()
        # By visit, the seq after which its writes were taken in.
        self._taken_in: dict[str, int] = {}
        for at in history:
            self._taken_in |= dict.fromkeys(self._order.add(at.scope, at.frame, 0), at.seq)
        self.trace = Trace()
        for visit, call in calls:
            self._calls[visit].append(call)
        keeps_resumes = self._order.branched and not any(map(_replaces_work, events))
        # The seq of each edit that is one of the trace's resumes.
        self._resumed_at: list[int] = []
        for event in events:
            scope = event.data.get("scope", "")
            if event.type == StateEdited.type:
                frame, _ = frame_of(session, run, self._editions, scope, event.seq)
                values, kept = self._values(event, event.data["values"]), kept_writers(event, history)
                if keeps_resumes:
                    self._resumed_at.append(event.seq)
                    self.trace.resumes.append(
                        Resume(scope=self._editions.names(event.seq, scope).path, values=values, kept=kept)
                    )
                else:
                    self._edits[scope].append(_Edit(event.seq, frame.step, values, kept))
            elif "visit" in event.data:
                self._events[event.data["visit"]].append(event)
        self._add_scope(keys.TOP, keys.TOP)

    def _values(self, event: EventRow, values: dict[str, Json]) -> dict[str, Json]:
        names = self._editions.names(event.seq, event.data["scope"])
        return dict(map(tuple, names.writes(list(values.items()))))

    def _lineage(self, visit: str) -> list[str]:
        return self._ledger.of(keys.parent_scope(visit)).lineage(visit)

    def _add_scope(self, scope: str, place: str) -> None:
        """`place` is the key that the scope has in the trace."""
        chain = [scope]
        while (origin := self._ledger.of(chain[0]).origin) and origin.continues:
            chain.insert(0, origin.scope)
        past = self._past
        visits = [visit for each in chain for visit in {**past.visits[each], **past.kept[each]}.values()]
        left = {key for visit in visits for key in self._lineage(visit.key)[1:]}
        left |= {key for link in self._ledger.of(scope).handovers().values() for key in link.continues}
        edits = [edit for each in chain for edit in self._edits[each]]
        counted = sorted(
            (visit for visit in visits if visit.key not in left), key=lambda v: keys.step_of(v.key)
        )
        if self._order.branched.isdisjoint(chain):
            self._add_steps(counted, edits, place)
        else:
            self._add_branches(counted, edits, scope, place)

    def _add_steps(self, visits: list[PastVisit], edits: list[_Edit], place: str) -> None:
        for step, together in groupby(visits, lambda visit: keys.step_of(visit.key)):
            edit = _as_one([edit for edit in edits if edit.step <= step])
            edits = [edit for edit in edits if edit.step > step]
            for visit in together:
                key = keys.visit_key(place, step, visit.node)
                self.trace.edits[key] = edit
                self._add_visit(visit, key, place)

    def _add_branches(self, visits: list[PastVisit], edits: list[_Edit], scope: str, place: str) -> None:
        """A step's number says nothing about when it ran, so an edit goes before the next turn."""
        order = self.trace.order
        order.branched.add(place)
        for visit in sorted(
            visits, key=lambda visit: self._order.turns.get(visit.key, Turn()).number or math.inf
        ):
            key, at = (
                keys.visit_key(place, keys.step_of(visit.key), visit.node),
                self._taken_in.get(visit.key, math.inf),
            )
            self.trace.edits[key] = _as_one([edit for edit in edits if edit.seq <= at])
            edits = [edit for edit in edits if edit.seq > at]
            if turn := self._order.turns.get(visit.key):
                order.turns[key] = Turn(number=turn.number, after=bisect_right(self._resumed_at, at))
            self._add_visit(visit, key, place)
        for stopped in self._order.open.get(scope, ()):
            self.trace.add_stopped(place + stopped.removeprefix(scope))

    def _add_visit(self, visit: PastVisit, key: str, place: str) -> None:
        source = self._events[visit.key][-1].data.get("source") or visit.key
        path, at = keys.visit_path(key), {"visit": key, "scope": place}
        self.trace.add_event(NodeStarted.type, path, at)
        ledger = self._ledger.of(keys.parent_scope(source))
        since = link.since if (link := ledger.link(source)) else 0
        for each in reversed(self._lineage(source)):
            for call in self._calls[each]:
                if call.generation >= since:
                    self.trace.add_call(key, call.generation, call.body)
        for index, scope in self._inner_scopes(ledger, source):
            called = scope.rpartition("~")[2] if keys.is_called(scope) else ""
            self._add_scope(scope, keys.inner_scope(key, index, scope, called))
        for event in self._events[source]:
            data = {**event.data, **at}
            if "writes" in data:
                data["writes"] = self._values(event, data["writes"])
            self.trace.add_event(NodeFinished.type if event.type == NodeKept.type else event.type, path, data)
        worked = [event.seq for event in self._events[source] if event.type != NodeCancelled.type]
        # A node with a graph begins before the steps in it. Any other runs again after a stop.
        at_work = worked[0] if self._past.inner_scopes[source] else worked[-1]
        self.trace.set_after(key, bisect_right(self._resumed_at, at_work))

    def _inner_scopes(self, ledger: Ledger, visit: str) -> Iterable[tuple[int | None, str]]:
        started = {scope for each in ledger.lineage(visit) for scope in self._past.inner_scopes[each]}
        if not (places := ledger.places(visit)):
            return [
                (keys.index_of(scope), scope)
                for scope in sorted(started)
                if not (ledger.is_matched(visit) or ledger.of(scope).is_replaced)
            ]
        found = (
            (p, p.scope if p.scope in started else p.origin and p.origin.continues and p.origin.scope)
            for p in places
        )
        return [(keys.index_of(place.scope), scope) for place, scope in found if scope]
