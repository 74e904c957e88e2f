"""The child's main loop: it takes one call at a time from the server."""

import asyncio
import faulthandler
import importlib
import itertools
import json
import os
import pkgutil
import signal
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from graphwright_nodes.project import loading, names, wire
from graphwright_nodes.project.failures import describe_failure
from graphwright_nodes.project.leftovers import Leftovers
from graphwright_nodes.project.loop import finish, shared_loop
from graphwright_nodes.project.tasks import TASKS


class _Pipes:
    """Takes stdin and stdout for our messages. The project's code reads nothing, and prints to stderr."""

    def __init__(self) -> None:
        self._incoming, self._outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self._prints = os.dup(2)
        self._nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(self._nothing, 0)
        os.dup2(2, 1)
        self.calls: SimpleQueue[list[Any]] = SimpleQueue()
        self.answers: dict[int, Future[Any]] = {}
        self.send(wire.GREETING)
        threading.Thread(target=self._read, name="graphwright", daemon=True).start()

    def _read(self) -> None:
        try:
            while header := self._incoming.read(wire.LENGTH.size):
                self._deliver(*json.loads(self._incoming.read(*wire.LENGTH.unpack(header))))
        finally:
            os._exit(1)

    def _deliver(self, kind: str, *rest: Any) -> None:
        if kind == "call":
            self.calls.put(list(rest))
        else:
            self.answers.pop(rest[0]).set_result(rest[1])

    def send(self, data: bytes) -> None:
        self._outgoing.write(data)
        self._outgoing.flush()

    def end_prints(self) -> None:
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):  # The project may have closed or replaced it.
                stream.flush()
        os.write(self._prints, wire.END_OF_PRINTS)

    def leave(self) -> None:
        """In a forked process. If it kept the pipes, the server wouldn't notice the death of this one."""
        for pipe in (self._incoming, self._outgoing):
            os.dup2(self._nothing, pipe.fileno(), inheritable=False)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


class _CallLink:
    """The link of one call. A thread that outlives the call can't speak in the next."""

    _numbers = itertools.count()

    def __init__(self, pipes: _Pipes, scratch: Path) -> None:
        self.scratch = scratch
        self._pipes, self._lock, self._is_open = pipes, threading.Lock(), True

    def _send(self, data: bytes) -> bool:
        with self._lock:
            if self._is_open:
                self._pipes.send(data)
            return self._is_open

    def tell(self, kind: str, data: Any) -> None:
        self._send(wire.encode(["tell", kind, data]))

    def ask(self, kind: str, data: Any) -> Any:
        number = next(self._numbers)
        message = wire.encode(["ask", kind, data, number])
        answer = self._pipes.answers[number] = Future()
        if not self._send(message):
            raise RuntimeError("The call has ended.")
        return answer.result()

    def end(self, message: bytes) -> None:
        with self._lock:
            self._is_open = False
            self._pipes.end_prints()
            self._pipes.send(message)


def serve(scratch: Path, folder: str, paths: list[str]) -> None:
    pipes = _Pipes()
    faulthandler.enable()
    # systemd sends SIGTERM to every process of a service. The server's drain decides when this one ends.
    signal.signal(signal.SIGTERM, lambda *_: None)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=pipes.leave)
    # Before the project is on the path, where its `numbers.py` would hide the module that we need.
    pkgutil.resolve_name(TASKS["call"])
    names.open_project(folder, paths)
    loading.watch_imports(names.is_in_project)
    own_id, leftovers = os.getpid(), Leftovers()
    while True:
        link = _CallLink(pipes, scratch)
        ending, has_failed = _perform(link, folder, *pipes.calls.get())
        if os.getpid() != own_id:
            os._exit(0)
        if not leftovers.settle(has_failed=has_failed):
            link.tell(wire.SPENT, None)
        link.end(ending)


def _perform(link: _CallLink, folder: str, task: str, arguments: dict[str, Any]) -> tuple[bytes, bool]:
    """The call's last message, and whether it has failed."""
    try:
        if loading.is_outdated():
            return wire.encode(["outdated"]), False
        os.chdir(folder)
        asyncio.set_event_loop(shared_loop())
        importlib.invalidate_caches()
        names.ON_IMPORT.set(partial(link.tell, wire.IMPORTING))
        return wire.encode(["result", finish(pkgutil.resolve_name(TASKS[task])(link, **arguments))]), False
    except BaseException as error:
        return wire.encode(["error", describe_failure(error)]), True
