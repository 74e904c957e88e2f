"""Published chat workflows, as models of OpenAI's chat completions API."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from flask import Response, request
from pydantic import BaseModel, Field

from graphwright.api.access import workspace
from graphwright.api.capacity import STREAMING, WAITING, admit
from graphwright.api.chat_body import ChatBody
from graphwright.api.openai_errors import openai_error
from graphwright.api.permissions import caller, sender
from graphwright.api.refusals import STATUSES, RunFailed, TimedOut
from graphwright.api.run_reader import RunReader, run_reader
from graphwright.api.runs import IdempotencyHeader, idempotency_key, start
from graphwright.api.shapes import ById, Query, blueprint, database, use
from graphwright.api.streams import EVENT_STREAM, KEEP_ALIVE, event_stream, message
from graphwright.api.wsgi_bridge import CLIENT
from graphwright.errors import Conflict, NotFound, Refusal, bad_input
from graphwright.publishing.chats import LiveChat, live_chats
from graphwright.runs.pinning import PinnedDocuments
from graphwright.runs.receipts import request_hash
from graphwright.runs.starting import RunRequest
from graphwright.runs.tables import UNFINISHED
from graphwright.runs.views import Run, require_brief_run
from graphwright.triggers.caller_view import started_document
from graphwright.triggers.chat import ChatWorkflow, StopTexts, StreamedReply
from graphwright.triggers.chat_requests import ChatRequest, WaitingClients
from graphwright_nodes.kit import Json

routes = blueprint("chat", "/v1")

_CHUNK_CHARACTERS = 16_000
_COMPLETION = {"content": {"application/json": {"schema": {"type": "object"}}, "text/event-stream": {}}}


class ChatWait(Query):
    wait: float = Field(300, ge=0, le=3600, description="The timeout in seconds, unless you stream.")


class ChatModel(BaseModel):
    id: str
    name: str
    created: int
    object: Literal["model"] = "model"
    owned_by: str = "graphwright"


class ChatModels(BaseModel):
    data: list[ChatModel]
    object: Literal["list"] = "list"


def _available_chats() -> list[LiveChat]:
    key = caller()
    return database().fetch(live_chats, workspace(), key.workflow if key else None)


def _find(model: str) -> LiveChat:
    if caller():
        found = [chat for chat in _available_chats() if model in (chat.workflow, chat.name)]
    else:
        with database().read() as session:
            here = partial(live_chats, session, workspace())
            found = here(workflow=model) or here(name=model)
    if len(found) > 1:
        raise bad_input("Several workflows have this name. Give the id of one.", field="model")
    if not found:
        message = "No live workflow of this id or name has a messages field that is both input and output."
        raise NotFound("model_not_found", message, field="model")
    return found[0]


def _model(chat: LiveChat) -> ChatModel:
    return ChatModel(id=chat.workflow, name=chat.name, created=int(chat.published_at.timestamp()))


@routes.get("/models", responses={200: ChatModels})
def list_chat_models() -> ChatModels:
    """The live chat workflows"""
    return ChatModels(data=[_model(chat) for chat in _available_chats()])


@routes.get("/models/<path:id>", responses={200: ChatModel})
def get_chat_model(path: ById) -> ChatModel:
    """One live chat workflow"""
    return _model(_find(path.id))


@routes.post("/chat/completions", responses={200: {**EVENT_STREAM, **_COMPLETION}})
def complete_chat(query: ChatWait, header: IdempotencyHeader, body: ChatBody) -> Response | dict[str, Json]:
    """Run the live version on a conversation, and return the reply that it adds"""
    live = _find(body.model)
    chat = ChatWorkflow(live.workflow, use(PinnedDocuments).get(live.document))
    body.require_answerable()
    conversation = body.conversation()
    input = {**body.input, **chat.input(conversation)}
    admit(STREAMING if body.stream else WAITING)
    client = request.environ[CLIENT]
    run_request = RunRequest(chat.id, input, "live")
    chat_request = ChatRequest(
        use(WaitingClients),
        chat.id,
        request_hash([sender(), chat.id, header.key, conversation, body.input, body.user]),
        lambda: not client.is_over,
        is_retry=request.headers.get("X-Stainless-Retry-Count", 0, int) > 0,
    )
    with ExitStack() as cleanup:
        cleanup.callback(chat_request.close)
        run, is_new = start(run_request, idempotency_key(run_request, header) or chat_request)
        if not is_new:  # Another version may have been live then.
            chat = replace(
                chat, pinned=started_document(use(PinnedDocuments), database().fetch(require_brief_run, run))
            )
        completion = _Completion(
            run_reader(), chat, run, chat_request, StopTexts(body.stop_texts), int(time.time())
        )
        if not body.stream:
            return completion.response(query.wait)
        with_usage = bool(body.stream_options and body.stream_options.include_usage)
        response = event_stream(completion.chunks(with_usage))
        response.call_on_close(cleanup.pop_all().close)
        return response


@dataclass(frozen=True)
class _Completion:
    reader: RunReader
    chat: ChatWorkflow
    run: str
    request: ChatRequest
    stop: StopTexts
    created: int

    def response(self, seconds: float) -> dict[str, Json]:
        run = self._succeeded(seconds)
        reply = {
            "role": "assistant",
            "content": self.stop.finish(self.chat.reply(run.output)),
            "refusal": None,
            **self.chat.reply_files(run.output),
        }
        choice = {"index": 0, "message": reply, "logprobs": None, "finish_reason": self._finish_reason()}
        return {**self._head("chat.completion"), "choices": [choice], "usage": _usage(run)}

    def chunks(self, with_usage: bool) -> Iterator[bytes]:
        yield self._chunk({"role": "assistant", "content": ""})
        reply = StreamedReply(self.chat)
        for row, events in self.reader.follow(self.run, 0):
            text = self.stop.feed(reply.next_text(events)) if row.document == self.chat.pinned.hash else ""
            yield from self._content(text) if text else [KEEP_ALIVE]
        try:
            run = self._succeeded()
            if (rest := reply.unsent_part(self.chat.reply(run.output))) is None:
                reason = "The reply changed after a part of it was sent. The run's output has all of it."
                raise RunFailed("reply-changed", reason, run=self.run)
        except Refusal as refusal:
            yield message({"error": openai_error(STATUSES[type(refusal)], refusal.as_json())})
            return
        yield from self._content(self.stop.finish(rest))
        yield self._chunk(self.chat.reply_files(run.output), self._finish_reason())
        if with_usage and run.usage:
            yield message({**self._head("chat.completion.chunk"), "choices": [], "usage": _usage(run)})
        yield b"data: [DONE]\n\n"

    def _succeeded(self, wait: float = 0) -> Run:
        run = self.reader.run(self.run, wait, while_in=UNFINISHED)
        if run.finished_at:
            self.request.deliver()
        if run.error:
            raise RunFailed(run.error.code, run.error.message, run=run.id)
        if run.status == "cancelled":
            raise Conflict("cancelled", "The run was cancelled.", run=run.id)
        if run.status != "succeeded":
            reason = f"The run is still {run.status}. Get its output later from /api/runs/{run.id}."
            raise TimedOut("timeout", reason, run=run.id)
        return run

    def _finish_reason(self) -> str:
        was_cut = self.reader.database.fetch(self.chat.was_cut, self.run)
        return "length" if was_cut and not self.stop.is_cut else "stop"

    def _head(self, kind: str) -> dict[str, Json]:
        return {"id": self.run, "object": kind, "created": self.created, "model": self.chat.id}

    def _content(self, text: str) -> Iterator[bytes]:
        for at in range(0, len(text), _CHUNK_CHARACTERS):
            yield self._chunk({"content": text[at : at + _CHUNK_CHARACTERS]})

    def _chunk(self, delta: dict[str, Json], finish: str | None = None) -> bytes:
        choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish}
        return message({**self._head("chat.completion.chunk"), "choices": [choice]})


def _usage(run: Run) -> dict[str, int] | None:
    if (used := run.usage) is None:
        return None
    return {
        "prompt_tokens": used.input_tokens,
        "completion_tokens": used.output_tokens,
        "total_tokens": used.total_tokens,
    }
