"""A server under a memory cap, and a small run that is started again and again beside a stress case.

The watching is done by another process, so that a busy test can't delay it.
"""

import multiprocessing
import statistics
import threading
import time
from contextlib import contextmanager, suppress

import httpx2
import psutil

from tests.support.documents import workflow
from tests.support.server import eventually

MB = 2**20
MEMORY_CAP = 1024 * MB
_USUAL_RUNS = 20
_PROCESSES = multiprocessing.get_context("spawn")


def memory_of(process):
    """The bytes that a process and its descendants hold. The pages that they share count once."""
    total = process.memory_info().rss
    for child in process.children(recursive=True):
        with suppress(psutil.Error):
            used = child.memory_info()
            total += used.rss - getattr(used, "shared", 0)
    return total


def _cap_memory(pid, peak):
    with suppress(psutil.NoSuchProcess):
        server = psutil.Process(pid)
        while peak.value <= MEMORY_CAP:
            used = memory_of(server)
            peak.value = max(peak.value, used)
            time.sleep(0.02)
        for process in [server, *server.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _watch(pid, url, token, peak, results):
    threading.Thread(target=_cap_memory, args=(pid, peak), daemon=True).start()
    with httpx2.Client(timeout=120, trust_env=False, headers={"Authorization": f"Bearer {token}"}) as client:
        while True:
            began = time.perf_counter()
            try:
                answer = client.post(url, json={})
                fault = None if answer.json().get("status") == "succeeded" else answer.text[:200]
            except (httpx2.HTTPError, ValueError) as error:
                fault = repr(error)
            results.send((time.perf_counter() - began, fault))
            time.sleep(0.05)


class Stress:
    def __init__(self, server):
        self.server, self.figures = server, {}
        self._latencies, self._faults = [], []
        self._peak = _PROCESSES.Value("q", 0, lock=False)

    def __enter__(self):
        server = self.server
        small = server.create(workflow("START -> a -> b", marks=["a", "b"], name="Small"))
        server.run(small)
        url = f"{server.url}/api/workflows/{small['id']}/runs?wait=100"
        results, sender = _PROCESSES.Pipe(duplex=False)
        arguments = (server.process.pid, url, server.token, self._peak, sender)
        self._watcher = _PROCESSES.Process(target=_watch, args=arguments, daemon=True)
        self._watcher.start()
        sender.close()
        threading.Thread(target=self._collect, args=(results,), daemon=True).start()
        eventually(lambda: len(self._latencies) >= _USUAL_RUNS)
        self.usual = statistics.median(self._latencies)
        self.begin()
        return self

    def __exit__(self, *_):
        with suppress(AssertionError):
            self._wait_for_small_run()
        self._watcher.kill()
        self._watcher.join()

    def begin(self):
        """Call it after a case's set-up. It forgets the peak and the latencies so far."""
        self._wait_for_small_run()
        self._latencies.clear()
        self.memory_before = self.memory
        if self._peak.value <= MEMORY_CAP:
            self._peak.value = self.memory_before

    @property
    def memory(self):
        return memory_of(psutil.Process(self.server.process.pid))

    @property
    def peak_memory(self):
        return self._peak.value

    @property
    def disk(self):
        return sum(file.stat().st_size for file in self.server.data.rglob("*") if file.is_file())

    @property
    def worst_latency(self):
        """In seconds. It includes the small run that is under way."""
        self._wait_for_small_run()
        return max(self._latencies)

    def note(self, name, value):
        """Adds a figure to what the case prints."""
        self.figures[name] = value

    @contextmanager
    def timed(self, name):
        began = time.perf_counter()
        yield
        self.note(name, f"{time.perf_counter() - began:.2f} s")

    def report(self):
        latencies = self._latencies or [float("nan")]
        usual, median, worst = (1000 * s for s in (self.usual, statistics.median(latencies), max(latencies)))
        lines = {
            **self.figures,
            "peak memory": f"{self.peak_memory / MB:.0f} MB, from {self.memory_before / MB:.0f} MB",
            "small run": f"usual {usual:.0f} ms, median {median:.0f} ms, worst {worst:.0f} ms",
        }
        return "".join(f"\n    {name}: {value}" for name, value in lines.items())

    def require_unhurt(self):
        assert self.peak_memory <= MEMORY_CAP, "the server passed its memory cap, and was killed"
        assert self.server.process.poll() is None, self.server.log
        assert not self._faults, f"the small run failed: {self._faults[0]}"

    def _wait_for_small_run(self):
        done = len(self._latencies)
        eventually(lambda: len(self._latencies) > done, 130)

    def _collect(self, results):
        with suppress(EOFError, OSError), results:
            while True:
                seconds, fault = results.recv()
                self._faults += [fault] if fault else []
                self._latencies.append(seconds)
