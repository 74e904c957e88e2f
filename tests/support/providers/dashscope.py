"""Alibaba Cloud's Model Studio (DashScope), in its compatible mode."""

from dataclasses import replace

from .base import Failure, require
from .compatible import Compatible, forces_tool, format_type, require_json_word, require_paired_calls
from .media import MB, from_url


def _inspection(side, words=""):
    """The filter is an error, on the way in and on the way out ("Error codes")."""
    code = "data_inspection_failed"
    return Failure(words or f"{side} data may contain inappropriate content.", code=code, type=code)


def _is_stopped(reply):
    return reply.finish in ("filter", "refusal")


class DashScope(Compatible):
    provider = "dashscope"
    base_path = "/compatible-mode/v1"
    models = ("qwen3.8-max", "qwen-plus", "qwen3-32b", "qwen3-asr-flash")
    embedding_model = "text-embedding-v4"
    reasoning_key = "reasoning_content"
    part_types = ("text", "image_url", "input_audio")

    def audio(self, data, format=None):
        """Its `data` is a URL ("Audio file recognition (Qwen-ASR) API reference")."""
        return from_url(data, ["audio/wav", "audio/mp3"], 10 * MB)

    def thinks(self, request):
        return request.json.get("enable_thinking", request.model != "qwen-plus")  # "Deep thinking"

    def error(self, failure):
        code = "invalid_parameter_error" if failure.status == 400 else None
        return super().error(Failure(failure.message, failure.status, **{"code": code, **failure.details}))

    def check_chat(self, request):
        messages, thinks = request.json["messages"], self.thinks(request)
        # "Error codes"
        require(
            request.stream or not (thinks and request.model == "qwen3-32b"),
            "parameter.enable_thinking must be set to false for non-streaming calls",
        )
        require(
            format_type(request) in (None, "text") or not thinks or request.model == "qwen3.8-max",
            "Json mode response is not supported when enable_thinking is true",
        )
        if request.model == "qwen3-asr-flash":  # "Audio file recognition (Qwen-ASR) API reference"
            kinds = [part["type"] for part in messages[-1]["content"]]
            require(kinds == ["input_audio"], "The dedicated task `asr` does not support this input.")
        # "Structured output"
        require_json_word(request)
        if format_type(request) == "json_schema" and request.model != "qwen3-32b":
            request.schema = request.json["response_format"]["json_schema"]["schema"]
        # The rest are reported.
        require(
            not (thinks and forces_tool(request)),
            "The tool_choice parameter does not support being set to required or object in thinking mode",
        )
        require(
            all(message["role"] != "developer" for message in messages),
            "developer is not one of ['system', 'assistant', 'user', 'tool', 'function']",
        )
        require(request.json.get("tools") != [], "[] is too short - 'tools'")
        require_paired_calls(messages)

    def embeddings(self, request):
        """Reported."""
        texts = request.json["input"]
        texts = [texts] if isinstance(texts, str) else texts
        require(all(isinstance(text, str) for text in texts), "contents is neither str nor list of str.")
        require(len(texts) <= 10, "batch size is invalid, it should not be larger than 10.")
        return super().embeddings(request)

    def failure(self, request, reply):
        if reply.blocks_prompt:
            return _inspection("Input", reply.text)
        if _is_stopped(reply) and not request.stream:
            return _inspection("Output", reply.text)
        return super().failure(request, reply)

    def next_reply(self, request):
        reply = super().next_reply(request)
        return replace(reply, fails_midway=True) if _is_stopped(reply) else reply

    def stream_error(self, reply, head):
        if _is_stopped(reply):
            return self.error(_inspection("Output", reply.text))
        return super().stream_error(reply, head)

    def deltas(self, message):
        for delta in super().deltas(message):
            yield {"content": None, "reasoning_content": None, **delta}

    def call_parts(self, call):
        """Later parts have an empty id (the streamed sample in "Function calling")."""
        for part in super().call_parts(call):
            yield {"id": "", "type": "function", **part}
