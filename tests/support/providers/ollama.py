"""Ollama: its own API (api/types.go, server/routes.go), and its /v1 ("OpenAI compatibility")."""

import base64
import json

import filetype

from .base import INPUT_TOKENS, OUTPUT_TOKENS, Failure, Stream, pieces, require
from .compatible import Compatible, calls_of, format_type
from .media import media


class Ollama(Compatible):
    """It takes no key, has no filter, and can't be told not to call the tools that it is given."""

    provider = "ollama"
    models = ("qwen3:8b", "llama3.2:latest")
    embedding_model = "nomic-embed-text:latest"
    reasoning_key = "reasoning"

    @property
    def connection(self):
        return {**super().connection, "base_url": self.url}

    def routes(self):
        return {
            **super().routes(),
            "POST /api/chat": self.native_chat,
            "POST /api/embed": self.native_embed,
            "POST /api/show": self.show,
            "GET /api/tags": self.tags,
        }

    def authorize(self, request):
        pass

    def answer(self, method, request):
        try:
            return super().answer(method, request)
        except Failure as failure:
            failure.details["native"] = not request.path.startswith("/v1")
            raise

    def error(self, failure):
        if failure.details.get("native"):
            return {"error": failure.message}  # "Errors"
        return super().error(Failure(failure.message, failure.status))

    def require_model(self, name, known):
        require(name in known or f"{name}:latest" in known, f"model '{name}' not found", 404)

    def tags(self, request):
        names = [*self.models, self.embedding_model]
        return {"models": [{"name": name, "model": name, "size": 1, "digest": "0" * 64} for name in names]}

    def show(self, request):
        self.require_model(request.model, self.models)
        thinking = ["thinking"] if request.model == self.models[0] else []
        return {"capabilities": ["completion", "tools", *thinking], "model_info": {}}

    def native_embed(self, request):
        vectors = [one["embedding"] for one in self.embeddings(request)["data"]]
        return {"model": request.model, "embeddings": vectors, "prompt_eval_count": len(vectors)}

    def thinks(self, request):
        is_off = request.json.get("think") is False or request.json.get("reasoning_effort") == "none"
        return request.model == self.models[0] and not is_off

    def require_thinking(self, request, asked):
        require(not asked or request.model == self.models[0], f'"{request.model}" does not support thinking')

    def check_chat(self, request):
        request.may_call_tools = bool(request.tools)
        self.require_thinking(request, request.json.get("reasoning_effort") not in (None, "none"))
        if format_type(request) == "json_schema":
            request.schema = request.json["response_format"]["json_schema"]["schema"]

    def call_parts(self, call):
        yield call

    def ending(self, reply):
        return {
            "finish_reason": "length" if reply.finish == "length" else "tool_calls" if reply.calls else "stop"
        }

    def native_chat(self, request):
        body, output = request.json, request.json.get("format")
        request.stream = body.get("stream") is not False
        request.read((message["role"], message.get("content") or "") for message in body["messages"])
        request.tools = [tool["function"]["name"] for tool in body.get("tools") or ()]
        request.may_call_tools = bool(request.tools)
        request.schema = output if isinstance(output, dict) else None
        self.requests.append(request)
        self.require_model(request.model, self.models)
        self.check_native(request)
        images = [image for message in body["messages"] for image in message.get("images") or ()]
        kinds = [filetype.guess_mime(base64.b64decode(image)) for image in images]
        request.media = [
            media(*each, ["image/jpeg", "image/png"]) for each in zip(kinds, images, strict=True)
        ]
        reply = self.next_reply(request)

        def line(done=False, **message):
            message = {
                "role": "assistant",
                "content": "",
                **{key: one for key, one in message.items() if one},
            }
            ending = {
                "done_reason": "length" if reply.finish == "length" else "stop",
                "prompt_eval_count": INPUT_TOKENS,
                "eval_count": OUTPUT_TOKENS,
            }
            head = {"model": request.model, "created_at": "2026-01-01T00:00:00Z"}
            return {**head, "message": message, "done": done, **(ending if done else {})}

        thinking = reply.reasoning if self.thinks(request) else ""
        calls = [{"function": {"name": name, "arguments": arguments}} for name, arguments in reply.calls]
        if not request.stream:
            return line(done=True, thinking=thinking, content=reply.content, tool_calls=calls)
        lines = [
            *(line(thinking=piece) for piece in pieces(thinking)),
            *(line(content=piece) for piece in pieces(reply.content)),
            *(line(tool_calls=[call]) for call in calls),
            {"error": reply.text} if reply.fails_midway else line(done=True),
        ]
        return Stream([json.dumps(one) + "\n" for one in lines], "application/x-ndjson")

    def check_native(self, request):
        body = request.json
        self.require_thinking(request, body.get("think"))
        require(
            request.schema is not None or body.get("format") in (None, "", "json"),
            'invalid format: expected "json" or a valid JSON Schema object',
        )
        for message in body["messages"]:
            is_text = isinstance(message.get("content") or "", str)
            require(is_text, "json: cannot unmarshal array into Go struct field ChatRequest.messages.content")
            for call in calls_of(message):
                is_object = isinstance(call["function"].get("arguments", {}), dict)
                require(is_object, "json: cannot unmarshal string into Go struct field function.arguments")
