"""One child process, as the server sees it."""

import asyncio
import codecs
import json
import os
import signal
import tempfile
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from pathlib import Path
from typing import cast
from uuid import uuid4

import psutil

from graphwright.team_code.setup import Setup
from graphwright_nodes import project
from graphwright_nodes.kit import Json, NodeError
from graphwright_nodes.project import wire

MAX_MESSAGE_BYTES = 256 * 1024**2
MAX_PRINTED_BYTES = 64 * 1024
_LAST_WORDS_BYTES = 8 * 1024
_MAIN = Path(project.__file__).with_name("__main__.py")
# Kills the child's process group when the server's end of a pipe closes, however the server ended. A thread
# in the child couldn't do that while C code holds the interpreter's lock. It then deletes the child's copies.
_WATCHDOG = """trap '' INT TERM HUP; read _; kill -s KILL -- -$0; [ -e "$1" ] && rm -rf "$1" """


class Prints:
    """What a child prints during one call. Past the limit, only the end is kept."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._room, self._new, self._end = MAX_PRINTED_BYTES, b"", b""
        self._past_limit = 0

    def add(self, data: bytes) -> None:
        kept, rest = data[: self._room], data[self._room :]
        self._new, self._room = self._new + kept, self._room - len(kept)
        self._end, self._past_limit = (self._end + rest)[-_LAST_WORDS_BYTES:], self._past_limit + len(rest)

    def take(self, *, is_last: bool = False) -> str:
        data, self._new = self._new, b""
        if is_last:
            left_out = self._past_limit - len(self._end)
            data += f"\n[{left_out:,} bytes are left out]\n".encode() * (left_out > 0) + self._end
        return self._decoder.decode(data, is_last).replace("\0", "\ufffd")


class Child:
    def __init__(self, setup: Setup, process: Process, watchdog: Process | None) -> None:
        self.setup, self._process, self._watchdog = setup, process, watchdog
        self._incoming = cast(asyncio.StreamReader, process.stdout)
        self._outgoing = cast(asyncio.StreamWriter, process.stdin)
        self._has_greeted = self._is_killed = False
        self.prints, self._has_all_prints = Prints(), asyncio.Event()
        self._reading_prints = asyncio.create_task(self._read_prints())

    @classmethod
    async def start(cls, setup: Setup) -> "Child":
        """In a session of its own, so that Ctrl-C at the terminal reaches only the server."""
        scratch = Path(tempfile.gettempdir(), f"graphwright-{uuid4().hex}")
        start, command = asyncio.create_subprocess_exec, [_MAIN, scratch, setup.folder, *setup.import_paths]
        try:
            process = await start(
                setup.python,
                *command,
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                env=setup.environment,
                cwd=setup.folder,
                start_new_session=True,
            )
            watchdog = None
            if os.name == "posix":
                script = ["/bin/sh", "-c", _WATCHDOG, str(process.pid), str(scratch)]
                watchdog = await start(
                    *script, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, env={}, start_new_session=True
                )
        except (OSError, ValueError) as error:
            raise NodeError("no-project", f"The project's Python doesn't start: {error}") from None
        return cls(setup, process, watchdog)

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None and not self._is_killed

    def begin_call(self, message: bytes, prints: Prints) -> None:
        self.prints = prints
        self._has_all_prints.clear()
        self.send(message)

    def send(self, message: bytes) -> None:
        self._outgoing.write(message)

    async def wait_until_ready(self) -> None:
        try:
            if not self._has_greeted:
                await self._incoming.readuntil(wire.GREETING)
                self._has_greeted = True
        except asyncio.IncompleteReadError:
            raise NodeError("code-error", await self._cause_of_death(), type="ProcessEnded") from None

    async def receive(self) -> list[Json]:
        try:
            (length,) = wire.LENGTH.unpack(await self._incoming.readexactly(wire.LENGTH.size))
            if length > MAX_MESSAGE_BYTES:
                raise NodeError("too-large", "The project's code sent over 256 MB at once.")
            message: list[Json] = json.loads(await self._incoming.readexactly(length))
        except asyncio.IncompleteReadError:
            raise NodeError("code-error", await self._cause_of_death(), type="ProcessEnded") from None
        if message[0] not in ("tell", "ask"):
            await self.wait_for_prints()
        return message

    async def wait_for_prints(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._has_all_prints.wait(), 1)

    async def _read_prints(self) -> None:
        stream = cast(asyncio.StreamReader, self._process.stderr)
        # The mark comes in one write, but a full read may end inside it.
        while data := await stream.read(2**20):
            while any(data.endswith(wire.END_OF_PRINTS[:n]) for n in range(2, len(wire.END_OF_PRINTS))):
                if not (more := await stream.read(1)):
                    break
                data += more
            printed, mark, _ = data.partition(wire.END_OF_PRINTS)
            self.prints.add(printed)
            if mark:
                self.prints = Prints()  # What a leftover thread prints between calls belongs to no step.
                self._has_all_prints.set()
        self._has_all_prints.set()

    async def _cause_of_death(self) -> str:
        for _ in range(100):
            if (status := self._process.returncode) is not None:
                break
            await asyncio.sleep(0.01)
        if not self._has_greeted:
            await self.wait_for_prints()
            return f"The project's Python doesn't start. {self.prints.take()[-500:]}".strip()
        if status is None:
            return "The project's code closed its process's link to the server."
        if status >= 0:
            return f"The project's code ended its process, with exit status {status}."
        hint = " The machine may be out of memory." * (-status == signal.SIGKILL)
        return (
            f"The process of the project's code died of signal {-status} ({signal.strsignal(-status)}).{hint}"
        )

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if self._process.returncode is None:
                process = psutil.Process(self._process.pid)
                return [process, *process.children(recursive=True)]
        return []

    def memory(self, *, with_descendants: bool) -> int:
        """The resident bytes of the largest process. A sum would count the pages that forks share."""
        most = 0
        with suppress(psutil.Error):
            for process in self._family() if with_descendants else [psutil.Process(self._process.pid)]:
                most = max(most, process.memory_info().rss)
        return most

    def kill(self) -> None:
        if self._is_killed:
            return
        self._is_killed = True
        family = self._family()  # Some may have left the process group.
        if self._watchdog:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            cast(asyncio.StreamWriter, self._watchdog.stdin).close()
        for process in family:
            with suppress(psutil.Error):
                process.kill()
        self._outgoing.close()
