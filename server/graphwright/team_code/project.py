"""The team's project, as the rest of the server uses it."""

import asyncio
import os
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from graphwright.event_loop import EventLoop
from graphwright.team_code.call import Call
from graphwright.team_code.pool import Limits, Pool
from graphwright.team_code.setup import Setup, read_setup
from graphwright.team_code.versions import code_version
from graphwright_nodes.kit import Json, NodeError
from graphwright_nodes.kit.services import OutputHandler, TaskHandler
from graphwright_nodes.project import wire

BLOCKING_SECONDS = 120
NO_PROJECT = "This needs the team's own code. Start Graphwright with `--project` and the folder of that code."


class Project:
    """It starts no thread or process before its first call. With no folder, each call fails."""

    def __init__(
        self,
        folder: Path | None = None,
        limits: Limits | None = None,
        environment: Mapping[str, str] = os.environ,
    ) -> None:
        self.folder = folder and folder.resolve()
        self._limits, self._environment = limits or Limits(), environment
        self._pool = Pool(self._limits)
        self._loop: EventLoop | None = None
        self._lock = threading.Lock()

    def setup(self) -> Setup:
        if self.folder is None:
            raise NodeError("no-project", NO_PROJECT)
        return read_setup(self.folder, self._environment)

    def _pool_loop(self) -> EventLoop:
        """Not the loop of the runs, so that a call from any thread or loop can wait for it."""
        with self._lock:
            self._loop = self._loop or EventLoop("project")
            return self._loop

    def version_now(self, reference: str) -> str:
        return code_version(self.setup(), reference)

    async def version(self, reference: str) -> str:
        """See `CodeVersions`. The call that follows reports a project that can't be read."""
        try:
            return await asyncio.to_thread(self.version_now, reference)
        except NodeError:
            return ""

    def run_blocking(
        self,
        task: str,
        arguments: Mapping[str, Json],
        *,
        seconds: float = BLOCKING_SECONDS,
        owner: str | None = "",
    ) -> Json:
        """For threads and commands. Raises `NodeError`."""
        return self._pool_loop().run(self.run(task, arguments, seconds=seconds, owner=owner))

    async def run(
        self,
        task: str,
        arguments: Mapping[str, Json],
        handler: TaskHandler | None = None,
        *,
        on_output: OutputHandler = lambda kind, text: None,
        seconds: float | None = None,
        owner: str | None = "",
    ) -> Json:
        """See `ProjectCode`. The calls of one `owner` share its part of the pool.

        A call with no owner waits for no other, so its caller must limit how many it makes at once.
        """
        inbox = _Inbox()
        request = wire.encode(["call", task, dict(arguments)])
        call = Call(request, owner, seconds, self._limits.memory_mb, inbox.ask, inbox.put)
        running = self._pool_loop().submit(call.run(self._pool, self.setup))
        running.add_done_callback(lambda _: inbox.put(None))
        try:
            while (item := await inbox.queue.get()) is not None:
                if isinstance(item, str):
                    on_output("print", item)
                else:
                    item.answer.set_result(await handler(item.kind, item.data) if handler else None)
        except asyncio.CancelledError as cancellation:
            if note := call.delay_note():
                cancellation.add_note(note)  # A node's timeout shows it.
            raise
        finally:
            running.cancel()
            if text := call.prints.take(is_last=True):
                on_output("print", text)
        kind, value = running.result()
        if kind == "result":
            return value
        if traceback := value.get("traceback"):
            on_output("traceback", _whole(traceback))
        raise NodeError(value["code"], _whole(value["message"]), type=value["type"])

    def for_owner(self, owner: str) -> "OwnersShare":
        return OwnersShare(self, owner)


def _whole(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


@dataclass(frozen=True)
class _Message:
    kind: str
    data: Json
    answer: Future[Json]


class _Inbox:
    """Carries messages and prints from the pool's loop to the caller's task. None ends them."""

    def __init__(self) -> None:
        self.queue: asyncio.Queue[_Message | str | None] = asyncio.Queue()
        self._call_soon: Callable[..., object] = asyncio.get_running_loop().call_soon_threadsafe

    def put(self, item: _Message | str | None) -> None:
        with suppress(RuntimeError):  # The caller's loop has closed.
            self._call_soon(self.queue.put_nowait, item)

    async def ask(self, kind: str, data: Json) -> Json:
        answer: Future[Json] = Future()
        answer.set_running_or_notify_cancel()  # So that the caller can answer a call that was stopped.
        self.put(_Message(kind, data, answer))
        return await asyncio.wrap_future(answer)


@dataclass(frozen=True)
class OwnersShare:
    """The `ProjectCode` that one workflow's nodes get."""

    project: Project
    owner: str

    async def run(
        self,
        task: str,
        arguments: Mapping[str, Json],
        handler: TaskHandler | None = None,
        *,
        on_output: OutputHandler = lambda kind, text: None,
        seconds: float | None = None,
    ) -> Json:
        return await self.project.run(
            task, arguments, handler, on_output=on_output, seconds=seconds, owner=self.owner
        )
