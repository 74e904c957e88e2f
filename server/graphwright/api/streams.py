"""Server-sent events."""

from collections.abc import Iterator

from flask import Response
from pydantic_core import to_json

from graphwright.api.capacity import STREAMING, admit
from graphwright_nodes.kit import Json

EVENT_STREAM = {"description": "Server-sent events", "content": {"text/event-stream": {}}}
# A comment line. It stops proxies from timing out.
KEEP_ALIVE = b":\n\n"


def message(data: Json, *, event: str | None = None, id: int | None = None) -> bytes:
    head = (f"id: {id}\n" if id else "") + (f"event: {event}\n" if event else "")
    return head.encode() + b"data: " + to_json(data) + b"\n\n"


def event_stream(messages: Iterator[bytes]) -> Response:
    admit(STREAMING)
    # Without this header, nginx buffers the messages.
    return Response(messages, mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})
