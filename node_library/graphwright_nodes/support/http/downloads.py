"""Streams a response's body into a file."""

import asyncio
import codecs
import re
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from email.utils import collapse_rfc2231_value
from typing import Literal
from urllib.parse import unquote

import httpx2

from graphwright_nodes.core.file_drafts import PIECE_BYTES
from graphwright_nodes.core.files import file_too_large, plain_name
from graphwright_nodes.core.values import MAX_VALUE_BYTES
from graphwright_nodes.kit import Files, NodeError
from graphwright_nodes.support.http.exchange import answer_too_large, read_reply, shown_headers
from graphwright_nodes.support.http.reply import HttpReply, body_text, looks_like_text

# Which answers become a file: all, or those that aren't text.
Saved = Literal["all", "binary"]

_LONGEST_ECHO = 32 * 1024  # Of a secret, escaped.


@dataclass(frozen=True)
class Download:
    """A `read` for `exchange`. `asked` is the URL before any redirect."""

    files: Files
    saved: Saved
    asked: httpx2.URL

    async def __call__(self, response: httpx2.Response, redact: Callable[[str], str]) -> HttpReply:
        status, headers = response.status_code, shown_headers(response, redact)
        if status >= 300 or status in (204, 205) or response.request.method == "HEAD":
            return await read_reply(response, redact)
        name, kind = redact(download_name(response, self.asked)), headers.get("content-type", "")
        packing = response.headers.get("content-encoding", "").lower()
        self._require_fit(name, response, packing)
        pieces = response.aiter_bytes(PIECE_BYTES)
        first = [await anext(pieces, b"")]
        is_text = looks_like_text(kind, first[0])
        if self.saved == "binary":
            while (size := sum(map(len, first))) <= MAX_VALUE_BYTES and (piece := await anext(pieces, b"")):
                first.append(piece)
            if size <= MAX_VALUE_BYTES and (text := body_text(kind, b"".join(first))) is not None:
                return HttpReply(status, headers, redact(text))
            if size > MAX_VALUE_BYTES and is_text:
                raise answer_too_large(response)
        if "gzip" in packing and not first[0].startswith(b"\x1f\x8b"):
            # Some servers call a .gz file's own packing an encoding, and that is now undone.
            name = re.sub(r"(?i)\.tgz$", ".tar", re.sub(r"(?i)\.gz$", "", name))

        async def body() -> AsyncIterator[bytes]:
            while first:
                yield first.pop(0)
            async for piece in pieces:
                yield piece

        content = _redacted_pieces(body(), redact) if is_text and redact is not str else body()
        return HttpReply(status, headers, "", True, await self.files.save(name, content, kind))

    def _require_fit(self, name: str, response: httpx2.Response, packing: str) -> None:
        length = response.headers.get("content-length", "")
        if not packing and length.isdecimal() and int(length) > self.files.max_bytes:
            raise file_too_large(plain_name(name), self.files.max_bytes)
        # httpx passes on a packing that it can't undo, and asks only for those that it can.
        if packing in ("br", "zstd") and packing not in response.request.headers.get("accept-encoding", ""):
            message = f"{response.url.host} sent its answer packed as `{packing}`, which wasn't asked for."
            raise NodeError("http-error", message, type="DecodingError")


def download_name(response: httpx2.Response, asked: httpx2.URL) -> str:
    """From Content-Disposition, or else from the last or the first URL, whichever has an ending."""
    if stated := re.split(r"[/\\]", _stated_name(response.headers.get("content-disposition", "")))[-1]:
        return stated
    last, first = (url.path.rstrip("/").rpartition("/")[2] for url in (response.url, asked))
    return (first if "." in first and "." not in last else last) or "download"


def _stated_name(disposition: str) -> str:
    header = Message()
    header["Content-Disposition"] = disposition
    names = [value for key, value in header.get_params([], "Content-Disposition") if key == "filename"]
    if names and isinstance(names[-1], tuple):  # `filename*` comes last, and counts.
        with suppress(ValueError):
            return collapse_rfc2231_value(names[-1])
    plain = next((name for name in names if isinstance(name, str)), "")
    with suppress(UnicodeError):  # Browsers decode this one too.
        return unquote(plain, errors="strict")
    return plain


async def _redacted_pieces(
    pieces: AsyncIterator[bytes], redact: Callable[[str], str]
) -> AsyncIterator[bytes]:
    """All other bytes stay as they are, whatever their encoding. A secret may lie across two pieces."""
    decoder, tail = codecs.getincrementaldecoder("utf-8")("surrogateescape"), ""
    async for piece in pieces:
        text = await asyncio.to_thread(redact, tail + decoder.decode(piece))
        tail = text[-_LONGEST_ECHO:]
        yield text[:-_LONGEST_ECHO].encode(errors="surrogateescape")
    yield (tail + decoder.decode(b"", final=True)).encode(errors="surrogateescape")
