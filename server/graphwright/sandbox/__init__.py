"""Runs expressions, templates, code and reducers in Monty's worker processes."""

import asyncio
import copy
import json
import os
import sys
import threading
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

from pydantic_core import from_json, to_json
from pydantic_monty import (
    AsyncMonty,
    Monty,
    MontyCrashedError,
    MontyError,
    MontyRuntimeError,
    OSPolicy,
    ResourceLimits,
)

from graphwright.python_source import BadSource, Slot, expression_names, split_template
from graphwright.sandbox.moment import Moment, policy_at
from graphwright.sandbox.programs import Program, Want, code_program, expression_program
from graphwright_nodes.core.values import MAX_VALUE_BYTES, as_text, is_large
from graphwright_nodes.kit import Json, NodeError

T = TypeVar("T")

EXPRESSION_SECONDS = 1.0
REDUCER_SECONDS = 0.1
CODE_SECONDS = 30.0
MAX_MEMORY = 128 * 1024 * 1024
MAX_PRINTED = 20_000
# Large values take room and time before users' Python does anything, so the limits grow with them.
_MEMORY_FOR_EACH_BYTE = 32
_SECONDS_FOR_EACH_BYTE = 2e-7
_MAX_COUNTED_BYTES = 2 * MAX_VALUE_BYTES
_THREADS = 4
_HUGE_BYTES = 1024 * 1024

# Short limits use CPU time where possible, so that a busy machine doesn't fail valid code.
_CPU_TIME_OPTIONS: dict[str, Any] = (
    {"execution_clock": "cpu", "request_timeout": 20} if sys.platform == "linux" else {}
)
_POOL_OPTIONS: dict[str, dict[str, Any]] = {
    "expression": {"max_processes": 4, **_CPU_TIME_OPTIONS},
    "code": {"max_processes": 16},
    "reducer": {"max_processes": _THREADS, **_CPU_TIME_OPTIONS},
}
# How many of each pool's workers one portion may hold.
_PORTION = {"expression": 2, "code": 4, "thread": 2}
# Reducers can't use time or random numbers. We supply no host, so these calls raise.
_NO_TIME_OR_RANDOM: OSPolicy = {"datetime": "call_host", "random_start": "call_host", "sleep": "call_host"}


class _Parcel(NamedTuple):
    inputs: dict[str, Json]
    limits: ResourceLimits
    is_huge: bool


def _parcel(inputs: dict[str, Json], seconds: float) -> _Parcel:
    texts = {name: to_json(value).decode() for name, value in inputs.items() if is_large(value)}
    size = min(sum(map(len, texts.values())), _MAX_COUNTED_BYTES)
    limits: ResourceLimits = {
        "max_feed_duration_secs": seconds + size * _SECONDS_FOR_EACH_BYTE,
        "max_total_sleep_secs": seconds,
        "max_memory": MAX_MEMORY + size * _MEMORY_FOR_EACH_BYTE,
    }
    return _Parcel(inputs | texts, limits, size > _HUGE_BYTES)


def _pool_options(kind: str, is_huge: bool) -> dict[str, Any]:
    """A worker never gives memory back, so huge values get workers that are used only once."""
    return {**_POOL_OPTIONS[kind], **({"max_checkouts_per_worker": 1} if is_huge else {})}


def _lower_priority(worker: int | None) -> None:
    """Stops an endless loop in users' code from slowing the server."""
    if worker and sys.platform != "win32":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, worker, 5)


def _ignore(stream: str, text: str) -> None:
    pass


class Sandbox:
    """Code has its own process pool, so slow code can't block expressions. Pools start lazily."""

    def __init__(self) -> None:
        self._pools: dict[tuple[str, bool], AsyncMonty] = {}
        self._starting = asyncio.Lock()
        self._reducers: dict[bool, Monty] = {}
        self._starting_reducers = threading.Lock()
        self._threads = ThreadPoolExecutor(_THREADS, "values")
        self._portions: list[dict[str, asyncio.Semaphore]] = []

    def portion(self) -> "Sandbox":
        """A sandbox that shares the pools, but may use only part of each.

        A workflow has one, and each of its runs has a portion of that, so that the runs take turns.
        """
        portion = copy.copy(self)
        portion._portions = [{pool: asyncio.Semaphore(n) for pool, n in _PORTION.items()}, *self._portions]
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
        with _failing_as("expression-error", f"`{source.strip():.100}`"):
            given = tuple(name for name in expression_names(source) if name in names)
            program = expression_program(source, given, want)
            inputs = {"_given": [names[name] for name in given]}
            policy = policy_at(moment, source)
            return _receive(await self._run("expression", program, inputs, EXPRESSION_SECONDS, policy), want)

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
        return "".join(pieces)

    async def call(
        self,
        source: str,
        inputs: dict[str, Json],
        seconds: float,
        printed: Callable[[str], None],
        moment: Moment = None,
    ) -> Json:
        program, policy, output = code_program(source), policy_at(moment, source), [""]

        def collect(stream: str, text: str) -> None:
            output[0] += text[: MAX_PRINTED - len(output[0])]

        try:
            with _failing_as("code-error", "The code", program):
                return _receive(await self._run("code", program, inputs, seconds, policy, collect), "value")
        finally:
            if output[0]:
                printed(output[0])

    def reduce(self, source: str, old: Json, new: Json) -> Json:
        """Blocks. On the event loop, use it through `in_thread`."""
        given, limits, is_huge = _parcel({"_given": [old, new]}, REDUCER_SECONDS)
        with self._starting_reducers:
            if is_huge not in self._reducers:
                self._reducers[is_huge] = Monty(**_pool_options("reducer", is_huge)).__enter__()
        program = expression_program(source, ("old", "new"), "value")
        checkout = self._reducers[is_huge].checkout(limits=limits, os_policy=_NO_TIME_OR_RANDOM)
        with _failing_as("bad-write", f"`{source.strip():.100}`"), checkout as session:
            return _receive(session.feed_run(program.text, inputs=given, print_callback=_ignore), "value")

    async def _pool(self, kind: str, is_huge: bool) -> AsyncMonty:
        if (key := (kind, is_huge)) not in self._pools:
            async with self._starting:
                if key not in self._pools:
                    self._pools[key] = await AsyncMonty(**_pool_options(kind, is_huge)).__aenter__()
        return self._pools[key]

    async def _run(
        self,
        pool: str,
        program: Program,
        inputs: dict[str, Json],
        seconds: float,
        policy: OSPolicy,
        printed: Callable[[str, str], None] = _ignore,
    ) -> Any:
        async def feed() -> Any:
            async with self._turn(pool):
                given, limits, is_huge = _parcel(inputs, seconds)
                workers = await self._pool(pool, is_huge)
                async with workers.checkout(limits=limits, os_policy=policy) as session:
                    if pool == "code":
                        _lower_priority(session.worker_pid)
                    return await session.feed_run(program.text, inputs=given, print_callback=printed)

        try:
            return await feed()
        except MontyCrashedError as crash:
            if crash.timed_out:
                raise
            # Ctrl-C reaches the workers too, and that must fail no run. Sandboxed code is safe to repeat.
            await asyncio.sleep(0.5)
            return await feed()


def _receive(sent: tuple[str | None, list[str]], want: Want) -> Json:
    text, non_json = sent
    if text is None:
        raise NodeError("too-large", "A single value may be at most 10 MB.")
    if non_json and want == "value":
        message = f"Values are JSON, and a {non_json[0]} is not. Turn it into a list or text first."
        raise NodeError("bad-write", message, type="TypeError")
    return from_json(text) if is_large(text) else json.loads(text)  # It is quicker, and shares short texts.


@contextmanager
def _failing_as(code: str, subject: str, program: Program | None = None) -> Iterator[None]:
    try:
        yield
    except MontyError as error:
        cause = error.exception()
        frames = error.traceback() if isinstance(error, MontyRuntimeError) else []
        lines = [program.lines[frame.line] for frame in frames if program and frame.line in program.lines]
        kind = "TimeoutError" if getattr(error, "timed_out", False) else type(cause).__name__
        message = f"{subject} failed{f' at line {lines[-1]}' if lines else ''}: {kind}: {cause!s:.1000}"
        raise NodeError(code, message, type=kind) from None
    except (BadSource, RecursionError, ValueError) as error:
        raise NodeError(code, f"{subject} failed: {error}", type=type(error).__name__) from None
