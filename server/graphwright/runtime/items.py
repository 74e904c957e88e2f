"""Runs the items of a map.

While items wait, a memo says which. So a pass that follows an answer visits only the item that got it.
"""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from graphwright.language.topology import bits
from graphwright.runtime import keys
from graphwright.runtime.calls import part_of_visit
from graphwright.runtime.share import Slot
from graphwright.runtime.side_by_side import SideBySide
from graphwright_nodes.kit import Json, Suspended
from graphwright_nodes.kit.context import ItemWork, Tally

if TYPE_CHECKING:
    from graphwright.runtime.visit import Visit


class Items:
    def __init__(self, visit: "Visit", items: Sequence[Json], work: ItemWork, tally: Tally) -> None:
        self._visit, self._items, self._work, self._tally = visit, items, work, tally
        self._host, self._share = visit.host, visit.scope.share
        # A bit for each item that has no result yet.
        self._unfinished = (1 << len(items)) - 1
        self._totals: dict[str, Json] = {}

    async def run(self, concurrency: int) -> list[Json]:
        visit, host, memo = self._visit, self._host, self._visit.memo_key(keys.WAITING)
        woken, waiting = host.woken_items(visit.key), host.recall(visit.step_key, memo)
        due: Sequence[int] = range(len(self._items))
        if woken is not None and waiting:
            self._unfinished, self._totals = int(waiting["items"], 16), dict(waiting["totals"])
            due = list(bits(self._unfinished & sum(1 << index for index in woken)))
            visit.scope.note_unlisted_pauses()
        else:
            await host.load_items(visit.step_key)
        await self._run_each(due, concurrency)
        if self._unfinished:
            host.remember(visit.step_key, memo, {"items": f"{self._unfinished:x}", "totals": self._totals})
            raise Suspended
        await host.load_items(visit.step_key)
        return [self._saved(index)[0] for index in range(len(self._items))]

    def _saved(self, index: int) -> Json:
        return self._host.recall(self._visit.step_key, self._visit.memo_key(str(index)))

    async def _run_each(self, due: Sequence[int], concurrency: int) -> None:
        own_limit, slots = asyncio.Semaphore(concurrency), self._visit.item_slots

        async def admit(index: int) -> Callable[[], None] | None:
            await self._share.take_turn()
            if saved := self._saved(index):
                self._finish(index, saved[0])
                return None
            await own_limit.acquire()
            slot = slots[index] = await self._share.slots.take(self._visit.scope.slot)
            return partial(release, slot)

        def release(slot: Slot) -> None:
            self._share.slots.give_back(slot)
            own_limit.release()

        def wake(pause: str) -> None:
            if (index := pause.partition("~")[0]).isdigit():
                items.wake([int(index)])

        items = SideBySide(self._run_item, admit)
        # The others wait from an earlier pass, and are looked at only if a pause of theirs ends.
        items.waiting = set(bits(self._unfinished)).difference(due)
        items.add(due)
        with self._host.wakes.listen(keys.inside(self._visit.key), wake):
            await items.run()

    async def _run_item(self, index: int) -> None:
        try:
            with part_of_visit(str(index)):
                result = await self._work(index, self._items[index])
        finally:
            del self._visit.item_slots[index]
        self._finish(index, result)
        self._host.remember(self._visit.step_key, self._visit.memo_key(str(index)), [result])

    def _finish(self, index: int, result: Json) -> None:
        self._tally(self._totals, result)
        self._unfinished &= ~(1 << index)
