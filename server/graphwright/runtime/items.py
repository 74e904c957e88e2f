"""Runs the items of a map.

While items wait, a memo says which. So a pass that follows an answer visits only the item that got it.
"""

import asyncio
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from graphwright.language.topology import bits
from graphwright.runtime import keys
from graphwright.runtime.calls import part_of_visit
from graphwright.runtime.share import Slot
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
        due: Iterable[int] = range(len(self._items))
        if woken is not None and waiting:
            self._unfinished, self._totals = int(waiting["items"], 16), dict(waiting["totals"])
            due = bits(self._unfinished & sum(1 << index for index in woken))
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

    async def _run_each(self, due: Iterable[int], concurrency: int) -> None:
        own_limit, slots = asyncio.Semaphore(concurrency), self._visit.item_slots

        def release(index: int, _: object) -> None:
            self._share.slots.give_back(slots.pop(index))
            own_limit.release()

        try:
            async with asyncio.TaskGroup() as group:
                for index in due:
                    await self._share.take_turn()
                    if saved := self._saved(index):
                        self._finish(index, saved[0])
                        continue
                    await own_limit.acquire()
                    slot: Slot = await self._share.slots.take(self._visit.scope.slot)
                    slots[index] = slot
                    group.create_task(self._run_item(index)).add_done_callback(partial(release, index))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    async def _run_item(self, index: int) -> None:
        try:
            with part_of_visit(str(index)):
                result = await self._work(index, self._items[index])
        except Suspended:
            return
        self._finish(index, result)
        self._host.remember(self._visit.step_key, self._visit.memo_key(str(index)), [result])

    def _finish(self, index: int, result: Json) -> None:
        self._tally(self._totals, result)
        self._unfinished &= ~(1 << index)
