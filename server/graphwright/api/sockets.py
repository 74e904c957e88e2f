"""Live events over Socket.IO. A watcher is a cursor into the log, so it misses and repeats nothing."""

import logging
import threading
from typing import Any, cast

from flask import Flask, request
from flask_socketio import SocketIO, join_room
from pydantic import BaseModel, ValidationError

from graphwright.api.access import caller
from graphwright.api.shapes import Count
from graphwright.runs import events
from graphwright.runs.engine import Engine
from graphwright.runs.listing import count_approvals
from graphwright.runs.refusal import Refusal
from graphwright.runs.views import require_run

_INBOX = "inbox"
_PAGE = 500

log = logging.getLogger(__name__)


class Watch(BaseModel):
    run: str
    after: Count | None = 0


class Watchers:
    """One thread sends to everyone, which keeps each watcher's events in order."""

    def __init__(self, engine: Engine, socket: SocketIO) -> None:
        self._engine, self._socket = engine, socket
        # Run, then client, to a one-item list with the last seq sent. Watching again makes a new list.
        self._cursors: dict[str, dict[str, list[int]]] = {}
        self._stale: set[str] = set()
        self._changed = threading.Condition()
        engine.database.listeners.append(self.refresh)
        threading.Thread(target=self._serve, name="watchers", daemon=True).start()

    def refresh(self, topics: set[str]) -> None:
        with self._changed:
            self._stale |= {topic for topic in topics if topic in self._cursors or topic == events.APPROVALS}
            if self._stale:
                self._changed.notify()

    def watch(self, client: str, run: str, after: int) -> None:
        with self._changed:
            self._cursors.setdefault(run, {})[client] = [after]
        self.refresh({run})

    def unwatch(self, client: str, run: str | None = None) -> None:
        with self._changed:
            for watched in list(self._cursors) if run is None else {run} & self._cursors.keys():
                self._cursors[watched].pop(client, None)
                if not self._cursors[watched]:
                    del self._cursors[watched]

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._stale)
                work = {topic: dict(self._cursors.get(topic, {})) for topic in self._stale}
                self._stale = set()
            for topic, cursors in work.items():
                try:
                    self._send_count() if topic == events.APPROVALS else self._send_events(topic, cursors)
                except Exception:
                    log.exception("Sending to watchers failed")

    def _send_count(self) -> None:
        with self._engine.database.read() as session:
            self._socket.emit("inbox", {"pending": count_approvals(session, "pending")}, to=_INBOX)

    def _send_events(self, run: str, cursors: dict[str, list[int]]) -> None:
        for after in {cursor[0] for cursor in cursors.values()}:
            with self._engine.database.read() as session:
                page = events.read(session, run, after, _PAGE)
            here = {client: cursor for client, cursor in cursors.items() if cursor[0] == after}
            for event in page:
                message = event.model_dump(mode="json")
                for client, cursor in here.items():
                    self._socket.emit("event", message, to=client)
                    cursor[0] = event.seq
            if len(page) == _PAGE:
                self.refresh({run})


def _client() -> str:
    return str(cast(Any, request).sid)


def attach_sockets(app: Flask, engine: Engine) -> None:
    # SameOrigin has judged the origin by now.
    socket = SocketIO(app, async_mode="threading", async_handlers=False, cors_allowed_origins=[])
    watchers = Watchers(engine, socket)

    @socket.on("connect")
    def connect(auth: Any = None) -> bool:
        return caller(auth.get("token") if isinstance(auth, dict) else None) is not None

    @socket.on("watch")
    def watch(message: Any = None) -> dict[str, Any]:
        try:
            wanted = Watch.model_validate(message)
            with engine.database.read() as session:
                require_run(session, wanted.run)
        except ValidationError:
            return {"error": {"code": "bad-input", "message": "Send {run, after}."}}
        except Refusal as refusal:
            return {"error": {"code": refusal.code, "message": refusal.message}}
        watchers.watch(_client(), wanted.run, wanted.after or 0)
        return {}

    @socket.on("unwatch")
    def unwatch(message: Any = None) -> None:
        if isinstance(message, dict) and isinstance(message.get("run"), str):
            watchers.unwatch(_client(), message["run"])

    @socket.on("watch_inbox")
    def watch_inbox(message: Any = None) -> None:
        join_room(_INBOX)
        watchers.refresh({events.APPROVALS})

    @socket.on("disconnect")
    def disconnect(reason: Any = None) -> None:
        watchers.unwatch(_client())
