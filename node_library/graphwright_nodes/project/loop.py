"""The child's one event loop. A client that a module keeps between calls stays bound to it."""

import asyncio
import inspect
from functools import cache
from typing import Any


@cache
def _loop() -> asyncio.AbstractEventLoop:
    return asyncio.new_event_loop()


def finish(result: Any) -> Any:
    """Awaits `result` if it is awaitable. Call it on the main thread, outside the loop."""
    if not inspect.isawaitable(result):
        return result
    asyncio.set_event_loop(_loop())
    return _loop().run_until_complete(result)
