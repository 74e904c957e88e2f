"""One run's share of the process: of the event loop, the sandbox, the threads, and items at once."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from graphwright.language.state import Reduce
from graphwright.sandbox import Sandbox
from graphwright_nodes.core.results import MAX_CONCURRENCY
from graphwright_nodes.core.values import Json, is_large

T = TypeVar("T")

_STARTS_IN_ONE_TURN = 8


@dataclass(eq=False)
class Slot:
    """The right to run one item. An item that holds a map lends its slot, so nested maps can't deadlock."""

    lender: "Slot | None" = None
    is_lent: bool = False


class ItemSlots:
    """The slots of a run. The run itself holds one of them, to lend."""

    def __init__(self) -> None:
        self._free = MAX_CONCURRENCY - 1
        self._waiting: dict[asyncio.Future[Slot], Slot] = {}

    async def take(self, outer: Slot) -> Slot:
        """`outer` is the slot of the item or the run around the map."""
        if slot := self._free_slot(outer):
            return slot
        given: asyncio.Future[Slot] = asyncio.get_running_loop().create_future()
        self._waiting[given] = outer
        try:
            return await given
        except asyncio.CancelledError:
            if not given.cancelled():
                self.give_back(given.result())
            raise
        finally:
            del self._waiting[given]

    def give_back(self, slot: Slot) -> None:
        if slot.lender:
            slot.lender.is_lent = False
        else:
            self._free += 1
        for given, outer in self._waiting.items():
            if not given.done() and (free := self._free_slot(outer)):
                return given.set_result(free)
        return None

    def _free_slot(self, outer: Slot) -> Slot | None:
        if not outer.is_lent:
            outer.is_lent = True
            return Slot(outer)
        if self._free:
            self._free -= 1
            return Slot()
        return None


class Share:
    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox, self.slots = sandbox.portion(), ItemSlots()
        self._starts = asyncio.Semaphore(_STARTS_IN_ONE_TURN)

    async def take_turn(self) -> None:
        """Call it before starting an item or a visit. Other runs get their turn after every few."""
        await self._starts.acquire()
        asyncio.get_running_loop().call_soon(self._starts.release)

    async def compute(self, work: Callable[[Reduce], T], data: Json, *, is_slow: bool = False) -> T:
        """The result of `work`, from another thread if it is slow or goes through large `data`."""
        return await self.sandbox.in_thread(work) if is_slow or is_large(data) else work(self.sandbox.reduce)
