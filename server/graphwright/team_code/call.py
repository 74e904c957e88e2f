"""One call of a task in a child, within its limits. It runs on the pool's event loop."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from dataclasses import dataclass, field

from graphwright.team_code.child import Child, Prints
from graphwright.team_code.pool import Pool
from graphwright.team_code.setup import Setup
from graphwright_nodes.kit import Json, NodeError
from graphwright_nodes.project import wire

_LOOK_SECONDS = 0.2


@dataclass
class Call:
    request: bytes
    owner: str | None
    seconds: float | None
    memory_mb: int
    handler: Callable[[str, Json], Awaitable[Json]]
    on_print: Callable[[str], object]
    prints: Prints = field(default_factory=Prints)
    # What the call is waiting for, while that isn't the code that it names.
    delay: str | None = "waiting for a free process"
    _is_child_spent: bool = False

    def delay_note(self) -> str:
        return f"The time ran out while it was {self.delay}." if self.delay else ""

    async def run(self, pool: Pool, read_setup: Callable[[], Setup]) -> list[Json]:
        """The child's last message: its result or its error."""
        async with nullcontext() if self.owner is None else pool.place(self.owner):
            while True:
                child = await pool.take(read_setup())
                try:
                    ending = await self._run_in(child)
                except BaseException:
                    child.kill()
                    await child.wait_for_prints()
                    raise
                if ending[0] == "outdated" or self._is_child_spent:
                    child.kill()
                else:
                    pool.give_back(child)
                if ending[0] != "outdated":
                    return ending

    async def _run_in(self, child: Child) -> list[Json]:
        self.delay, self._is_child_spent = "starting the project's Python", False
        child.begin_call(self.request, self.prints)
        talking, started = asyncio.create_task(self._talk(child)), time.monotonic()
        try:
            while not (await asyncio.wait([talking], timeout=_LOOK_SECONDS))[0]:
                if text := self.prints.take():
                    self.on_print(text)
                self._check_limits(child, time.monotonic() - started)
            return talking.result()
        finally:
            talking.cancel()

    def _check_limits(self, child: Child, elapsed: float) -> None:
        if self.seconds and elapsed > self.seconds:
            message = f"The project's code ran for over {self.seconds:g} seconds, and was stopped."
            raise NodeError("timeout", f"{message} {self.delay_note()}".strip(), type="TimeoutError")
        if child.memory(with_descendants=True) > self.memory_mb * 1024**2:
            message = f"The project's code took over {self.memory_mb:,} MB of memory, and was stopped."
            raise NodeError("code-error", message, type="MemoryError")

    async def _talk(self, child: Child) -> list[Json]:
        await child.wait_until_ready()
        self.delay = None
        while True:
            match await child.receive():
                case ["tell", wire.IMPORTING, module]:
                    self.delay = module and f"importing `{module}`"
                case ["tell", wire.SPENT, _]:
                    self._is_child_spent = True
                case ["tell", kind, data]:
                    await self.handler(kind, data)
                case ["ask", kind, data, number]:
                    child.send(wire.encode(["answer", number, await self.handler(kind, data)]))
                case ending:
                    return ending
