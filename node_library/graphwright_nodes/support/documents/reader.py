"""Reads a file in this process. The server calls this in a child, and an export calls it directly."""

import asyncio
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filetype
from pydantic_core import to_json

from graphwright_nodes.core.errors import NodeError
from graphwright_nodes.core.reading import Reading, ReadOptions
from graphwright_nodes.core.values import MAX_VALUE_BYTES
from graphwright_nodes.support.documents.formats import DocumentFormat, format_of
from graphwright_nodes.support.documents.results import (
    NotText,
    Scanned,
    TooMuchContent,
    UnknownEncoding,
    Unreadable,
)

_READING_ADVICE = {
    Scanned: " To have a model look at it, put it in the `attachments` of an LLM node.",
    UnknownEncoding: (
        " Set `encoding` to the right one. Excel and Notepad use `windows-1252` in Western Europe and "
        "the Americas, and `gb18030` in China."
    ),
}


@contextmanager
def parser_failures(kind: str, data: bytes) -> Iterator[None]:
    """Turns whatever a parser raises into `Unreadable`, with the cause."""
    if not data:
        raise Unreadable("This file is empty.")
    try:
        yield
    except MemoryError:
        raise Unreadable("Reading this file takes too much memory. Split it up.") from None
    except RecursionError:
        raise Unreadable(f"This {kind} file is nested too deeply to be read.") from None
    except Exception as error:
        if isinstance(error, Unreadable) and not isinstance(error, NotText):
            raise
        raise _misnamed(kind, data) or _damaged(kind, error) from error


def _misnamed(kind: str, data: bytes) -> Unreadable | None:
    real = filetype.guess(data)
    # Every Office file is also a zip file.
    if real is None or real.extension in (kind.lower(), "zip"):
        return None
    if real.mime.startswith("image/"):
        return Scanned(f"This file isn't {kind}, but a picture, with no text to read.")
    return Unreadable(f"This file isn't {kind}, but {real.extension.upper()}. Name it .{real.extension}.")


def _damaged(kind: str, error: Exception) -> Unreadable:
    if isinstance(error, NotText):
        return Unreadable(str(error))
    return Unreadable(f"This file is damaged, or isn't really {kind}. It may have been cut short.")


def read_document(format: DocumentFormat, data: bytes, options: ReadOptions) -> Reading:
    reading = _reading_of(format, data, options)
    if len(to_json(reading["rows"] or reading["text"])) > MAX_VALUE_BYTES:
        what = "rows take" if options.rows else "text takes"
        raise TooMuchContent(f"Its {what} over 10 MB, the limit for a value. Split the file up.")
    return reading


def _reading_of(format: DocumentFormat, data: bytes, options: ReadOptions) -> Reading:
    with parser_failures(format.name, data):
        if not options.rows:
            pages, warnings, scans = format.text(data, options)
            text = "\n\n".join(page.text for page in pages if page.text.strip())
            text = unicodedata.normalize("NFC", text)
            if not text:
                raise Unreadable(" ".join(["This file holds no text.", *warnings]))
            return {"text": text, "rows": [], "warnings": list(warnings), "scans": list(scans)}
        if format.rows is None:
            raise Unreadable(f"A {format.name} file gives text, not rows. Choose a string field for it.")
        rows, warnings = format.rows(data, options)
        return {"text": "", "rows": rows, "warnings": list(warnings), "scans": []}


@contextmanager
def failing_the_step(name: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        message = f"`{name}`: {error}{_READING_ADVICE.get(type(error), '')}"
        code = "too-large" if isinstance(error, TooMuchContent) else "unreadable"
        raise NodeError(code, message, type=type(error).__name__) from error


class LocalReader:
    async def read(self, path: Path, name: str, options: ReadOptions, media_type: str = "") -> Reading:
        with failing_the_step(name):
            format = format_of(name, media_type)
            return await asyncio.to_thread(lambda: read_document(format, path.read_bytes(), options))


READER = LocalReader()
