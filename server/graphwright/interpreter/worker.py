"""A worker process. One thread runs the jobs, and the main thread ends the process if a job takes too long.

Its arguments are the prefix of the compiled form's name, and the folders in which that may be cached.
"""

import json
import os
import sys
import threading
import time
from pathlib import Path

from graphwright.interpreter import protocol
from graphwright.interpreter.compiled import MAX_STACK, load_or_compile, new_engine
from graphwright.interpreter.host import Host
from graphwright.interpreter.instances import Instances, failure
from graphwright.interpreter.protocol import Job

_TICK_SECONDS = 0.02
# A longer gap between two ticks means that the process was frozen, which is not the job's fault.
_MAX_GAP_SECONDS = 1.0

_sending = threading.RLock()


def _send(message: bytes) -> None:
    with _sending:
        sys.stdout.buffer.writelines([message, b"\n"])
        sys.stdout.buffer.flush()


class _Stopwatch:
    def __init__(self, job: Job) -> None:
        self._job, self._began, self._tick, self._wall = job, time.process_time(), time.monotonic(), 0.0

    def passed_limit(self) -> float | None:
        before, self._tick = self._tick, time.monotonic()
        self._wall += min(self._tick - before, _MAX_GAP_SECONDS)
        if time.process_time() - self._began > self._job["seconds"]:
            return self._job["seconds"]
        return self._job["wall_seconds"] if self._wall > self._job["wall_seconds"] else None


class _Worker:
    def __init__(self) -> None:
        self._stopwatch: _Stopwatch | None = None
        self._has_begun = threading.Event()

    def serve(self, prefix: str, *caches: str) -> None:
        try:
            engine = new_engine()
            component = load_or_compile(engine, prefix, [*map(Path, caches)])
            host = Host(lambda text: _send(protocol.PRINTED + json.dumps(text).encode()))
            instances = Instances(engine, component, host)
            instances.prepare()
            _send(protocol.READY)
            while self._run_next_job(instances):
                instances.prepare()
        except Exception as error:
            _send(protocol.UNAVAILABLE + json.dumps(str(error)).encode())
        finally:
            os._exit(0)

    def _run_next_job(self, instances: Instances) -> bool:
        head, given = sys.stdin.buffer.readline(), sys.stdin.buffer.readline()
        if not given.endswith(b"\n"):
            return False
        job = json.loads(head)
        self._stopwatch = _Stopwatch(job)
        self._has_begun.set()
        reply = instances.run(job, given.decode())
        with _sending:
            self._stopwatch = None
            _send(reply)
        return True

    def watch(self) -> None:
        """Returns when the process must end."""
        server = os.getppid()
        while os.getppid() == server:
            self._has_begun.clear()
            if not self._stopwatch:
                self._has_begun.wait()
            time.sleep(_TICK_SECONDS)
            with _sending:
                if self._stopwatch and (limit := self._stopwatch.passed_limit()):
                    _send(failure(protocol.TIMED_OUT, TimeoutError(f"it took longer than {limit:.3g} s")))
                    return


if __name__ == "__main__":
    worker = _Worker()
    threading.stack_size(4 * MAX_STACK)
    threading.Thread(target=worker.serve, args=sys.argv[1:]).start()
    try:
        worker.watch()
    finally:
        os._exit(0)
