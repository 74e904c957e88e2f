"""Chat Completions, models and embeddings in OpenAI's format, which most services speak with an accent."""

import base64
import struct

from .base import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    REASONING_TOKENS,
    Failure,
    StandIn,
    Stream,
    as_json,
    new_id,
    pieces,
    require,
    sse,
    text_of,
)
from .media import COMMON_IMAGES, MB, from_url, media, parts_of


def format_type(request):
    return (request.json.get("response_format") or {}).get("type")


def forces_tool(request):
    return request.json.get("tool_choice") not in (None, "auto", "none")


def calls_of(message):
    return message.get("tool_calls") or []


def require_json_word(request):
    require(
        format_type(request) != "json_object" or request.mentions("json"),
        "'messages' must contain the word 'json' in some form, "
        "to use 'response_format' of type 'json_object'.",
        param="messages",
    )


def require_paired_calls(messages):
    """Reported of OpenAI, DeepSeek and DashScope, in much the same words."""
    waiting = []
    for message in [*messages, {"role": "user"}]:
        if message["role"] == "tool":
            require(
                message.get("tool_call_id") in waiting,
                "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'.",
            )
            waiting.remove(message["tool_call_id"])
        else:
            require(
                not waiting,
                "An assistant message with 'tool_calls' must be followed by tool messages responding to each "
                f"'tool_call_id'. The following tool_call_ids did not have response messages: {waiting}",
            )
            waiting = [call["id"] for call in calls_of(message)]


class Compatible(StandIn):
    """A subclass gives `check_chat` and `thinks`, and overrides what its service does differently."""

    base_path = "/v1"
    reasoning_key = None
    keep_alive = ""
    part_types = ("text", "image_url")
    audio_formats = ("wav", "mp3")  # openai: chat_completion_content_part_input_audio_param.py

    def routes(self):
        routes = {"POST {}/chat/completions": self.chat, "GET {}/models": self.list_models}
        if self.embedding_model:
            routes["POST {}/embeddings"] = self.embeddings
        return {pattern.format(self.base_path): handler for pattern, handler in routes.items()}

    def has_key(self, request):
        return request.headers.get("Authorization") == f"Bearer {self.api_key}"

    def authorize(self, request):
        require(self.has_key(request), "Incorrect API key provided.", 401, code="invalid_api_key")

    def error(self, failure):
        kind = "server_error" if failure.status >= 500 else "invalid_request_error"
        return {
            "error": {
                "message": failure.message,
                "type": kind,
                "param": None,
                "code": None,
                **failure.details,
            }
        }

    def require_model(self, name, known):
        message = f"The model `{name}` does not exist or you do not have access to it."
        require(name in known, message, 404, code="model_not_found")

    def list_models(self, request):
        names = filter(None, [*self.models, self.embedding_model])
        data = [{"id": name, "object": "model", "created": 0, "owned_by": "system"} for name in names]
        return {"object": "list", "data": data}

    def embeddings(self, request):
        self.require_model(request.model, [self.embedding_model])
        texts = request.json["input"]
        vectors = [self.embed(text) for text in ([texts] if isinstance(texts, str) else texts)]
        if request.json.get("encoding_format") == "base64":
            vectors = [base64.b64encode(struct.pack(f"<{len(one)}f", *one)).decode() for one in vectors]
        data = [{"object": "embedding", "index": n, "embedding": vector} for n, vector in enumerate(vectors)]
        usage = {"prompt_tokens": len(data), "total_tokens": len(data)}
        return {"object": "list", "model": request.model, "data": data, "usage": usage}

    def chat(self, request):
        body = request.json
        request.stream = bool(body.get("stream"))
        request.read((message["role"], text_of(message.get("content"))) for message in body["messages"])
        request.tools = [tool["function"]["name"] for tool in body.get("tools") or ()]
        request.may_call_tools = bool(request.tools) and body.get("tool_choice") != "none"
        self.requests.append(request)
        self.require_model(request.model, self.models)
        self.check_chat(request)
        request.media = list(self.media_in(request))
        reply = self.next_reply(request)
        message = self.message(request, reply)
        head = {"id": new_id("chatcmpl-"), "created": 0, "model": request.model, "system_fingerprint": "fp_0"}
        if request.stream:
            chunks = self.chunks(request, reply, message, {**head, "object": "chat.completion.chunk"})
            end = [] if reply.fails_midway else ["data: [DONE]\n\n"]
            return Stream([self.keep_alive, *map(sse, chunks), *end])
        choice = {"index": 0, "message": message, **self.ending(reply)}
        return {**head, "object": "chat.completion", "choices": [choice], "usage": self.usage(request)}

    def media_in(self, request):
        """openai: chat_completion_content_part_param.py. Other roles take only text."""
        for message in request.json["messages"]:
            for part in (part for part in parts_of(message) if part["type"] != "text"):
                require(
                    message["role"] == "user", "Image URLs are only allowed for messages with role 'user'."
                )
                require(
                    self.takes(request, part["type"]), f"unknown variant `{part['type']}`, expected `text`"
                )
                if part["type"] == "image_url":
                    yield from_url(part["image_url"]["url"], COMMON_IMAGES, 20 * MB)
                elif part["type"] == "file":
                    require(part["file"].get("filename"), "Missing required parameter: 'file.file_id'.")
                    yield from_url(part["file"]["file_data"], ["application/pdf"])
                else:
                    yield self.audio(**part["input_audio"])

    def takes(self, request, part_type):
        return part_type in self.part_types

    def audio(self, data, format):
        return media(f"audio/{format}", data, [f"audio/{each}" for each in self.audio_formats])

    def message(self, request, reply):
        message = {"role": "assistant", "content": reply.content}
        if self.reasoning_key and reply.reasoning and self.thinks(request):
            message[self.reasoning_key] = reply.reasoning
        if reply.calls:
            functions = [{"name": name, "arguments": as_json(arguments)} for name, arguments in reply.calls]
            message["tool_calls"] = [
                {"id": new_id("call_"), "type": "function", "function": f} for f in functions
            ]
        return message

    def ending(self, reply):
        reasons = {"length": "length", "filter": "content_filter", "refusal": "content_filter"}
        return {"finish_reason": reasons.get(reply.finish, "tool_calls" if reply.calls else "stop")}

    def usage(self, request):
        return {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
            "completion_tokens_details": {
                "reasoning_tokens": REASONING_TOKENS if self.thinks(request) else 0
            },
        }

    def chunks(self, request, reply, message, head):
        for delta in self.deltas(message):
            yield {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
        if reply.fails_midway:
            yield self.stream_error(reply, head)
        else:
            last = {**head, "choices": [{"index": 0, "delta": {}, **self.ending(reply)}]}
            yield from self.last_chunks(request, last)

    def deltas(self, message):
        yield {"role": "assistant", "content": ""}
        for key in (self.reasoning_key, "content", "refusal"):
            yield from ({key: piece} for piece in pieces(message.get(key) or ""))
        for index, call in enumerate(calls_of(message)):
            yield from ({"tool_calls": [{"index": index, **part}]} for part in self.call_parts(call))

    def call_parts(self, call):
        yield {**call, "function": {**call["function"], "arguments": ""}}
        yield from ({"function": {"arguments": piece}} for piece in pieces(call["function"]["arguments"]))

    def last_chunks(self, request, last):
        """Usage comes only on request, in a chunk without choices (ChatCompletionStreamOptionsParam)."""
        yield last
        if (request.json.get("stream_options") or {}).get("include_usage"):
            yield {**last, "choices": [], "usage": self.usage(request)}

    def stream_error(self, reply, head):
        return self.error(Failure(reply.text, 500))
