"""Live events over Socket.IO: signing in, and what a client may send."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any
from urllib.parse import parse_qs

import socketio
from flask import Flask
from pydantic import BaseModel, ValidationError

from graphwright.accounts.person import Person
from graphwright.accounts.tokens import signed_out
from graphwright.api.access import identify
from graphwright.api.capacity import STREAMING, Capacity
from graphwright.api.permissions import require_role
from graphwright.api.rules import SOCKET_EVENTS
from graphwright.api.shapes import Count
from graphwright.api.socket_link import Link
from graphwright.api.watchers import Watchers
from graphwright.api.wsgi_bridge import Message, Receive, Send, environ_of
from graphwright.errors import NotFound, Refusal, Unavailable, bad_input, not_found
from graphwright.runs.views import require_brief_run
from graphwright.storage.database import Database

Handler = Callable[[Link, Any], None]

MAX_MESSAGE_BYTES = 64 * 1024
_SIGN_IN_SECONDS = 10

log = logging.getLogger(__name__)


class Watch(BaseModel):
    run: str
    after: Count | None = 0


def _event_handlers(database: Database, watchers: Watchers) -> dict[str, Handler]:
    """Add a new socket event here, and its rule in `rules.py`."""

    def watch(link: Link, message: Any) -> None:
        try:
            wanted = Watch.model_validate(message)
        except ValidationError:
            raise bad_input("Send {run, after}.") from None
        database.fetch(require_brief_run, wanted.run)
        watchers.watch(link, wanted.run, wanted.after or 0)

    def unwatch(link: Link, message: Any) -> None:
        if isinstance(message, dict) and isinstance(message.get("run"), str):
            watchers.unwatch(link, message["run"])

    return {"watch": watch, "unwatch": unwatch, "watch_inbox": lambda link, _: watchers.watch_inbox(link)}


class Sockets:
    """A socket needs no thread. It takes one of the server's places only once it has signed in."""

    def __init__(self, app: Flask, database: Database, capacity: Capacity, client_timeout: float) -> None:
        self._app, self._capacity = app, capacity
        self._sign_in_seconds = min(_SIGN_IN_SECONDS, client_timeout)
        self._watchers = Watchers(database, self._sign_out)
        self.handlers = _event_handlers(database, self._watchers)
        # By Engine.IO's id: every link, and the deadlines of those that haven't signed in, oldest first.
        self._links: dict[str, Link] = {}
        self._strangers: dict[str, asyncio.TimerHandle] = {}
        self.server = socketio.AsyncServer(
            async_mode="asgi",
            async_handlers=False,
            cors_allowed_origins=[],  # The gateway has already checked the origin.
            max_http_buffer_size=MAX_MESSAGE_BYTES,
            http_compression=False,
        )
        self.server.on("connect", self._sign_in)
        self.server.on("*", self._receive)
        self.server.on("disconnect", self._disconnected)
        self._also_on("connect", self._opened)
        self._also_on("disconnect", self._closed)

    async def serve(self, scope: Message, receive: Receive, send: Send) -> None:
        self._loop = asyncio.get_running_loop()
        ids = parse_qs(scope["query_string"].decode("latin-1")).get("sid")
        if ids is None:
            self._capacity.require_room(STREAMING)
        link = self._links.get(ids[0]) if ids else None
        try:
            async with link.request() if link else nullcontext():
                await self.server.handle_request(scope, receive, send)
        except TimeoutError:
            if scope["type"] == "http":
                raise not_found("socket") from None

    def _also_on(self, event: str, handler: Callable[[str], None]) -> None:
        """Socket.IO tells only of clients that try to sign in. Engine.IO, beneath it, tells of all."""
        own = self.server.eio.handlers[event]

        async def both(id: str, detail: Any) -> None:
            await own(id, detail)
            handler(id)

        self.server.eio.on(event, both)

    def _opened(self, id: str) -> None:
        self._links[id] = Link(self.server.eio, id, self._watchers.catch_up)
        self._strangers[id] = self._loop.call_later(self._sign_in_seconds, self._turn_away, id)
        if len(self._strangers) > max(self._capacity.cap, 100):
            self._turn_away(next(iter(self._strangers)))

    def _closed(self, id: str) -> None:
        self._end_deadline(id)
        link = self._links.pop(id)
        link.closed()
        self._watchers.leave(link)

    def _end_deadline(self, id: str) -> None:
        if deadline := self._strangers.pop(id, None):
            deadline.cancel()

    def _turn_away(self, id: str) -> None:
        self._end_deadline(id)
        self._links[id].close()

    def _engine_id(self, client: str) -> str:
        return str(self.server.manager.eio_sid_from_sid(client, "/"))

    async def _sign_in(self, client: str, environ: dict[str, Any], auth: Any = None) -> bool:
        id = self._engine_id(client)
        if (link := self._links.get(id)) is None or link.is_closing:
            return False
        self._end_deadline(id)
        try:
            person = await asyncio.to_thread(self._identify, environ["asgi.scope"], auth)
            if person is None or link.is_closing:
                link.close()
                return False
            link.place, link.person = self._capacity.enter(STREAMING), person
        except Exception as error:
            await self._drop(id, error)
            return False
        self._watchers.join(link)
        return True

    def _identify(self, scope: Message, auth: Any) -> Person | None:
        with self._app.request_context(environ_of(scope)):
            return identify(auth.get("token") if isinstance(auth, dict) else None)

    async def _receive(self, event: Any, client: str, message: Any = None, *_: Any) -> dict[str, Any]:
        id = self._engine_id(client)
        try:
            if (link := self._links.get(id)) is None or link.person is None:
                raise signed_out()
            if event not in self.handlers:
                raise NotFound("not-found", f"The events are: {', '.join(self.handlers)}.")
            require_role(link.person, SOCKET_EVENTS.get(event))
            await asyncio.to_thread(self.handlers[event], link, message)
        except Refusal as refusal:
            return {"error": {"code": refusal.code, "message": refusal.message}}
        except Exception as error:
            await self._drop(id, error)
        return {}

    async def _drop(self, id: str, error: Exception) -> None:
        """Closes the connection without an answer. A client then reconnects, which a refusal would stop."""
        if not isinstance(error, Unavailable):
            log.error("A socket's request failed", exc_info=error)
        if socket := self.server.eio.sockets.get(id):
            await socket.close(wait=False)

    def _disconnected(self, client: str, _reason: Any) -> None:
        if link := self._links.get(self._engine_id(client)):
            link.close()

    def _sign_out(self, link: Link) -> None:
        """Any thread may call it."""

        async def disconnect() -> None:
            if client := self.server.manager.sid_from_eio_sid(link.id, "/"):
                await self.server.disconnect(client)

        asyncio.run_coroutine_threadsafe(disconnect(), self._loop)
