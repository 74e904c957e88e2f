"""The HTTP server: uvicorn, with the deadlines for clients that it lacks."""

import asyncio
import socket
import struct
import sys
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any, ClassVar

import h11
import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from graphwright.api.gateway import Gateway
from graphwright.api.sockets import MAX_MESSAGE_BYTES

_MAX_HEAD_BYTES = 64 * 1024
# Longer than clients and proxies keep an idle connection, so that none sends a request as we close it.
_KEEP_ALIVE_SECONDS = 75
_SLOWEST_BYTES_A_SECOND = 500
_MAX_UNFINISHED_REQUESTS = 1000
_MAX_OPEN_FILES = 10240  # The most that macOS allows.
_KERNEL_UNSENT_BYTES = 128 * 1024
# conda-forge's Python is built for an older Linux, and lacks the name.
_TCP_NOTSENT_LOWAT = 25 if sys.platform == "linux" else getattr(socket, "TCP_NOTSENT_LOWAT", None)
_RESET_ON_CLOSE = struct.pack("hh" if sys.platform == "win32" else "ii", 1, 0)


class _Config(uvicorn.Config):
    client_timeout: float


def _set_option(transport: asyncio.Transport, level: int, name: int, value: int | bytes) -> None:
    with suppress(OSError):  # The client may have gone already.
        transport.get_extra_info("socket").setsockopt(level, name, value)


class _ReadingDeadline(asyncio.Protocol):
    """Resets a connection whose client takes nothing of what we have written."""

    config: Any
    loop: asyncio.AbstractEventLoop
    transport: asyncio.Transport
    _reading_check: asyncio.TimerHandle | None = None

    def pause_writing(self) -> None:
        super().pause_writing()
        self._check_reading(sys.maxsize, 0)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._reading_check:
            self._reading_check.cancel()

    def _check_reading(self, unsent_before: int, stalled_seconds: int) -> None:
        unsent = self.transport.get_write_buffer_size()
        stalled_seconds = 0 if unsent < unsent_before else stalled_seconds + 1
        if stalled_seconds >= self.config.client_timeout:
            _set_option(self.transport, socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
            self.transport.abort()
        elif unsent:
            self._reading_check = self.loop.call_later(1, self._check_reading, unsent, stalled_seconds)


class _WebSocket(_ReadingDeadline, WebSocketsSansIOProtocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.close_timeout = 1  # How long a client has to answer our closing.


class _Http(_ReadingDeadline, H11Protocol):
    """Also closes a connection whose request doesn't arrive, or only trickles."""

    # The connections that owe us a request or the rest of one, the longest silent first.
    _owing: ClassVar[dict["_Http", None]] = {}
    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        _set_option(transport, socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if _TCP_NOTSENT_LOWAT is not None:
            # With megabytes in the kernel's buffer, a slow reader would look like a stalled one.
            _set_option(transport, socket.IPPROTO_TCP, _TCP_NOTSENT_LOWAT, _KERNEL_UNSENT_BYTES)
        transport.set_write_buffer_limits(0)
        self._expect(self.config.client_timeout)
        if len(self._owing) > _MAX_UNFINISHED_REQUESTS:
            next(iter(self._owing))._close()

    def data_received(self, data: bytes) -> None:
        seconds = self.config.client_timeout
        if self._deadline:
            left = self._deadline.when() - self.loop.time()
            seconds = min(seconds, left + len(data) / _SLOWEST_BYTES_A_SECOND)
        super().data_received(data)
        self._expect(seconds)

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._expect(None if self.conn.their_state is h11.IDLE else self.config.client_timeout)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._expect_nothing()

    def _expect(self, seconds: float | None) -> None:
        """If the client owes us something, it has so long. With None, the keep-alive timeout applies."""
        self._expect_nothing()
        is_ours = not self.transport.is_closing() and self.transport.get_protocol() is self
        if is_ours and self.conn.their_state in (h11.IDLE, h11.SEND_BODY):
            self._owing[self] = None
            self._deadline = None if seconds is None else self.loop.call_later(seconds, self._expire)

    def _expect_nothing(self) -> None:
        self._owing.pop(self, None)
        if self._deadline:
            self._deadline.cancel()
        self._deadline = None

    def _expire(self) -> None:
        if self.flow.read_paused:  # It is the app that is slow to take the body.
            self._expect(self.config.client_timeout)
        else:
            self._close()

    def _close(self) -> None:
        self._expect_nothing()
        self.transport.close()


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """`Process` handles them. It goes on serving while it drains."""
        return nullcontext()


def _allow_many_connections() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _MAX_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _MAX_OPEN_FILES)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def serve_forever(app: Gateway, listener: socket.socket, client_timeout: float) -> None:
    _allow_many_connections()
    config = _Config(
        app,
        interface="asgi3",
        lifespan="off",
        loop="asyncio",
        # Given, or uvicorn would read WEB_CONCURRENCY. For more processes, start more servers.
        workers=1,
        http=_Http,
        h11_max_incomplete_event_size=_MAX_HEAD_BYTES,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        ws=_WebSocket,
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        ws_ping_interval=None,  # Socket.IO has its own pings.
        proxy_headers=False,  # `api/proxy.py` decides which proxies to trust.
        server_header=False,
        access_log=False,
        log_config=None,
    )
    config.client_timeout = client_timeout
    _Server(config).run([listener])
