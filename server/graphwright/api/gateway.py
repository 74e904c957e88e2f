"""The ASGI app. It checks where each request comes from, and hands it to the sockets or to Flask."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http import HTTPStatus

from flask import Flask

from graphwright.api.access import SameOrigin
from graphwright.api.capacity import PLACE, Capacity
from graphwright.api.json_app import refuse
from graphwright.api.sockets import Sockets
from graphwright.api.wsgi_bridge import Message, Receive, Send, answer, environ_of
from graphwright.errors import Refusal, not_found

_PAUSE_SECONDS = 0.25


class Gateway:
    def __init__(self, flask: Flask, sockets: Sockets, same_origin: SameOrigin, capacity: Capacity) -> None:
        self.flask, self.sockets, self.capacity = flask, sockets, capacity
        self._same_origin = same_origin
        self._threads = ThreadPoolExecutor(capacity.threads, thread_name_prefix="request")

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        environ = environ_of(scope)
        try:
            self._same_origin.require(environ)
            if scope["path"].rstrip("/") == "/socket.io":
                await self.sockets.serve(scope, environ, receive, send)
            elif scope["type"] == "websocket":
                raise not_found("socket")
            else:
                with self.capacity.enter() as environ[PLACE]:
                    await answer(self.flask, self._threads, environ, receive, partial(_send_paced, send))
        except Refusal as refusal:
            await _send_refusal(refusal, scope, send)


async def _send_paced(send: Send, message: Message) -> None:
    """A client that ignores Retry-After would keep the server busy refusing it. The pause takes no thread."""
    if message.get("status") == HTTPStatus.TOO_MANY_REQUESTS:
        await asyncio.sleep(_PAUSE_SECONDS)
    await send(message)


async def _send_refusal(refusal: Refusal, scope: Message, send: Send) -> None:
    response = refuse(refusal, scope["path"])
    kind = "websocket.http.response" if scope["type"] == "websocket" else "http.response"
    headers = [(name.lower().encode(), value.encode()) for name, value in response.headers]
    await send({"type": f"{kind}.start", "status": response.status_code, "headers": headers})
    await send({"type": f"{kind}.body", "body": response.get_data()})
