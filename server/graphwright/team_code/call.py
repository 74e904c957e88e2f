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
                if ending[0] != "outdated":
                    pool.give_back(child)
                    return ending
                child.kill()

    async def _run_in(self, child: Child) -> list[Json]:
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
            raise NodeError("timeout", message, type="TimeoutError")
        if child.memory(with_descendants=True) > self.memory_mb * 1024**2:
            message = f"The project's code took over {self.memory_mb:,} MB of memory, and was stopped."
            raise NodeError("code-error", message, type="MemoryError")

    async def _talk(self, child: Child) -> list[Json]:
        while (message := await child.receive())[0] in ("tell", "ask"):
            answer = await self.handler(message[1], message[2])
            if message[0] == "ask":
                child.send(wire.encode(["answer", message[3], answer]))
        return message
