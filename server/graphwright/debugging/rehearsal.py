"""Plays a resume in memory, up to each real call, to find the calls that it may repeat."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import suppress

import networkx as nx

from graphwright.debugging.mending import Mending
from graphwright.debugging.stand import scope_of
from graphwright.language.plan import GraphPlan, NodePlan
from graphwright.runs.tables import RunRow
from graphwright.runtime import keys
from graphwright.runtime.asking import EDITS
from graphwright.runtime.assignees import PEOPLE
from graphwright.runtime.events import NodeMatched
from graphwright.runtime.frame import Frame, Result
from graphwright.runtime.host import Call, Pause, Resolution
from graphwright.runtime.ledger import PREFIX, Ledger, MemoTable, Origin
from graphwright.runtime.past import Past, PastCall, sameness
from graphwright.runtime.program import Program
from graphwright.runtime.scope import Opening, Scope
from graphwright.runtime.unstored_host import UnstoredHost
from graphwright_nodes.kit import CodeVersions, ConnectionLookup, Json, NodeError, OutboundHttp, Suspended
from graphwright_nodes.kit.services import Services

_SECONDS = 20
_LOCAL_CALLS = ("clock", "connection", "first try", EDITS, PEOPLE)


def _after(plan: GraphPlan, frame: Frame) -> set[str]:
    """The nodes that may follow those that are due."""
    edges = plan.topology.graph
    onward = {after for node in set(frame.pending) & set(edges) for after in edges.successors(node)}
    return onward | {later for node in onward for later in nx.descendants(edges, node)}


class Rehearsal(UnstoredHost):
    def __init__(
        self,
        run: RunRow,
        mending: Mending,
        past: Past,
        ended: Mapping[str, Resolution | None],
        services: Services,
    ) -> None:
        # A request is built with the real client and connection, but `replayed` stops it from being sent.
        needed: Services = {each: services[each] for each in (CodeVersions, ConnectionLookup, OutboundHttp)}
        super().__init__(run.id, run.thread, run.workflow, run.starter, needed)
        self.generation, self._past, self._ended = run.generation + 1, past, ended
        self._mending, self._memos = mending, MemoTable(mending.after.memos.steps)
        self._frames = {scope: vars(frame) for scope, frame in mending.after.frames.items()}
        self._first_step = mending.after.frames[keys.TOP].step
        self.first_visits = set(mending.after.open_visits(keys.TOP))
        self.stopped: list[Scope] = []
        self.replaced: set[str] = set()
        self._dropped: set[str] = set()
        self._kept: set[str] = set()
        # By visit, the real call that it stopped at.
        self._asked: dict[str, Call] = {}
        self._passed: set[str] = set()

        async def frame(scope: str, before: int | None = None, *, first: bool = False) -> Frame:
            head = before is None and not first and mending.after.frames.get(scope)
            return head or await read_frame(scope, before, first=first)

        read_frame, past.frame = past.frame, frame

    async def play(self, program: Program) -> list[PastCall]:
        async def opening() -> dict[str, Json]:
            raise AssertionError("A stopped run has a frame.")

        try:
            with suppress(Suspended, NodeError):
                await asyncio.wait_for(_RehearsedScope(program, self, program.plan).run(opening), _SECONDS)
        except TimeoutError:
            return [
                call for call in self._past.calls.values() if keys.top_step(call.visit) >= self._first_step
            ]
        at_stake = {call.id for scope in self.stopped for call in self._at_stake(scope)}
        at_stake |= {call.id for call in self._asked_elsewhere()}
        return [call for call in self._past.calls.values() if call.id in at_stake]

    def _at_stake(self, scope: Scope) -> Iterator[PastCall]:
        """The earlier calls that the scope hasn't kept, and that the rest of its way may lead to."""
        if scope.key not in self._frames:  # Its inputs couldn't be made.
            return
        past, ledger, frame = self._past, scope.reuse.ledger, Frame(**self._frames[scope.key])
        open_visits = [keys.visit_key(scope.key, *visit) for visit in frame.open_visits]
        matched = {keys.split_visit(visit)[1] for visit in open_visits if ledger.is_matched(visit)}

        def is_kept(call: PastCall) -> bool:
            return call.id in self._kept or (call.is_done and bool(ledger.taker(call.id)))

        ahead = (set(frame.pending) - matched) | _after(scope.plan, frame)
        for node in scope.reuse.pool(past):
            if node in ahead or node not in scope.plan.nodes:
                for visit in scope.reuse.free_visits(past, node):
                    yield from (call for call in past.calls_within(visit, ledger.taker) if not is_kept(call))
        for link in ledger.handovers().values():
            yield from (call for visit in link.continues for call in past.calls_within(visit))
        for visit, link in ledger.links().items():
            step_key, node = keys.split_visit(visit)
            is_open = visit in open_visits if frame.branches else keys.step_of(visit) == frame.step
            if is_open and not self.memos(step_key).get(node):
                lineage = ledger.lineage(visit)
                # The calls of a workflow that an agent called count as the agent's.
                called = [each for key in lineage for each in past.inner_scopes[key] if keys.is_called(each)]
                inner = [key for each in called if link.since for key in past.visits[each]]
                for call in [*past.calls_of(lineage), *(c for key in inner for c in past.calls_within(key))]:
                    if not call.is_done or (call.generation < link.since and not is_kept(call)):
                        yield call
                    elif (asked := self._asked.get(visit)) and asked.key == call.key:
                        yield call  # The node is the same, but something behind the call has changed.

    def _asked_elsewhere(self) -> Iterator[PastCall]:
        """The calls of dropped items that other items make, or may come to, as when a row changes lists."""
        past, asked = self._past, {sameness(call.request) for call in self._asked.values()}
        to_come = {
            keys.without_indexes(scope.path_of(node))
            for scope in self.stopped
            if scope.key in self._frames and scope.key not in self._mending.after.frames
            for node in _after(scope.plan, Frame(**self._frames[scope.key]))
        }
        for dropped in self._dropped:
            scope: str | None = dropped
            while scope:
                for call in (call for visit in past.visits[scope] for call in past.calls_within(visit)):
                    path = keys.without_indexes(keys.visit_path(call.visit)).split("/")
                    is_to_come = any("/".join(path[:depth]) in to_come for depth in range(1, len(path) + 1))
                    if call.id not in self._kept and (is_to_come or sameness(call.request) in asked):
                        yield call
                scope = origin.scope if (origin := Ledger(self, scope).origin) else None

    def replayed(self, call: Call) -> None:
        if call.kind not in _LOCAL_CALLS:
            self._asked[call.visit] = call
            raise Suspended

    def pause(self, pause: Pause) -> Resolution | None:
        """A new approval is taken to agree, once, so that we see what follows it."""
        known = self._mending.before.graphs.node(keys.parent_scope(pause.key), pause.node)
        is_new = known is None and pause.node not in self._passed
        if pause.kind == "approval" and is_new:
            self._passed.add(pause.node)
            choice = pause.request["choices"][0]
            return Resolution({"choice": choice, "values": {}, "comment": "", "by": "", "at": ""})
        return self.end_of(pause.key)

    def end_of(self, pause: str) -> Resolution | None:
        return self._ended.get(pause)

    async def past(self) -> Past:
        return self._past

    def emit(self, type: str, node: str, data: dict[str, Json]) -> None:
        if type == NodeMatched.type:
            self.replaced.update(data["replaced"])
            self._dropped.update(data["dropped"])

    def record_call(self, call: Call, result: dict[str, Json] | None) -> None:
        if call.same_as and result:
            self._kept.add(call.same_as)

    async def load_frame(self, scope: str) -> dict[str, Json] | None:
        return self._frames.get(scope)

    async def save_frame(self, scope: str, frame: dict[str, Json], like: str | None) -> None:
        self._frames[scope] = frame

    def memos(self, step: str) -> Mapping[str, Json]:
        return self._memos.memos(step)

    def recall(self, step: str, key: str) -> Json:
        return self.memos(step).get(key)

    def remember(self, step: str, key: str, value: Json) -> None:
        self._memos.remember(step, key, value)

    def forget(self, step: str) -> None: ...

    def lost_edits(self) -> list[str]:
        """The scopes in which a person set values, and that start again without them."""
        continued = {
            origin.scope
            for step in self._memos.steps
            if (origin := Ledger(self, step.removeprefix(PREFIX)).origin) and origin.continues
        }
        ledger, edited = (
            self._mending.before.ledger,
            self._past.edited | set(map(scope_of, self._mending.edits)),
        )
        lost = edited & self.replaced - continued
        return sorted(scope for scope in lost if ledger(keys.parent_scope(scope)).has_place_for(scope))


class _RehearsedScope(Scope):
    host: Rehearsal

    async def run(self, opening: Opening, origin: Origin | None = None) -> Frame:
        try:
            return await super().run(opening, origin)
        except (Suspended, NodeError):
            self.host.stopped.append(self)
            raise

    async def visit(self, node: NodePlan, frame: Frame) -> Result:
        is_later = keys.visit_key(self.key, frame.step, node.id) not in self.host.first_visits
        if self.parent is None and is_later and not self.reuse.ledger.handovers():
            raise Suspended  # All that follows is new work.
        # Another package's node may reach outside without telling us.
        if node.kind and node.kind.calls_out and not node.kind.__module__.startswith("graphwright_nodes."):
            visit = self.visit_type(self, node, frame)
            if result := visit.finished() or ((kept := await self.reuse.take_up(visit)) and kept[0]):
                return result
            raise Suspended
        try:
            return await super().visit(node, frame)
        except NodeError:
            raise Suspended from None  # The branches beside it go on, as they may in the real run.
