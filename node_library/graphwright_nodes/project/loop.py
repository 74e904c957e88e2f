"""The child's one event loop. A client that a module keeps between calls stays bound to it."""

import asyncio
import inspect
from contextlib import suppress
from functools import cache
from typing import Any


@cache
def shared_loop() -> asyncio.AbstractEventLoop:
    return asyncio.new_event_loop()


def finish(result: Any) -> Any:
    """Awaits `result` if it is awaitable. Call it on the main thread, outside the loop."""
    if not inspect.isawaitable(result):
        return result
    asyncio.set_event_loop(shared_loop())
    task = asyncio.ensure_future(result, loop=shared_loop())
    while not task.done():
        # In an inner task it stops the loop at once. The tasks around that one must still end.
        with suppress(SystemExit):
            shared_loop().run_until_complete(task)
    return task.result()
