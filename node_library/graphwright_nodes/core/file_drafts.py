"""Writes a new file's bytes to disk, and works out its object on the way."""

import asyncio
import hashlib
import re
from collections.abc import AsyncIterable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Self, TypeAlias
from uuid import uuid4

import filetype

from graphwright_nodes.core.files import File, file_too_large, plain_name

FileContent: TypeAlias = bytes | Path | AsyncIterable[bytes]

PIECE_BYTES = 1024**2
ANY_BYTES = "application/octet-stream"
_OFFICE = "application/vnd.openxmlformats-officedocument"
# The formats that their first bytes don't tell apart. `mimetypes` differs from one machine to the next.
TYPES_BY_ENDING = {
    ".csv": "text/csv",
    ".docx": f"{_OFFICE}.wordprocessingml.document",
    ".eml": "message/rfc822",
    ".htm": "text/html",
    ".html": "text/html",
    ".json": "application/json",
    ".jsonl": "application/jsonl",
    ".log": "text/plain",
    ".markdown": "text/markdown",
    ".md": "text/markdown",
    ".pptx": f"{_OFFICE}.presentationml.presentation",
    ".svg": "image/svg+xml",
    ".text": "text/plain",
    ".tsv": "text/tab-separated-values",
    ".txt": "text/plain",
    ".xls": "application/vnd.ms-excel",
    ".xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    ".xml": "application/xml",
    ".yaml": "application/yaml",
    ".yml": "application/yaml",
}
_MEDIA_TYPE = re.compile(r"[a-z0-9][\w.+-]{0,60}/[a-z0-9][\w.+-]{0,100}", re.ASCII)
# What curl and forms say of any body.
_SAYS_NOTHING = ("application/x-www-form-urlencoded", "multipart/form-data")


def media_type(name: str, path: Path, declared: str | None) -> str:
    """By the name's ending, else by the first bytes, else as its sender declared."""
    declared = (declared or "").partition(";")[0].strip().lower()
    if known := TYPES_BY_ENDING.get(PurePosixPath(name).suffix.lower()):
        return known
    if declared in TYPES_BY_ENDING.values() and not PurePosixPath(name).suffix:
        return declared
    is_usable = _MEDIA_TYPE.fullmatch(declared) and declared not in _SAYS_NOTHING
    return filetype.guess_mime(path) or (declared if is_usable else ANY_BYTES)


def pieces_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as source:
        yield from iter(partial(source.read, PIECE_BYTES), b"")


class FileDraft:
    """Use it in a `with`. It is deleted at the end, unless its `path` was renamed."""

    def __init__(self, folder: Path, name: str, max_bytes: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.path, self._name, self._max_bytes = folder / uuid4().hex, plain_name(name), max_bytes
        self._target, self._hash, self._size = self.path.open("xb"), hashlib.sha256(), 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # On a full disk, the last bytes can't be written either.
            self._target.close()
        self.path.unlink(missing_ok=True)

    def add(self, pieces: Iterable[bytes]) -> None:
        for piece in pieces:
            self._size += len(piece)
            if self._size > self._max_bytes:
                raise file_too_large(self._name, self._max_bytes)
            self._hash.update(piece)
            self._target.write(piece)

    async def take(self, content: FileContent) -> None:
        if isinstance(content, bytes | Path):
            await asyncio.to_thread(self.add, pieces_of(content) if isinstance(content, Path) else [content])
        else:
            async for piece in content:
                await asyncio.to_thread(self.add, [piece])

    def finish(self, declared_type: str | None) -> File:
        self._target.close()
        kind = media_type(self._name, self.path, declared_type)
        return {"id": self._hash.hexdigest(), "name": self._name, "type": kind, "size": self._size}
