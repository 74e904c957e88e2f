"""Gives Flask-SocketIO's threads the WebSockets of an ASGI server."""

import asyncio
import threading
from collections import deque
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar
from wsgiref.types import WSGIApplication, WSGIEnvironment

from graphwright.api.wsgi_bridge import Receive, Send

Result = TypeVar("Result")

_WEBSOCKET = "graphwright.websocket"
_MAX_UNSENT_BYTES = 64 * 1024


def _ignore_response(*_: Any) -> Any:
    """Closing a WebSocket that wasn't accepted refuses it."""


class WebSocket:
    """`accept`, `wait`, `send` and `close` are for Engine.IO's threads."""

    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send, self._loop = receive, send, asyncio.get_running_loop()
        self._is_closed = False
        self._unsent: deque[str | bytes] = deque()
        self._unsent_bytes, self._progress = 0, threading.Condition()

    async def serve(self, app: WSGIApplication, environ: WSGIEnvironment) -> None:
        await self._receive()
        environ[_WEBSOCKET] = self
        thread = ThreadPoolExecutor(1, "websocket")  # In a shared pool it would outlast the connection.
        try:
            await self._loop.run_in_executor(thread, app, environ, _ignore_response)
        finally:
            thread.shutdown(wait=False)
            await self._close()

    def accept(self) -> None:
        self._on_loop(self._send({"type": "websocket.accept"}))

    def wait(self) -> str | bytes | None:
        """The client's next message, or None once the connection has closed."""
        message = {} if self._is_closed else self._on_loop(self._receive())
        found: str | bytes | None = message.get("text", message.get("bytes"))
        return found

    def send(self, data: str | bytes) -> None:
        """Waits only if much is unsent. To wait for the event loop with each message is far too slow."""
        with self._progress:
            self._progress.wait_for(lambda: self._unsent_bytes < _MAX_UNSENT_BYTES)
            self._unsent.append(data)
            self._unsent_bytes += len(data)
            if len(self._unsent) == 1:
                asyncio.run_coroutine_threadsafe(self._send_all(), self._loop)

    async def _send_all(self) -> None:
        has_more = True
        while has_more:
            data = self._unsent[0]
            # If the client has gone, `wait` tells Engine.IO.
            with suppress(OSError, RuntimeError):
                await self._send(
                    {"type": "websocket.send", "text" if isinstance(data, str) else "bytes": data}
                )
            with self._progress:
                self._unsent_bytes -= len(self._unsent.popleft())
                has_more = bool(self._unsent)
                self._progress.notify_all()

    def close(self) -> None:
        with self._progress:
            self._progress.wait_for(lambda: not self._unsent)
        self._on_loop(self._close())

    def close_soon(self) -> None:
        asyncio.run_coroutine_threadsafe(self._close(), self._loop)

    async def _close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            with suppress(OSError):  # The client has gone already.
                await self._send({"type": "websocket.close"})

    def _on_loop(self, work: Awaitable[Result]) -> Result:
        async def finish() -> Result:
            return await work

        return asyncio.run_coroutine_threadsafe(finish(), self._loop).result()


def driver(handler: Callable[[WebSocket], Any], _server: object) -> WSGIApplication:
    """In place of Engine.IO's own WebSocket class, which needs the connection's raw socket."""

    def serve(environ: WSGIEnvironment, start_response: Any) -> Any:
        if (connection := environ.get(_WEBSOCKET)) is None:
            start_response("400 Bad Request", [])
            return iter([])
        connection.accept()
        return handler(connection)

    return serve
