"""Starts the child process for a preview. Previews have their own turns, so no run waits for one."""

import json
import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from threading import BoundedSemaphore
from typing import Literal, TypeAlias

from graphwright.documents.previews import MAX_SECONDS, REFUSED
from graphwright.errors import BadInput, Unavailable

Task: TypeAlias = Literal["page_sizes", "page_picture", "excerpt"]

MAX_AT_ONCE = 2
MAX_IN_LINE = 16


class Previews:
    def __init__(self) -> None:
        self._turns, self._line = BoundedSemaphore(MAX_AT_ONCE), BoundedSemaphore(MAX_IN_LINE)

    def make(
        self, task: Task, on_disk: Callable[[], AbstractContextManager[Path]], **options: str | int
    ) -> bytes:
        """The file is fetched only when its turn has come."""
        busy = Unavailable("busy", "The server is busy with other previews. Try again in a moment.")
        if not self._line.acquire(blocking=False):
            raise busy
        try:
            if not self._turns.acquire(timeout=MAX_SECONDS):
                raise busy
            try:
                with on_disk() as path:
                    return _ask_child(task, path, json.dumps(options))
            finally:
                self._turns.release()
        finally:
            self._line.release()


def _ask_child(task: Task, path: Path, options: str) -> bytes:
    # With -P, Python doesn't import modules from the working folder.
    command = [sys.executable, "-P", "-m", "graphwright.documents.previews", task, options]
    try:
        with path.open("rb") as file:
            ended = subprocess.run(
                command, stdin=file, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, timeout=MAX_SECONDS
            )
    except subprocess.TimeoutExpired:
        raise BadInput("unreadable", f"A preview of this file takes over {MAX_SECONDS} seconds.") from None
    if ended.returncode == REFUSED:
        raise BadInput("unreadable", ended.stdout.decode())
    if ended.returncode:
        raise BadInput("unreadable", "This file is damaged, or too complex for a preview.")
    return ended.stdout
