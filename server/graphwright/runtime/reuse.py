"""Lets a resumed run find its finished work by what was read or asked, wherever that work took place.

When the inputs of a subgraph or an item have changed, a new scope starts at the top of its graph. The visits
of the scopes that it replaces are its pool. A visit that reads the same values as one in the pool keeps that
one's result. One that must run again still keeps the reply to each call that it has already made.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from graphwright.language.plan import NodePlan
from graphwright.language.state import read_all
from graphwright.runtime import keys
from graphwright.runtime.branch_frames import seen_by
from graphwright.runtime.frame import Frame, Result, checked_write
from graphwright.runtime.host import Call
from graphwright.runtime.ledger import Ledger, Link, Memos, Origin
from graphwright.runtime.past import Past, PastCall, PastVisit, sameness
from graphwright_nodes.kit import Json, NodeError, Write

if TYPE_CHECKING:
    from graphwright.runtime.scope import Scope
    from graphwright.runtime.visit import Visit


def work_in_progress(memos: Memos, visit: str) -> dict[str, Json]:
    """An unfinished visit's memos, without the node's id in their keys."""
    step, node = keys.split_visit(visit)
    saved = memos.memos(step).items()
    own = {key.removeprefix(node): value for key, value in saved if key.startswith(f"{node}#")}
    return {key: value for key, value in own.items() if key not in (keys.STARTED, keys.TIME)}


def _what_is_read(node: NodePlan, frame: Frame) -> str:
    return sameness(read_all({name: node.fields[name] for name in node.all_reads}, frame.values))


class Reuse:
    def __init__(self, scope: "Scope") -> None:
        self._scope, self._host = scope, scope.host
        self.ledger = Ledger(scope.host, scope.key)
        self._leftovers = scope.parent.leftovers if scope.parent else None
        self._pool: dict[str, list[PastVisit]] | None = None
        self._by_reads: dict[str, dict[str, list[PastVisit]]] = {}
        self._indexing = asyncio.Lock()

    async def continued_frame(self, origin: Origin) -> Frame:
        """Takes over from a scope that had the same inputs: its frame, and the work of its open step."""
        past = await self._host.past()
        frame, earlier = await past.frame(origin.scope), self.ledger.of(origin.scope)
        self.ledger.begin(origin)
        for step, node in frame.open_visits:
            visit = keys.visit_key(origin.scope, step, node)
            if result := self._host.memos(keys.step_key(origin.scope, step)).get(node):
                self._host.remember(keys.step_key(self._scope.key, step), node, result)
            elif visit in past.visits[origin.scope]:
                link = (earlier.link(visit) or Link(None)).after(visit)
                memos = work_in_progress(self._host, visit)
                if frame.branches:  # A node may have several open visits, each with its own work.
                    self._go_on(keys.visit_key(self._scope.key, step, node), link, memos)
                else:
                    self.ledger.hand_over(node, link, memos)
        return frame

    async def take_up(self, visit: "Visit") -> tuple[Result, str] | None:
        """Links a visit to its earlier work. If that is finished, gives its result and its visit's key."""
        if self.ledger.is_empty and not self._leftovers:
            return None
        link = self.ledger.link(visit.key)
        if link is None and (handover := self.ledger.take_handover(visit.node.id, visit.fingerprint)):
            link = self._go_on(visit.key, *handover)
        elif link is None and (self.ledger.origin or self._leftovers):
            past = await self._host.past()
            for earlier in await self._reading_the_same(past, visit):
                if self.ledger.taker(earlier.key):
                    continue
                if earlier.result is None:
                    self.ledger.take(earlier.key, [visit.key])
                    before = self._ledger_of(earlier.key).link(earlier.key) or Link(None)
                    memos = work_in_progress(self._host, earlier.key)
                    link = self._go_on(visit.key, before.after(earlier.key), memos)
                    break
                if kept := self._keep(past, visit, earlier):
                    return kept, earlier.key
            self.ledger.set_link(visit.key, link := link or Link(None))
        if link and link.work != visit.fingerprint:
            since = link.since if link.work is None else self._host.generation
            self.ledger.set_link(visit.key, replace(link, work=visit.fingerprint, since=since))
            if link.work is not None and visit.node.nesting:
                self.ledger.outdate_places(visit.key)
        return None

    def _go_on(self, visit: str, link: Link, memos: Mapping[str, Json]) -> Link:
        step, node = keys.split_visit(visit)
        for key, value in memos.items():
            self._host.remember(step, node + key, value)
        self.ledger.set_link(visit, link)
        return link

    def _keep(self, past: Past, visit: "Visit", earlier: PastVisit) -> Result | None:
        assert earlier.result
        lineage, fields = self.lineage_of(earlier.key), self._scope.plan.fields
        calls = [call.id for call in past.calls_of(lineage)]
        parts = [*calls, *(scope for key in lineage for scope in past.inner_scopes[key])]
        if not all(map(self._is_left_to_us, calls)) or (visit.node.has_approval and self._is_another_item()):
            return None
        if any(map(self.ledger.taker, parts)) or set(earlier.result.ports) - {*visit.node.ports, "error"}:
            return None
        try:
            writes = [checked_write(fields, Write(*w)) for w in earlier.result.writes if w[0] in fields]
        except NodeError:
            return None
        for part in earlier.key, *parts:
            self.ledger.take(part, [visit.key])
        for call in calls:
            self._tell_other_items(call, visit)
        # It costs nothing, so it doesn't count towards `max_steps`.
        return Result(visit.node.id, [list(write) for write in writes], earlier.result.ports, waited=True)

    def _is_another_item(self) -> bool:
        """A person agreed to an item as it was, whichever of its values they were shown."""
        scope = self._scope
        while scope.parent:
            origin = scope.reuse.ledger.origin
            if keys.index_of(scope.key) is not None and origin and not origin.continues:
                return True
            scope = scope.parent.scope
        return False

    def _is_left_to_us(self, call: str) -> bool:
        return not self._leftovers or self._leftovers.is_free(call, self._scope.key)

    def _tell_other_items(self, call: str, visit: "Visit") -> None:
        if self._leftovers:
            self._leftovers.take(call, visit.key)

    async def _reading_the_same(self, past: Past, visit: "Visit") -> list[PastVisit]:
        node = visit.node
        async with self._indexing:
            if node.id not in self._by_reads:
                by_reads = defaultdict(list)
                for earlier in self.pool(past).get(node.id, ()):
                    frame = await past.frame(keys.parent_scope(earlier.key), earlier.finished_at)
                    if frame.branches:
                        seen = partial(seen_by, self._scope.plan, frame, keys.step_of(earlier.key), node.id)
                        frame = await self._scope.compute_state(seen, [frame.parts, frame.values])
                    by_reads[_what_is_read(node, frame)].append(earlier)
                self._by_reads[node.id] = by_reads
        same = self._by_reads[node.id].get(_what_is_read(node, visit.frame), [])
        return sorted(same, key=lambda earlier: earlier.result is None)

    def _ledger_of(self, visit: str) -> Ledger:
        return self.ledger.of(keys.parent_scope(visit))

    def lineage_of(self, visit: str) -> list[str]:
        return self._ledger_of(visit).lineage(visit)

    def pool(self, past: Past) -> dict[str, list[PastVisit]]:
        """By node. A scope that continues another has that one's pool: its visits count as its own."""
        if self._pool is None:
            visits: list[PastVisit] = []
            origin, is_own = self.ledger.origin, True
            while origin:
                if not (is_own := is_own and origin.continues):
                    visits += past.visits[origin.scope].values()
                origin = self.ledger.of(origin.scope).origin
            continued = {key for visit in visits for key in self.lineage_of(visit.key)[1:]}
            self._pool = defaultdict(list)
            for visit in visits:
                if visit.key not in continued:
                    self._pool[visit.node].append(visit)
        return self._pool

    def free_visits(self, past: Past, node: str) -> Iterator[str]:
        """The node's visits in the pool that nobody has taken whole, with those that they continued."""
        for visit in self.pool(past).get(node, ()):
            if not self.ledger.taker(visit.key):
                yield from self.lineage_of(visit.key)

    async def same_call(self, visit: "Visit", call: Call) -> PastCall | None:
        """Takes the earlier call that asked for exactly this, if there is one. A done call comes first."""
        if (link := visit.link) is None:
            return None
        past, lineage = await self._host.past(), self.ledger.lineage(visit.key)
        # A node may also have been deleted and drawn again.
        nodes = [visit.node.id, *(self.pool(past).keys() - self._scope.plan.nodes.keys())]
        others = (key for node in nodes for key in self.free_visits(past, node))

        def is_free(earlier: PastCall) -> bool:
            if earlier.visit in lineage and earlier.generation >= link.since:
                return earlier.key == call.key  # The visit goes on, and its other calls stay as they are.
            taker = self.ledger.taker(earlier.id)
            return not taker or (taker[0] in lineage and (taker[1:2] != [link.since] or taker[2] == call.key))

        made = past.calls_of([*lineage, *others])
        # A node that reads nothing asks the same for every item, so its call says nothing about whose it is.
        if self._leftovers and visit.node.depends_on:
            made += self._leftovers.asking(past, visit.node.id, call)
        same = [
            each
            for each in made
            if each.asks_the_same(call) and is_free(each) and self._is_left_to_us(each.id)
        ]
        if found := min(same, key=lambda earlier: not earlier.is_done, default=None):
            self.ledger.take(found.id, [visit.key, link.since, call.key])
            self._tell_other_items(found.id, visit)
        return found

    async def called_origin(self, visit: "Visit", scope: str) -> Origin | None:
        """For a saved workflow that the visit calls in `scope`: an earlier call with the same input."""
        if (link := visit.link) is None:
            return None
        past, index = await self._host.past(), keys.item_of(scope)
        taker = [visit.key, link.since, index]
        for holder in [*link.continues, *self.free_visits(past, visit.node.id)]:
            for earlier in past.inner_scopes[holder]:
                # Unless the visit has started over, each of its calls has the number that it had.
                fits = keys.item_of(earlier) == index or link.since or holder not in link.continues
                is_free = (
                    self.ledger.taker(earlier) in (None, taker) and not self.ledger.of(earlier).is_replaced
                )
                if fits and is_free and earlier.split("~")[-2:] == scope.split("~")[-2:]:
                    self.ledger.take(earlier, taker)
                    self._host.close_pauses(f"{earlier}/")
                    return Origin(earlier, continues=True)
        return None
