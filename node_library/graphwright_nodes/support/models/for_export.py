"""Calls a chat model from an exported file."""

import sys
from dataclasses import replace
from typing import Any

from anyio.from_thread import start_blocking_portal

from graphwright_nodes.core.visit import VISIT
from graphwright_nodes.kit import Connection, Json, NodeError
from graphwright_nodes.support.http.exchange import new_client
from graphwright_nodes.support.models.ask import ask_model
from graphwright_nodes.support.models.request import ModelRequest
from graphwright_nodes.support.models.settings import with_model
from graphwright_nodes.support.models.shapes import correction


class Model:
    """`options` are those of a `ModelRequest`."""

    def __init__(
        self, connection: Connection, name: str = "", fallback: Any = None, meter: Any = None, **options: Any
    ) -> None:
        self.connections = [with_model(connection, name)]
        self.connections += [with_model(fallback, None)] if fallback else []
        self.meter, self.options = meter, options

    def ask(self, messages: list[Json], schema: Json = None) -> Json:
        """The reply as {text, calls}."""
        with start_blocking_portal() as portal:
            return portal.call(self.send, ModelRequest(messages, schema=schema))

    async def send(self, request: ModelRequest) -> Json:
        visit = VISIT.get()
        messages, visit.last_error = [*request.messages, *correction(visit.last_error)], None
        request = replace(request, messages=messages, node_timeout=visit.timeout, **self.options)
        if not request.files and any(message.get("attachments") for message in messages):
            advice = "Set the node's `attachments`, to [] if need be, and export it again."
            raise NodeError("no-file", f"This program was exported without the code for files. {advice}")
        async with new_client() as http:
            reply = await ask_model(http, self.connections, request, meter=self.meter)
        for mark in reply.get("marks", ()):
            print(f"The reply at `{visit.path}` is marked: {mark}", file=sys.stderr)
        return reply
