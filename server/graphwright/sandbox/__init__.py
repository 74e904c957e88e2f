"""Runs expressions, templates, code and reducers in CPython, in WebAssembly, in worker processes."""

import asyncio
import copy
import threading
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TypeVar
from uuid import uuid4

from graphwright.python_source import BadSource, Slot, expression_names, split_template
from graphwright.sandbox.harmless import is_harmless_code, is_harmless_expression
from graphwright.sandbox.jobs import Kind, Request, Want, failed
from graphwright.sandbox.moment import Chance, Moment, chance_at
from graphwright.sandbox.simple import NotSimple, evaluate_simple
from graphwright.sandbox.workers import Call, Workers
from graphwright_nodes.core.values import MAX_VALUE_BYTES, as_text
from graphwright_nodes.kit import Json, NodeError

T = TypeVar("T")

EXPRESSION_SECONDS = 1.0
REDUCER_SECONDS = 0.1
CODE_SECONDS = 30.0
_THREADS = 4
_AT_ONCE = {"expression": 4, "code": 16}
# How many of those one portion may hold.
_PORTION = {"expression": 2, "code": 4, "thread": 2}
_PARTS_IN_ONE_TURN = 20


class Sandbox:
    """Code has its own workers, at a low priority, so slow code can't block expressions or the server."""

    def __init__(self) -> None:
        self._workers, self._code_workers = Workers(), Workers(low_priority=True)
        self._callers = {kind: ThreadPoolExecutor(count, kind) for kind, count in _AT_ONCE.items()}
        self._starter = ThreadPoolExecutor(1, "sandbox-start")
        self._reducing = threading.Semaphore(_THREADS)
        self._threads = ThreadPoolExecutor(_THREADS, "values")
        self._portions: list[dict[str, asyncio.Semaphore]] = []
        # Only the runs of one workflow have the same key, and so may share an instance.
        self._reuse_key: str | None = None
        self._key_of_portions: str | None = None

    def prepare(self) -> None:
        """If the installation has no compiled form for this machine, starts making one in the background."""
        threading.Thread(target=self._code_workers.compile_if_needed, daemon=True).start()

    async def warm_up(self) -> None:
        """Waits for a worker for code to start, so that its start doesn't use up a node's timeout."""
        if not self._code_workers.has_idle:
            await asyncio.wrap_future(self._starter.submit(self._code_workers.start_spare))

    def portion(self) -> "Sandbox":
        """A sandbox that shares the workers, but may use only some of them.

        A workflow has one, and each of its runs has a portion of that, so that the runs take turns.
        """
        portion = copy.copy(self)
        portion._portions = [{pool: asyncio.Semaphore(n) for pool, n in _PORTION.items()}, *self._portions]
        portion._reuse_key = self._key_of_portions
        portion._key_of_portions = self._key_of_portions or uuid4().hex
        return portion

    @asynccontextmanager
    async def _turn(self, pool: str) -> AsyncIterator[None]:
        async with AsyncExitStack() as held:
            for portion in self._portions:
                await held.enter_async_context(portion[pool])
            yield

    async def in_thread(self, work: Callable[[Callable[[str, Json, Json], Json]], T]) -> T:
        """Calls `work(reduce)` off the event loop. After a cancel, its next reducer stops it."""
        is_over = threading.Event()

        def reduce(source: str, old: Json, new: Json) -> Json:
            if is_over.is_set():
                raise CancelledError
            return self.reduce(source, old, new)

        try:
            async with self._turn("thread"):
                return await asyncio.wrap_future(self._threads.submit(work, reduce))
        finally:
            is_over.set()

    async def evaluate(
        self, source: str, names: Mapping[str, Json], want: Want = "value", moment: Moment = None
    ) -> Json:
        with suppress(NotSimple):
            return evaluate_simple(source, names, as_truth=want == "truth")
        given, reuse_key = self._needs("expression", source, names)
        chance = chance_at(moment, source)
        request = Request("expression", source, given, EXPRESSION_SECONDS, chance, want, reuse_key)
        return await self._run(request, self._workers, Call())

    async def render(
        self,
        template: str,
        names: Mapping[str, Json],
        quote: Callable[[str], str] | None,
        moment: Moment = None,
    ) -> str:
        pieces, size = [], 0
        for position, part in enumerate(split_template(template)):
            if isinstance(part, Slot):
                bare = part.source.strip()
                value = (
                    names[bare] if bare in names else await self.evaluate(part.source, names, "text", moment)
                )
                text = as_text(value)
                part = quote(text) if quote and position > 0 else text
            pieces.append(part)
            if (size := size + len(part)) > MAX_VALUE_BYTES:
                raise NodeError("too-large", "A template may give at most 10 MB of text.")
            if position % _PARTS_IN_ONE_TURN == _PARTS_IN_ONE_TURN - 1:
                await asyncio.sleep(0)
        return "".join(pieces)

    async def call(
        self,
        source: str,
        inputs: dict[str, Json],
        seconds: float,
        printed: Callable[[str], None],
        moment: Moment = None,
    ) -> Json:
        """`inputs` holds `_state`, `_params` and `_run`."""
        try:
            reuse_key = self._reuse_key if is_harmless_code(source) else None
        except BadSource as error:
            raise failed("code", source, error) from None
        chance, call = chance_at(moment, source), Call()
        request = Request("code", source, inputs, seconds, chance, reuse_key=reuse_key)
        try:
            return await self._run(request, self._code_workers, call)
        finally:
            if call.printed:
                printed("".join(call.printed))

    def reduce(self, source: str, old: Json, new: Json) -> Json:
        """Blocks. On the event loop, use it through `in_thread`."""
        names = {"old": old, "new": new}
        with suppress(NotSimple):
            return evaluate_simple(source, names, as_truth=False)
        given, reuse_key = self._needs("reducer", source, names)
        request = Request("reducer", source, given, REDUCER_SECONDS, Chance(), reuse_key=reuse_key)
        with self._reducing:
            return request.run(self._workers, Call())

    def _needs(
        self, kind: Kind, source: str, names: Mapping[str, Json]
    ) -> tuple[dict[str, Json], str | None]:
        """The values that an expression reads, and the key under which it may share an instance."""
        try:
            given = {name: names[name] for name in expression_names(source) if name in names}
            return given, self._reuse_key if is_harmless_expression(source, tuple(given)) else None
        except (BadSource, RecursionError) as error:
            raise failed(kind, source, error) from None

    async def _run(self, request: Request, workers: Workers, call: Call) -> Json:
        async with self._turn(request.kind):
            try:
                return await asyncio.wrap_future(
                    self._callers[request.kind].submit(request.run, workers, call)
                )
            finally:
                call.cancel()
