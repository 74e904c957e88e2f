"""Puts files into a request's JSON as it is sent.

The clients get a short token in the place of each file's base64. So they copy no large text on the event
loop, and none of their errors can quote a file.
"""

import asyncio
import base64
import hashlib
import io
import re
from collections.abc import AsyncIterator
from pathlib import Path

from graphwright_nodes.support.models.file_limits import base64_size

_BASE64_PIECE = 3 * 256 * 1024
_FILE_TOKEN = re.compile(rb'(?<=[",])(File[0-9a-f]{28})(?=")')


class InlineFiles:
    def __init__(self) -> None:
        self._sources: dict[bytes, bytes | Path] = {}

    def token(self, source: bytes | Path, identity: str) -> str:
        """Valid base64, and the same for the same `identity`, since a message's seal covers it."""
        token = f"File{hashlib.sha256(identity.encode(errors='replace')).hexdigest()[:28]}"
        self._sources[token.encode()] = source
        return token

    def filled(self, body: bytes) -> tuple[int, AsyncIterator[bytes]]:
        """The length and the pieces of the body with the files in it."""
        unused = dict(self._sources)
        parts = [(text, unused.pop(text, None)) for text in _FILE_TOKEN.split(body)]
        length = sum(len(text) if source is None else base64_size(size_of(source)) for text, source in parts)
        return length, _filled_pieces(parts)


def size_of(source: bytes | Path) -> int:
    return len(source) if isinstance(source, bytes) else source.stat().st_size


async def _filled_pieces(parts: list[tuple[bytes, bytes | Path | None]]) -> AsyncIterator[bytes]:
    for text, source in parts:
        if source is None:
            yield text
            continue
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as opened:
            while piece := await asyncio.to_thread(opened.read, _BASE64_PIECE):
                yield base64.b64encode(piece)
