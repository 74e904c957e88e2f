"""Carries the requests of LangChain's clients to the connection's service.

The clients know neither the address nor the key. So every provider keeps to the outbound rules, gets no
header from the environment, and fails in the same way.
"""

import asyncio
import dataclasses
import json
import re
from collections import deque
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import httpx2

from graphwright_nodes.core.values import MAX_VALUE_BYTES
from graphwright_nodes.kit import Connection, Json, NodeError
from graphwright_nodes.support.http.reply import body_text
from graphwright_nodes.support.models.errors import error_in_reply, service_error
from graphwright_nodes.support.models.providers import model_headers, model_url
from graphwright_nodes.support.models.reply import too_long

RELAY_URL = "http://model.invalid"
# A stream wraps each token in a few hundred bytes.
_MAX_STREAM_BYTES = 12 * MAX_VALUE_BYTES
_MAX_ERROR_BYTES = 1024**2  # An error may quote the whole request.
_LINES_IN_ONE_TURN = 20


class CannotStream(Exception):
    """The service must be asked for a whole reply."""


def patched(value: Json, patch: Json) -> Json:
    """A JSON merge patch (RFC 7386): objects merge, and null removes a key."""
    if not isinstance(patch, Mapping):
        return patch
    merged = dict(value) if isinstance(value, dict) else {}
    for key, part in patch.items():
        if part is None:
            merged.pop(key, None)
        else:
            merged[key] = patched(merged[key], part) if key in merged else part
    return merged


@dataclass
class ModelExchange:
    """One request and its answer. `patches` change the body that the client made."""

    http: httpx2.AsyncClient
    connection: Connection
    patches: list[Json]
    responses: AsyncExitStack
    silence_seconds: float
    fill: Any = None  # That of a `ModelRequest`.
    streams: bool = True
    whole_reply: bytes = b""
    last_lines: deque[bytes] = dataclasses.field(default_factory=lambda: deque(maxlen=20))
    # Each client wraps or hides exceptions in its own way, so the first is kept here.
    failure: Exception | None = None

    async def answer(self, request: Any) -> AsyncIterator[bytes]:
        try:
            async for part in self._whole_or_streamed(request):
                self.last_lines.append(part)
                yield part
        except Exception as failure:
            self.failure = failure
            raise

    async def _whole_or_streamed(self, request: Any) -> AsyncIterator[bytes]:
        if self.whole_reply:
            yield self.whole_reply
            return
        response = await self._send(request)
        kind = response.headers.get("content-type", "").partition(";")[0]
        if response.is_success and self.streams and kind not in ("application/json", "text/html"):
            async for line in self._lines(response):
                if error := error_in_reply(self.connection, line):
                    raise error
                yield line
            return
        body = bytearray()
        async for piece in response.aiter_bytes():
            body += piece
            if not response.is_success and len(body) > _MAX_ERROR_BYTES:
                break
            _require_short(body)
        text = body_text(response.headers.get("content-type", ""), bytes(body)) or ""
        if not response.is_success:
            if (
                self.streams
                and response.status_code in (400, 422, 501)
                and re.search(r"\bstream", text, re.I)
            ):
                raise CannotStream
            raise service_error(self.connection, response.status_code, text, response.headers)
        if error := error_in_reply(self.connection, bytes(body)):
            raise error
        if kind == "text/html":
            message = f"{self.connection.base_url} answered with a web page. Does the base URL lack /v1?"
            raise NodeError("model-error", message)
        if self.streams and text.lstrip().startswith("{"):
            self.whole_reply = bytes(body)  # It is paid for, so it answers the second request.
            raise CannotStream
        yield bytes(body)

    async def _send(self, request: Any) -> httpx2.Response:
        body = json.loads(await request.aread())
        for patch in self.patches:
            body = patched(body, patch)
        kept = ("accept", "content-type", "anthropic-beta")
        headers = {name: request.headers[name] for name in kept if name in request.headers}
        content = json.dumps(body, ensure_ascii=False).encode()
        if self.fill:
            length, content = self.fill(content)
            headers["content-length"] = str(length)
        sending = self.http.stream(
            "POST",
            model_url(self.connection, request.url.raw_path.decode()),
            content=content,
            headers=headers | model_headers(self.connection),
            timeout=self.silence_seconds,
        )
        return await self.responses.enter_async_context(sending)

    async def _lines(self, response: httpx2.Response) -> AsyncIterator[bytes]:
        rest, size = bytearray(), 0
        async for chunk in response.aiter_bytes():
            # This also bounds what we don't count as the reply, such as signatures and images.
            if (size := size + len(chunk)) > _MAX_STREAM_BYTES:
                raise too_long()
            *ends, start = chunk.split(b"\n")
            for number, end in enumerate(ends, 1):
                yield bytes(rest) + end + b"\n"
                rest.clear()
                if number % _LINES_IN_ONE_TURN == 0:
                    await asyncio.sleep(0)
            rest += start
            _require_short(rest)
        yield bytes(rest)


def _require_short(body: bytearray) -> None:
    if len(body) > MAX_VALUE_BYTES:
        raise too_long()


EXCHANGE: ContextVar[ModelExchange] = ContextVar("EXCHANGE")


class Relay(httpx2.AsyncBaseTransport, httpx2.BaseTransport):
    """The transport of every client. `library` is httpx2, or httpx for an SDK that uses that."""

    def __init__(self, library: Any = httpx2) -> None:
        self._library = library

    async def handle_async_request(self, request: Any) -> Any:
        exchange = EXCHANGE.get()
        kind = "text/event-stream" if exchange.streams else "application/json"
        return self._library.Response(200, headers={"content-type": kind}, content=exchange.answer(request))
