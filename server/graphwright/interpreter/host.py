"""All that the guest can reach outside its own memory: prints, the clock, random bytes and time zones."""

import hashlib
import time
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

from wasmtime import Engine
from wasmtime.component import Component, Linker

from graphwright.interpreter.protocol import Job

_Functions = dict[str, Any]

# WASI's C library asks for at most this many at once.
_MAX_RANDOM_BYTES = 256


class Host:
    """Serves one job at a time. An exception in one of its functions ends the job."""

    def __init__(self, show: Callable[[str], None]) -> None:
        self._pass_on = show

    def begin(self, job: Job) -> None:
        self._job, self._room, self._slept, self._draws = job, job["task"]["max_printed"], 0.0, 0
        self._readings = 0

    def linker(self, engine: Engine, component: Component) -> Linker:
        """The rest of WASI is wasmtime's, and a store gives it no folders, network or environment."""
        own: _Functions = {
            "show": self._show,
            "sleep": self._sleep,
            "zone-names": lambda: "\n".join(_zone_files()),
            "zone-data": lambda name: file.read_bytes().hex() if (file := _zone_files().get(name)) else "",
        }
        replaced: dict[str, _Functions] = {
            "wasi:clocks/wall-clock": {"now": self._wall_clock, "resolution": lambda: _wasi_time(1000)},
            "wasi:clocks/monotonic-clock": {
                "now": self._monotonic_clock,
                "resolution": lambda: 1,
                "subscribe-instant": _refuse_waiting,
                "subscribe-duration": _refuse_waiting,
            },
            "wasi:random/random": {
                "get-random-bytes": self._random_bytes,
                "get-random-u64": lambda: int.from_bytes(self._random_bytes(8)),
            },
        }
        linker = Linker(engine)
        linker.add_wasip2()
        linker.allow_shadowing = True
        versioned = {name.partition("@")[0]: name for name in component.type.imports(engine)}
        with linker.root() as root:
            for name, function in own.items():
                root.add_func(name, _without_store(function))
            for interface, functions in replaced.items():
                with root.add_instance(versioned[interface]) as instance:
                    for name, function in functions.items():
                        instance.add_func(name, _without_store(function))
        return linker

    def _show(self, text: str) -> None:
        if text := text[: self._room]:
            self._room -= len(text)
            self._pass_on(text)

    def _require(self, what: str) -> None:
        if self._job["task"]["seed"] is None:
            raise RuntimeError(f"a reducer has no {what}")

    def _sleep(self, seconds: float) -> None:
        self._require("clock")
        self._slept += seconds
        if not self._slept <= self._job["seconds"]:
            raise TimeoutError(f"it would sleep for longer than {self._job['seconds']:.3g} s")
        time.sleep(seconds)

    def _wall_clock(self) -> SimpleNamespace:
        self._require("clock")
        return _wasi_time(self._recorded_clock() or time.time_ns())

    def _monotonic_clock(self) -> int:
        self._require("clock")
        return self._recorded_clock() or time.monotonic_ns()

    def _recorded_clock(self) -> int | None:
        if self._job["time"] is None:
            return None
        passed = self._readings * self._job["tick"]
        self._readings += 1
        return round(self._job["time"] * 1e6) * 1000 + passed

    def _random_bytes(self, count: int) -> bytes:
        self._require("random numbers")
        self._draws += 1
        stream = hashlib.shake_256(f"{self._job['entropy']} {self._draws}".encode())
        return stream.digest(min(count, _MAX_RANDOM_BYTES))


def _without_store(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda store, *arguments: function(*arguments)


def _wasi_time(nanoseconds: int) -> SimpleNamespace:
    return SimpleNamespace(seconds=nanoseconds // 10**9, nanoseconds=nanoseconds % 10**9)


def _refuse_waiting(until: int) -> NoReturn:
    raise RuntimeError("the sandbox has no threads or I/O to wait for")


@cache
def _zone_files() -> dict[str, Path]:
    """From the installed `tzdata`, so that new rules need no new build."""
    spec = find_spec("tzdata")
    assert spec and spec.origin
    folder = Path(spec.origin).parent
    return {name: folder / "zoneinfo" / name for name in (folder / "zones").read_text().split()}
