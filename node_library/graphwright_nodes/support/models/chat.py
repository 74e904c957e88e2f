"""Calls a chat model on the server, where the reply streams to watchers and is recorded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from graphwright_nodes.kit import Connection, Context, DocumentReader, File, Files, Json
from graphwright_nodes.support.loading import load
from graphwright_nodes.support.models.file_names import newest_files, with_attachments
from graphwright_nodes.support.models.history import attached, conversation, history_start
from graphwright_nodes.support.models.meter import Meter
from graphwright_nodes.support.models.recording import request_summary
from graphwright_nodes.support.models.request import ModelRequest
from graphwright_nodes.support.models.settings import ModelSettings, with_model
from graphwright_nodes.support.models.shapes import correction


@dataclass(frozen=True)
class Conversation:
    messages: list[Json]
    # The same with a reference in place of the history, so that the log of a long chat stays small.
    logged: list[Json]


@dataclass
class Chat:
    context: Context
    settings: ModelSettings
    # The node's connection, and then its fallback.
    connections: list[Connection]
    # What the attempt's first request adds about the last attempt's reply.
    correction: list[Json]
    # The files that the model must get. Others may be only named to it.
    needed: Sequence[File] = ()
    _shown: Any = None

    @classmethod
    async def open(cls, context: Context, settings: ModelSettings) -> Self:
        model = settings.model and await context.render(settings.model)
        connections = [with_model(await context.connection(settings.connection, "openai"), model)]
        if settings.fallback:
            connections.append(with_model(await context.connection(settings.fallback, "openai"), None))
        return cls(context, settings, connections, correction(context.last_error))

    async def conversation(self, system: str | None, prompt: str | None, rule: str | None) -> Conversation:
        """`system` and `prompt` are templates, and `rule` is plain text to follow the instructions."""
        context, settings = self.context, self.settings
        system, prompt = [await context.render(text) if text else None for text in (system, prompt)]
        history = (context.state[settings.history] if settings.history else None) or []
        limits = settings.history_messages, settings.history_tokens
        files = await context.evaluate(settings.attachments) if settings.attachments else None
        messages = with_attachments(conversation(system, history, prompt, rule, *limits), files)
        self.needed = newest_files(messages)
        reference = {"history": settings.history, "start": history_start(history, *limits)}
        first = [message for message in messages[:1] if message["role"] == "system"]
        asked = with_attachments(conversation(prompt=prompt), files)
        return Conversation(messages, [*first, *[reference] * bool(history), *asked])

    def record(self, sent: Conversation) -> None:
        self.context.record("model", model=self.connections[0].model, messages=sent.logged + self.correction)

    async def ask(self, request: ModelRequest) -> Json:
        """The whole reply, as `ask_model` gives it. This adds the node's settings to `request`."""
        context, options = self.context, self.settings.request_options()
        messages, self.correction = [*request.messages, *self.correction], []
        request = replace(request, messages=messages, node_timeout=context.timeout, **options)

        async def work() -> Json:
            await load("graphwright_nodes.support.models.ask")
            from graphwright_nodes.support.models.ask import ask_model

            if any(map(attached, messages)):
                self._shown = self._shown or await shown_files(context, self.needed)
            sent = replace(request, files=self._shown)
            return await ask_model(context.http, self.connections, sent, context, Meter(context))

        about = {"model": self.connections[0].model, "schema": request.schema, **options}
        return await context.outside(
            "model", request_summary(request.messages, request.offered, **about), work
        )


async def shown_files(context: Context, needed: Sequence[File]) -> Any:
    """The `files` of a `ModelRequest`. Call it only within `outside`."""
    await load("graphwright_nodes.support.models.attachments")
    from graphwright_nodes.support.models.attachments import ShownFiles
    from graphwright_nodes.support.models.file_forms import FileForms
    from graphwright_nodes.support.models.image_child import converted_in_child, drawn_in_child

    forms = FileForms(
        context.service(Files), context.service(DocumentReader), converted_in_child, drawn_in_child
    )
    return ShownFiles(forms, needed, context.record)
