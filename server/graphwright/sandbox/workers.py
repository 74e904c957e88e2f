"""Starts, reuses and stops the worker processes. All of this blocks, so call it from a thread."""

import getpass
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from graphwright.interpreter import files, protocol
from graphwright.interpreter.protocol import Job

_IDLE_SECONDS = 30
_LOW_PRIORITY = 5
_NEEDED_VARIABLES = ("LD_LIBRARY_PATH", "PYTHONHOME", "SYSTEMROOT")

_compiled_prefix = cache(files.compiled_prefix)


class WorkerError(Exception):
    pass


class _Died(WorkerError):
    def __init__(self) -> None:
        super().__init__("the sandbox's process stopped")


def _cache_candidates() -> list[Path]:
    """The second is for a home folder that is read-only."""
    user = getpass.getuser() if sys.platform == "win32" else os.geteuid()
    candidates = []
    with suppress(RuntimeError):  # The user has no home.
        candidates.append(user_cache_path("graphwright", appauthor=False) / "sandbox")
    with suppress(OSError):
        candidates.append(Path(tempfile.gettempdir(), f"graphwright-sandbox-{user}"))
    return [folder for folder in candidates if folder.is_absolute()]


class _Worker:
    def __init__(self, priority: int) -> None:
        # The server's environment holds secrets, so the worker gets only what Python needs to start.
        environment = {name: os.environ[name] for name in _NEEDED_VARIABLES if name in os.environ}
        # In a group of its own, Ctrl-C at the terminal doesn't reach it. It ends when the server does.
        apart: dict[str, Any] = {"process_group": 0}
        if sys.platform == "win32":
            apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        command = [sys.executable, "-S", "-P", "-m", "graphwright.interpreter.worker"]
        self._process = subprocess.Popen(
            [*command, _compiled_prefix(), *_cache_candidates()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**environment, "PYTHONPATH": os.pathsep.join(sys.path)},
            **apart,
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self.idle_since = 0.0
        self.reuse_key: str | None = None
        if priority and sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self._process.pid, priority)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def send(self, job: Job, given: bytes) -> None:
        self.reuse_key = job["reuse_key"] or self.reuse_key
        with suppress(OSError):  # If it has died, `receive` says so.
            self._input.writelines([json.dumps(job).encode(), b"\n", given, b"\n"])
            self._input.flush()

    def receive(self) -> tuple[bytes, bytes]:
        if not (line := self._output.readline()).endswith(b"\n"):
            raise _Died
        if line.startswith(protocol.UNAVAILABLE):
            raise WorkerError(f"the sandbox can't run: {json.loads(line[1:])}")
        return line[:1], line[1:-1]

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        with suppress(OSError):
            self._input.close()
        self._output.close()
        self._process.wait()


class Call:
    """One job on its way through a worker. Another thread may cancel it, and read what it has printed."""

    def __init__(self) -> None:
        self.printed: list[str] = []
        self._lock, self._is_cancelled = threading.Lock(), False
        self._worker: _Worker | None = None

    def cancel(self) -> None:
        with self._lock:
            self._is_cancelled = True
            if self._worker:
                self._worker.kill()

    def attach(self, worker: _Worker | None) -> bool:
        """Sets the worker that a cancel kills. False means that the call was already cancelled."""
        with self._lock:
            self._worker = None if self._is_cancelled else worker
            return not self._is_cancelled


class Workers:
    """Starts a worker whenever none is idle. All but one are stopped again when they have had no work."""

    def __init__(self, *, low_priority: bool = False) -> None:
        self._priority = _LOW_PRIORITY if low_priority else 0
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._timer: threading.Timer | None = None

    def compile_if_needed(self) -> None:
        if not files.compiled_files(_compiled_prefix(), [files.BUILT, *_cache_candidates()]):
            with suppress(WorkerError):  # The first job reports it.
                self._start().close()

    @property
    def has_idle(self) -> bool:
        return bool(self._idle)

    def start_spare(self) -> None:
        if not self.has_idle:
            with suppress(WorkerError):  # The job reports it.
                self._give_back(self._start())

    def run(self, job: Job, given: bytes, call: Call) -> tuple[bytes, bytes]:
        """The letter and the JSON of the job's last message."""
        try:
            return self._attempt(job, given, call)
        except _Died:
            # A service manager's signal may reach the workers too. Sandboxed code is safe to repeat.
            return self._attempt(job, given, call)

    def _attempt(self, job: Job, given: bytes, call: Call) -> tuple[bytes, bytes]:
        # A cancel doesn't kill a worker that is starting, since that may be compiling for everyone.
        worker = self._take(job["reuse_key"]) or self._start()
        if not call.attach(worker):
            self._give_back(worker)
            raise CancelledError
        letter, call.printed = protocol.TIMED_OUT, []
        try:
            worker.send(job, given)
            while (message := worker.receive())[0] == protocol.PRINTED:
                call.printed.append(json.loads(message[1]))
            letter = message[0]
            return message
        finally:
            is_wanted = call.attach(None)
            if is_wanted and letter != protocol.TIMED_OUT:
                self._give_back(worker)
            else:
                worker.close()
            if not is_wanted:
                raise CancelledError

    def _start(self) -> _Worker:
        try:
            worker = _Worker(self._priority)
        except OSError as error:
            raise WorkerError(f"the sandbox can't start a process: {error}") from None
        try:
            worker.receive()
        except WorkerError:
            worker.close()
            raise
        return worker

    def _take(self, reuse_key: str | None) -> _Worker | None:
        with self._lock:
            while self._idle:
                worker = max(self._idle, key=lambda idle: (idle.reuse_key == reuse_key, idle.idle_since))
                self._idle.remove(worker)
                if worker.is_alive:
                    return worker
                worker.close()
        return None

    def _give_back(self, worker: _Worker) -> None:
        with self._lock:
            worker.idle_since = time.monotonic()
            self._idle.append(worker)
            self._watch_idle()

    def _watch_idle(self) -> None:
        if len(self._idle) > 1 and not self._timer:
            self._timer = threading.Timer(_IDLE_SECONDS, self._stop_idle)
            self._timer.daemon = True
            self._timer.start()

    def _stop_idle(self) -> None:
        with self._lock:
            old = [idle for idle in self._idle[:-1] if idle.idle_since <= time.monotonic() - _IDLE_SECONDS]
            self._idle, self._timer = [idle for idle in self._idle if idle not in old], None
            self._watch_idle()
        for worker in old:
            worker.close()
