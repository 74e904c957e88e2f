"""Live events over Socket.IO: signing in, and what a client may send."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from typing import Any, cast
from urllib.parse import parse_qs
from wsgiref.types import WSGIEnvironment

from flask import Flask, request
from flask_socketio import SocketIO
from pydantic import BaseModel, ValidationError

from graphwright.accounts.person import Person
from graphwright.accounts.tokens import signed_out
from graphwright.api.access import identify
from graphwright.api.capacity import STREAMING, Capacity
from graphwright.api.permissions import require_role
from graphwright.api.placing import placed, text_in, things_in_message
from graphwright.api.rules import SOCKET_EVENTS
from graphwright.api.shapes import Count
from graphwright.api.socket_link import MAX_REQUESTS, Link
from graphwright.api.socket_outbox import Outbox
from graphwright.api.watchers import Watchers
from graphwright.api.websocket_bridge import WebSocket, driver
from graphwright.api.wsgi_bridge import Message, Receive, Send, answer
from graphwright.errors import NotFound, Refusal, Unavailable, bad_input
from graphwright.runs.views import require_brief_run
from graphwright.storage.database import Database
from graphwright.workflows.store import require_workflow

# It gets the person as they act in the message's workspace.
Handler = Callable[[Link, Person, Any], None]

MAX_MESSAGE_BYTES = 64 * 1024
_SIGN_IN_SECONDS = 10

log = logging.getLogger(__name__)


class Watch(BaseModel):
    run: str
    after: Count | None = 0


def _event_handlers(database: Database, watchers: Watchers) -> dict[str, Handler]:
    """Add a new socket event here, and its rule in `rules.py`."""

    def watch(link: Link, person: Person, message: Any) -> None:
        try:
            wanted = Watch.model_validate(message)
        except ValidationError:
            raise bad_input("Send {run, after}.") from None
        database.fetch(require_brief_run, wanted.run)
        watchers.watch(link, wanted.run, wanted.after or 0)

    def unwatch(link: Link, person: Person, message: Any) -> None:
        if isinstance(message, dict) and isinstance(message.get("run"), str):
            watchers.unwatch(link, message["run"])
        if isinstance(message, dict) and isinstance(message.get("workflow"), str):
            watchers.unwatch_workflow(link, message["workflow"])

    def watch_workflow(link: Link, person: Person, message: Any) -> None:
        if not (isinstance(message, dict) and isinstance(message.get("workflow"), str)):
            raise bad_input("Send {workflow}.")
        database.fetch(require_workflow, message["workflow"])
        watchers.watch_workflow(link, message["workflow"])

    return {
        "watch": watch,
        "unwatch": unwatch,
        "watch_inbox": lambda link, person, _: watchers.watch_inbox(link, person),
        "watch_workflow": watch_workflow,
    }


class Sockets:
    """A socket takes one of the server's places only once it has signed in."""

    def __init__(self, app: Flask, database: Database, capacity: Capacity, client_timeout: float) -> None:
        self._app, self._database, self._capacity = app, database, capacity
        self._sign_in_seconds = min(_SIGN_IN_SECONDS, client_timeout)
        self._watchers = Watchers(database, self._sign_out)
        self.handlers = _event_handlers(database, self._watchers)
        # By Engine.IO's id: every link, and those that haven't tried to sign in, oldest first.
        self._links: dict[str, Link] = {}
        self._strangers: dict[str, Link] = {}
        self._max_strangers = max(capacity.cap, 100)
        self._lock = threading.Lock()
        self._polling_threads = ThreadPoolExecutor(
            MAX_REQUESTS * (capacity.cap + self._max_strangers), "polling"
        )
        socketio = SocketIO(
            app,
            async_mode="threading",
            async_handlers=False,
            manage_session=False,
            cors_allowed_origins=[],  # The gateway has already checked the origin.
            max_http_buffer_size=MAX_MESSAGE_BYTES,
            http_compression=False,
        )
        socketio.on_event("connect", self._sign_in)
        socketio.on_event("*", self._receive)
        socketio.on_event("disconnect", self._disconnected)
        socketio.on_error_default(self._drop)
        self.server = cast(Any, socketio).server
        self._engine = self.server.eio
        self._engine._async = {**self._engine._async, "websocket": driver, "queue": Outbox}
        self._also_on("connect", self._opened)
        self._also_on("message", self._close_if_refused)
        self._also_on("disconnect", self._closed)

    async def serve(self, scope: Message, environ: WSGIEnvironment, receive: Receive, send: Send) -> None:
        self._loop = asyncio.get_running_loop()
        ids = parse_qs(environ["QUERY_STRING"]).get("sid")
        if ids is None:
            self._capacity.require_room(STREAMING)
        link = self._links.get(ids[0]) if ids else None
        if scope["type"] == "http":
            with link.request() if link else nullcontext():
                await answer(self._app, self._polling_threads, environ, receive, send)
            return
        websocket = WebSocket(receive, send)
        with link.request(websocket.close_soon) if link else nullcontext():
            await websocket.serve(self._app, environ)

    def _also_on(self, event: str, handler: Callable[[str], None]) -> None:
        """Socket.IO tells only of clients that try to sign in. Engine.IO, beneath it, tells of all."""
        own = self._engine.handlers[event]

        def both(id: str, detail: Any) -> None:
            try:
                own(id, detail)
            finally:
                handler(id)

        self._engine.on(event, both)

    def _opened(self, id: str) -> None:
        link = Link(self._engine, id, self._loop, self._watchers.catch_up)
        with self._lock:
            self._links[id] = self._strangers[id] = link
            if len(self._strangers) > self._max_strangers:
                self._strangers.pop(next(iter(self._strangers))).close()
        link.later(self._sign_in_seconds, partial(self._turn_away, id))

    def _turn_away(self, id: str) -> None:
        with self._lock:
            if link := self._strangers.pop(id, None):
                link.close()

    def _close_if_refused(self, id: str) -> None:
        """Only now has Socket.IO queued the refusal."""
        if (link := self._links.get(id)) and link.is_refused:
            link.close()

    def _closed(self, id: str) -> None:
        with self._lock:
            self._strangers.pop(id, None)
            if link := self._links.pop(id, None):
                link.closed()
                self._watchers.leave(link)

    def _sender(self) -> Link | None:
        return self._links.get(self.server.manager.eio_sid_from_sid(cast(Any, request).sid, "/"))

    def _sign_in(self, auth: Any = None) -> bool:
        if (link := self._sender()) is None:
            return False
        with self._lock:
            self._strangers.pop(link.id, None)
        person = identify(auth.get("token") if isinstance(auth, dict) else None)
        with self._lock:
            if person is None or link.is_closing:
                link.is_refused = True
                return False
            link.place, link.person = self._capacity.enter(STREAMING), person
            self._watchers.join(link)
        return True

    def _receive(self, event: Any, message: Any = None, *_: Any) -> dict[str, Any]:
        try:
            if (link := self._sender()) is None or link.person is None:
                raise signed_out()
            if event not in self.handlers:
                raise NotFound("not-found", f"The events are: {', '.join(self.handlers)}.")
            person = placed(
                self._database, link.person, things_in_message(message), text_in(message, "workspace")
            )
            require_role(person, SOCKET_EVENTS.get(event))
            with self._lock:
                link.roles |= {person}
            self.handlers[event](link, person, message)
        except Refusal as refusal:
            return {"error": {"code": refusal.code, "message": refusal.message}}
        return {}

    def _drop(self, error: BaseException) -> bool:
        """Closes the connection without an answer. A client then reconnects, which a refusal would stop."""
        if not isinstance(error, Unavailable):
            log.error("A socket's request failed", exc_info=error)
        if link := self._sender():
            self._engine.disconnect(link.id)
        return False

    def _disconnected(self, _reason: Any = None) -> None:
        if link := self._sender():
            link.close()

    def _sign_out(self, link: Link) -> None:
        if client := self.server.manager.sid_from_eio_sid(link.id, "/"):
            self.server.disconnect(client)
        link.close()
