"""Runs the Flask app's requests in threads, for an ASGI server.

A response is made a piece at a time, as its client takes it, and stops when the client goes. The bridges of
uvicorn, asgiref and a2wsgi go on to the end of a response, which an event stream may never reach.
"""

import asyncio
import contextvars
import io
import re
import sys
from collections.abc import Awaitable, Callable, Iterable, Iterator, MutableMapping
from concurrent.futures import Executor
from typing import Any, TypeVar
from urllib.parse import unquote_to_bytes
from wsgiref.types import WSGIApplication, WSGIEnvironment

from graphwright.storage.changes import Patience, patience

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Result = TypeVar("Result")

# The key of the request's `Patience` in its environ.
CLIENT = "graphwright.client"
# A body up to this size has arrived whole before its request gets a thread.
SMALL_BODY_BYTES = 64 * 1024
HAS_SMALL_BODY = "graphwright.has_small_body"
_PIECE_BYTES = 128 * 1024
# HTTP/1.1 lets a request name a whole URL.
_ORIGIN = re.compile(rb"^https?://[^/]*", re.IGNORECASE)


def environ_of(scope: Message) -> WSGIEnvironment:
    host, port = scope["server"] or ("localhost", 80)
    environ = {
        "REQUEST_METHOD": scope.get("method", "GET"),
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(_ORIGIN.sub(b"", scope["raw_path"])).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": (scope["client"] or ["0.0.0.0"])[0],
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": "http",
        "wsgi.input_terminated": True,
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": True,
        "wsgi.multiprocess": False,
        "wsgi.run_once": False,
    }
    for name, value in scope["headers"]:
        if b"_" in name:  # X_Forwarded_For would pass a proxy, and then be taken for X-Forwarded-For.
            continue
        key = name.decode("latin-1").upper().replace("-", "_")
        key = key if key in ("CONTENT_TYPE", "CONTENT_LENGTH") else f"HTTP_{key}"
        earlier = environ[key] + ("; " if key == "HTTP_COOKIE" else ",") if key in environ else ""
        environ[key] = earlier + value.decode("latin-1")
    return environ


class _Body(io.RawIOBase):
    """The request's body. The app's thread reads it, and the event loop receives it."""

    def __init__(self, receive: Receive) -> None:
        self._receive, self._loop = receive, asyncio.get_running_loop()
        self._buffer, self._has_more = bytearray(), True
        self.is_cut_off = False
        # Set when the app will ask for no more of the body.
        self.done = asyncio.Event()

    @property
    def is_small(self) -> bool:
        return len(self._buffer) <= SMALL_BODY_BYTES

    async def fill(self) -> None:
        while self._has_more and self.is_small:
            message = await self._receive()
            self._buffer += message.get("body", b"")
            self._has_more = message.get("more_body", False)
            self.is_cut_off = message["type"] == "http.disconnect"
        if not self._has_more:
            self.done.set()

    def readinto(self, target: Any) -> int:
        if self._has_more and not self._buffer:
            asyncio.run_coroutine_threadsafe(self.fill(), self._loop).result()
        if self.is_cut_off:
            raise ConnectionResetError
        size = min(len(target), len(self._buffer))
        target[:size] = self._buffer[:size]
        del self._buffer[:size]
        return size


class _Response:
    """Its methods run in the pool's threads, one at a time."""

    def __init__(self, app: WSGIApplication, environ: WSGIEnvironment) -> None:
        self._app, self._environ = app, environ
        self._result: Iterable[bytes] = ()
        self._chunks: Iterator[bytes] = iter(())
        self._has_length = self.is_closed = False
        self.head: Message = {}

    def begin(self) -> bytes:
        self._result = self._app(self._environ, self._start_response)
        self._chunks = iter(self._result)
        return self.read()

    def read(self) -> bytes:
        """The next piece. A stream's is one chunk, because the chunk after it may be long in coming."""
        chunks, size = [], 0
        for chunk in self._chunks:
            chunks.append(chunk)
            size += len(chunk)
            if size >= (_PIECE_BYTES if self._has_length else 1):
                break
        else:
            self.close()
        return b"".join(chunks)

    def close(self) -> None:
        self.is_closed = True
        if close := getattr(self._result, "close", None):
            close()

    def _start_response(self, status: str, headers: list[tuple[str, str]], *_: Any) -> Any:
        named = [(name.lower().encode(), value.encode("latin-1")) for name, value in headers]
        self._has_length = any(name == b"content-length" for name, _ in named)
        kept = [header for header in named if header[0] != b"date"]  # The server adds its own.
        self.head = {"type": "http.response.start", "status": int(status[:3]), "headers": kept}


async def answer(
    app: WSGIApplication, threads: Executor, environ: WSGIEnvironment, receive: Receive, send: Send
) -> None:
    body = environ["wsgi.input"] = _Body(receive)
    await body.fill()
    if body.is_cut_off:
        return
    response, client, context = _Response(app, environ), Patience(), contextvars.Context()
    context.run(patience.set, client)
    environ[CLIENT], environ[HAS_SMALL_BODY] = client, body.is_small

    def in_thread(work: Callable[[], Result]) -> Awaitable[Result]:
        return asyncio.get_running_loop().run_in_executor(threads, context.run, work)

    async def notice_disconnect() -> None:
        await body.done.wait()
        while (await receive())["type"] != "http.disconnect":
            pass
        client.end()

    noticing = asyncio.create_task(notice_disconnect())
    try:
        piece = await in_thread(response.begin)
        body.done.set()
        await send(response.head)
        while not client.is_over:
            await _send_piece(send, piece, is_last=response.is_closed)
            if response.is_closed or client.is_over:
                break
            piece = await in_thread(response.read)
    finally:
        noticing.cancel()
        if not response.is_closed:
            await in_thread(response.close)


async def _send_piece(send: Send, piece: bytes, *, is_last: bool) -> None:
    """`send` waits until the client has taken what was sent before, so the server copies little."""
    for start in range(0, len(piece) or 1, _PIECE_BYTES):
        end = start + _PIECE_BYTES
        has_more = end < len(piece) or not is_last
        await send({"type": "http.response.body", "body": piece[start:end], "more_body": has_more})
