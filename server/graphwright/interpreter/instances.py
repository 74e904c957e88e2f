"""Runs each job in an instance of the component. A new instance knows nothing of earlier jobs."""

import json
import time

from wasmtime import Engine, Store, WasiConfig, WasmtimeError
from wasmtime.component import Component, Linker

from graphwright.interpreter import protocol
from graphwright.interpreter.host import Host
from graphwright.interpreter.protocol import Job

# CPython and its modules take this much, which doesn't count towards a job's limit.
_SNAPSHOT_BYTES = 32 * 1024 * 1024
# An instance never gives memory back. So we keep one only while its jobs were too short to take much.
_MAX_KEPT_SECONDS = 0.25
_MAX_KEPT_JOB_SECONDS = 0.02
_REPLIES = (protocol.VALUE, protocol.TOO_LARGE, protocol.NOT_JSON, protocol.ERROR)


class _Instance:
    def __init__(self, linker: Linker, component: Component) -> None:
        self.store, self.seconds = Store(linker.engine), 0.0
        self.store.set_wasi(WasiConfig())
        run = linker.instantiate(self.store, component).get_func(self.store, "run")
        assert run
        self.run = run


class Instances:
    def __init__(self, engine: Engine, component: Component, host: Host) -> None:
        self._component, self._host, self._linker = component, host, host.linker(engine, component)
        self._unused: _Instance | None = None
        self._kept: dict[str | None, _Instance] = {}
        self._spent: list[_Instance] = []

    def prepare(self) -> None:
        """Call it before each job. It does the work that the job need not wait for."""
        while self._spent:
            self._spent.pop().store.close()
        self._unused = self._unused or _Instance(self._linker, self._component)

    def run(self, job: Job, given: str) -> bytes:
        key, began = job["reuse_key"], time.process_time()
        if not (instance := self._kept.pop(key, None)):
            instance, self._unused = self._unused, None
        assert instance
        reply = self._reply(instance, job, given)
        took = time.process_time() - began
        instance.seconds += took
        is_light = took < _MAX_KEPT_JOB_SECONDS and instance.seconds < _MAX_KEPT_SECONDS
        if key and is_light and reply.startswith(protocol.VALUE):
            self._spent += self._kept.values()
            self._kept = {key: instance}
        else:
            self._spent.append(instance)
        return reply

    def _reply(self, instance: _Instance, job: Job, given: str) -> bytes:
        self._host.begin(job)
        instance.store.set_limits(memory_size=_SNAPSHOT_BYTES + job["memory"])
        try:
            text: str = instance.run(instance.store, json.dumps(job["task"]), given)
        except WasmtimeError as trap:
            if "call stack exhausted" in str(trap):
                return failure(protocol.ERROR, RecursionError("maximum recursion depth exceeded"))
            return failure(protocol.ERROR, RuntimeError("Python exited, crashed or ran out of memory"))
        except Exception as refusal:
            return failure(protocol.ERROR, refusal)
        if len(text) > job["task"]["max_length"] + 1:
            return protocol.TOO_LARGE
        # Users' code can make the guest say anything, but not send a second message or one of the worker's.
        reply = text.encode().replace(b"\n", b" ")
        return (
            reply
            if reply.startswith(_REPLIES)
            else failure(protocol.ERROR, RuntimeError("it gave no result"))
        )


def failure(letter: bytes, error: Exception) -> bytes:
    return letter + json.dumps({"type": type(error).__name__, "message": str(error)}).encode()
