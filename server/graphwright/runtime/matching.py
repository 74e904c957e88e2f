"""Matches the inner runs of a resumed subgraph or map with its earlier ones, by their inputs.

A run with the same inputs as an earlier one continues from there. Each other run replaces the earlier one
that is most like it, and `reuse.py` finds the steps that it needn't repeat.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Awaitable, Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from graphwright.hashing import digest
from graphwright.language.plan import GraphPlan
from graphwright.runtime import keys
from graphwright.runtime.events import NodeMatched
from graphwright.runtime.ledger import Origin, Place
from graphwright.runtime.past import Past, sameness
from graphwright.runtime.reuse import work_in_progress
from graphwright_nodes.kit import Json, NodeError

if TYPE_CHECKING:
    from graphwright.runtime.visit import Visit

# A part that more earlier runs share says little about which of them a run is, and is slow to count.
_MOST_SHARERS = 50


@dataclass(eq=False)
class InnerRun:
    index: int | None
    # The scope that it has if nothing came before it.
    scope: str
    opening: Callable[[], Awaitable[dict[str, Json]]]
    # The `sameness` of a map's item.
    item: str | None
    # Its first values, or None if they can't be made.
    values: dict[str, Json] | None = None


@dataclass(eq=False)
class _Earlier:
    scope: str
    is_own: bool
    values: Mapping[str, Json]
    is_finished: bool
    item: str | None
    # An earlier resume took its item out of the list.
    is_dropped: bool
    document: str | None

    @property
    def index(self) -> int:
        return keys.item_of(self.scope)


def _parts(value: Json, path: tuple[Json, ...] = ()) -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _parts(item, (*path, name))
    elif isinstance(value, list):
        for item in value:
            yield from _parts(item, path)
    else:
        yield digest([path, value], 16)


class Matching:
    """`given` are the inner fields that the inputs fill. The `telling` ones say which item a run is for."""

    def __init__(
        self,
        visit: "Visit",
        plan: GraphPlan,
        document: str | None,
        given: Sequence[str],
        telling: Sequence[str],
    ) -> None:
        self._visit, self._plan, self._document, self._reuse = visit, plan, document, visit.scope.reuse
        self._given, self._telling = given, telling
        # The items of the last list, and by scope the one that each was for.
        self._listed: set[str] = set()
        self._items: dict[str, str] = {}
        self._pairs: dict[InnerRun, tuple[_Earlier, bool]] = {}
        self._runs: list[InnerRun] = []
        self._left: list[_Earlier] = []

    async def settle(self, runs: list[InnerRun]) -> None:
        """Puts each run's place in the ledger."""
        past = await self._visit.host.past()
        reuse, visit = self._reuse, self._visit
        holders = [*visit.lineage, *reuse.free_visits(past, visit.node.id)]
        for holder in holders:
            self._recall_items(past, holder)
        self._runs, self._left = (
            runs,
            [await self._earlier(past, s) for s in self._free_scopes(past, holders)],
        )
        everyone = list(self._left)
        if self._plan.shares_state:
            # Its inputs are the whole state, and a resume has already edited its own frame.
            self._pair_equal(lambda run: True, lambda earlier: earlier.is_own)
        elif self._left:
            # The hash stands for what the inputs are made from, so it also matches inputs that use a clock.
            self._pair_equal(lambda run: keys.inputs_hash(run.scope), lambda e: keys.inputs_hash(e.scope))
            # Another document's nodes may have the same ids and do other work, so only its calls are kept.
            self._left = [earlier for earlier in self._left if earlier.document == self._document]
            await self._pair_by_values()
        paired = {earlier for earlier, _ in self._pairs.values()}
        leftovers = [earlier.scope for earlier in everyone if earlier not in paired]
        reuse.ledger.set_leftovers(visit.key, visit.host.generation, leftovers)
        self._pair_changed()
        self._store(past, runs, everyone)

    def _free_scopes(self, past: Past, holders: list[str]) -> list[str]:
        ledger, lineage = self._reuse.ledger, self._visit.lineage
        return [
            scope
            for holder in holders
            for scope in past.inner_scopes[holder]
            if not ledger.of(scope).is_replaced and (ledger.taker(scope) or lineage)[0] in lineage
        ]

    def _recall_items(self, past: Past, holder: str) -> None:
        """A visit that finished without a resume has left no list, but then each of its items has a scope."""
        visit = self._visit
        places = [p for p in self._reuse.ledger.of(keys.parent_scope(holder)).places(holder) if p.item]
        for place in places:
            assert place.item
            for scope in place.scope, (place.origin or place).scope:
                self._items.setdefault(scope, place.item)  # The newest holder comes first.
        self._listed = self._listed or {place.item for place in places if place.item}
        saved = work_in_progress(visit.host, holder)
        if holder == visit.key:
            saved.pop(visit.memo_key(keys.ITEMS).removeprefix(visit.node.id), None)
        lists = [value[0] for key, value in saved.items() if key.endswith(f"#{keys.ITEMS}")]
        if len(lists) == 1 and not places:
            items = dict(enumerate(map(sameness, lists[0])))
            self._listed = self._listed or set(items.values())
            for each in self._reuse.lineage_of(holder):
                scopes = (scope for scope in past.inner_scopes[each] if keys.item_of(scope) in items)
                self._items = {scope: items[keys.item_of(scope)] for scope in scopes} | self._items

    async def _earlier(self, past: Past, scope: str) -> _Earlier:
        first, ledger = scope, self._reuse.ledger
        while (origin := ledger.of(first).origin) and origin.continues:
            first = origin.scope
        opening, last = await past.frame(first, first=True), await past.frame(scope)
        item, is_own = self._items.get(scope), keys.visit_holding(scope) == self._visit.key
        is_dropped = not (item or ledger.of(keys.parent_scope(scope)).has_place_for(scope))
        return _Earlier(scope, is_own, opening.values, not last.pending, item, is_dropped, last.document)

    async def _pair_by_values(self) -> None:
        for run in self._runs:
            try:
                run.values = await run.opening()
            except NodeError:  # The run fails with this when its turn comes.
                continue
        # A field that was added since, and that no input fills, makes no difference.
        known = {*self._given, *(name for earlier in self._left for name in earlier.values)}
        names = sorted(known & self._plan.fields.keys())

        def mark(values: Mapping[str, Json] | None) -> str | None:
            return None if values is None else sameness([values.get(name) for name in names])

        self._pair_equal(lambda run: mark(run.values), lambda earlier: mark(earlier.values))

    def _pair_equal(
        self,
        of_run: Callable[[InnerRun], Hashable],
        of_earlier: Callable[[_Earlier], Hashable],
        *,
        is_same: bool = True,
    ) -> None:
        """Of several equal runs, one that is in the same place goes first, and then a finished one."""
        for in_place in True, False:
            waiting: dict[Hashable, deque[_Earlier]] = defaultdict(deque)
            for earlier in sorted(self._left, key=lambda each: (not each.is_own, not each.is_finished)):
                waiting[of_earlier(earlier), in_place and earlier.index].append(earlier)
            # When equal rows were removed, it is a finished one that stays.
            wanted = Counter(map(of_run, self._runs))
            wanted.subtract(of_earlier(earlier) for earlier in self._left if earlier.is_finished)
            for run in self._runs:
                mark = of_run(run)
                if not (equal := waiting[mark, in_place and (run.index or 0)]):
                    continue
                if in_place and not equal[0].is_finished and not self._plan.shares_state:
                    if wanted[mark] <= 0:
                        continue
                    wanted[mark] -= 1
                self._pairs[run] = equal.popleft(), is_same
            self._drop_paired()

    def _pair_changed(self) -> None:
        """Finds the earlier run for the same item, or for the one that this item was before it was edited."""
        self._left = [earlier for earlier in self._left if not earlier.is_dropped]
        if any(run.index is None for run in self._runs):
            self._pairs |= {run: (e, False) for run, e in zip(self._runs, self._left, strict=False)}
            return
        self._pair_equal(lambda run: run.item, lambda earlier: earlier.item, is_same=False)
        # An item that was in the list before, and never started, is no edit of another.
        self._runs = [run for run in self._runs if run.item not in self._listed]
        self._pair_alike()
        if not (self._pairs or self._listed) and len(self._runs) == len(self._left):
            # Each input is made in another way, and nothing shows that the list has changed.
            self._pair_equal(lambda run: run.index, lambda earlier: earlier.index, is_same=False)
        # With nothing in common, an item can still be the mended form of one that didn't finish.
        self._left = [earlier for earlier in self._left if not earlier.is_finished]
        self._pair_equal(lambda run: run.index, lambda earlier: earlier.index, is_same=False)
        self._pairs |= {run: (earlier, False) for run, earlier in zip(self._runs, self._left, strict=False)}

    def _pair_alike(self) -> None:
        """Pairs the runs that share the rarest parts first. A finished run must share at least half."""

        def parts(values: Mapping[str, Json] | None) -> set[str]:
            return set(
                _parts({name: value for name, value in (values or {}).items() if name in self._telling})
            )

        theirs, sharers = {earlier: parts(earlier.values) for earlier in self._left}, defaultdict(list)
        for earlier, having in theirs.items():
            for part in having:
                sharers[part].append(earlier)
        scored = []
        for run in self._runs:
            ours, likeness = parts(run.values), defaultdict[_Earlier, float](float)
            for sharing in (sharers.get(part, ()) for part in sorted(ours)):
                for earlier in sharing if len(sharing) <= _MOST_SHARERS else ():
                    likeness[earlier] += 1 / len(sharing)
            scored += [
                ((-round(score, 6), e.is_finished, abs((run.index or 0) - e.index), e.index), run, e)
                for e, score in likeness.items()
                if not e.is_finished or len(ours & theirs[e]) * 2 >= min(len(ours), len(theirs[e]))
            ]
        paired = set()
        for _, run, earlier in sorted(scored, key=lambda entry: entry[0]):
            if run not in self._pairs and earlier not in paired:
                self._pairs[run] = earlier, False
                paired.add(earlier)
        self._drop_paired()

    def _drop_paired(self) -> None:
        paired = {earlier for earlier, _ in self._pairs.values()}
        self._runs = [run for run in self._runs if run not in self._pairs]
        self._left = [earlier for earlier in self._left if earlier not in paired]

    def _store(self, past: Past, runs: list[InnerRun], everyone: list[_Earlier]) -> None:
        visit, ledger = self._visit, self._reuse.ledger
        used, places = set(past.inner_scopes[visit.key]), {}
        for run in runs:
            earlier, is_same = self._pairs.get(run, (None, False))
            if earlier and is_same and earlier.is_own and earlier.index == (run.index or 0):
                places[run.index] = Place(earlier.scope, None, run.item)
                continue
            scope = keys.salted(run.scope, visit.host.generation) if run.scope in used else run.scope
            places[run.index] = Place(scope, Origin(earlier.scope, is_same) if earlier else None, run.item)
        taken = {earlier for earlier, _ in self._pairs.values()}
        for earlier in everyone:
            if not earlier.is_own:
                ledger.take(earlier.scope, earlier in taken and [visit.key])
        ledger.set_places(visit.key, places)
        in_use = {place.scope for place in places.values()}
        for scope in used - in_use:
            visit.host.close_pauses(f"{scope}/")
        if everyone:
            dropped = [earlier.scope for earlier in everyone if not (earlier in taken or earlier.is_dropped)]
            kept = [run.index or 0 for run, (e, is_same) in self._pairs.items() if is_same and e.is_finished]
            visit.emit(NodeMatched(kept=sorted(kept), replaced=sorted(used - in_use), dropped=dropped))
