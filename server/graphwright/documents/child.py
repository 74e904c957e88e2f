"""Starts the child process that reads one file, and takes its answer."""

import asyncio
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event
from time import monotonic
from typing import IO, Any

from graphwright.documents import MAX_SECONDS, ParsedFile, TextPart
from graphwright_nodes.kit import Reading, ReadOptions
from graphwright_nodes.support.documents.formats import DocumentFormat, format_of
from graphwright_nodes.support.documents.reader import failing_the_step
from graphwright_nodes.support.documents.results import Scanned, TooMuchContent, UnknownEncoding, Unreadable

MAX_AT_ONCE = 4
_ERRORS = {error.__name__: error for error in (Unreadable, Scanned, TooMuchContent, UnknownEncoding)}
_POLL_SECONDS = 0.1


class ChildReader:
    """The `DocumentReader` of runs."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(MAX_AT_ONCE, "reader")

    async def read(self, path: Path, name: str, options: ReadOptions, media_type: str = "") -> Reading:
        cancelled = Event()
        try:
            with failing_the_step(name):
                job = self._threads.submit(_ask, format_of(name, media_type), path, options, cancelled)
                reading: Reading = await asyncio.wrap_future(job)
                return reading
        finally:
            cancelled.set()


def split_in_child(name: str, data: bytes, encoding: str | None = None) -> ParsedFile:
    pieces, warning = _ask(format_of(name), data, ReadOptions(encoding=encoding, for_search=True), Event())
    return ParsedFile([TextPart(text, page, tuple(above)) for text, page, above in pieces], warning)


def _ask(format: DocumentFormat, source: Path | bytes, options: ReadOptions, cancelled: Event) -> Any:
    # With -P, Python doesn't import modules from the working folder.
    command = [sys.executable, "-P", "-m", "graphwright.documents", format.name, json.dumps(asdict(options))]
    deadline = monotonic() + MAX_SECONDS
    with (
        _opened(source) as file,
        subprocess.Popen(command, stdin=file, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child,
    ):
        while (printed := _output_of(child)) is None:
            if cancelled.is_set() or monotonic() > deadline:
                child.kill()
                raise Unreadable(f"Reading this file took over {MAX_SECONDS} seconds. Split it up.")
    if child.returncode:
        raise Unreadable(f"The {format.name} reader crashed on this file, which is damaged or too complex.")
    error, answer = json.loads(printed)
    if error:
        raise _ERRORS[error](answer)
    return answer


def _opened(source: Path | bytes) -> IO[bytes]:
    if isinstance(source, Path):
        return source.open("rb")
    file = TemporaryFile()  # noqa: SIM115
    file.write(source)
    file.seek(0)
    return file


def _output_of(child: subprocess.Popen[bytes]) -> bytes | None:
    try:
        return child.communicate(timeout=_POLL_SECONDS)[0]
    except subprocess.TimeoutExpired:
        return None
