"""OpenAI: Chat Completions, and the Responses API."""

from openai.types.audio.transcription_create_params import TranscriptionCreateParamsBase
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming

from .base import INPUT_TOKENS, OUTPUT_TOKENS, require
from .compatible import Compatible, calls_of, format_type, require_json_word, require_paired_calls
from .media import MB, Media
from .openai_responses import Responses
from .openai_rules import check_definition, check_effort, require_known, require_supported


class OpenAI(Responses, Compatible):
    provider = "openai"
    models = ("gpt-5.6-terra", "gpt-4.1-mini", "gpt-audio")
    embedding_model = "text-embedding-3-small"

    def routes(self):
        return {
            **super().routes(),
            f"POST {self.base_path}/responses": self.responses,
            f"POST {self.base_path}/audio/transcriptions": self.transcriptions,
        }

    def transcriptions(self, request):
        """openai/types/audio: transcription_create_params.py and transcription.py"""
        self.requests.append(request)
        self.require_model(request.model, ("gpt-transcribe", "whisper-1"))
        fields, (name, data) = [key.removesuffix("[]") for key in request.json], request.json["file"]
        require_known(fields, TranscriptionCreateParamsBase)
        by_tokens = request.model == "gpt-transcribe"
        require_supported(("language" if by_tokens else "languages") not in fields, "language")
        format = name.rpartition(".")[2]
        formats = ("flac", "mp3", "mp4", "mpeg", "mpga", "m4a", "ogg", "wav", "webm")
        require(format in formats, f"Invalid file format. Supported formats: {formats}")
        require(len(data) <= 25 * MB, "Maximum content size limit (26214400) exceeded", 413)  # reported
        request.media = [Media(f"audio/{format}", data)]
        tokens = {"type": "tokens", "input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
        usage = tokens if by_tokens else {"type": "duration", "seconds": 60}
        return {"text": self.next_reply(request).text, "usage": usage}

    def reasons(self, request):
        return request.model not in ("gpt-4.1-mini", "gpt-audio")

    def takes(self, request, part_type):
        return part_type in (["input_audio"] if request.model == "gpt-audio" else ["image_url", "file"])

    def thinks(self, request):
        effort = request.json.get("reasoning_effort") or (request.json.get("reasoning") or {}).get("effort")
        return self.reasons(request) and effort != "none"

    def check_chat(self, request):
        body = request.json
        require_known(body, CompletionCreateParamsStreaming)
        check_effort(body, body.get("reasoning_effort"), self.reasons(request), "reasoning_effort")
        # openai: completion_create_params.py
        require_supported(not self.reasons(request) or body.get("max_tokens") is None, "max_tokens")
        require(
            request.stream or not body.get("stream_options"),
            "The 'stream_options' parameter is only allowed when 'stream' is enabled.",
        )
        require_json_word(request)
        for tool in body.get("tools") or ():
            check_definition("function", tool["function"], tool["function"].get("parameters"))
        if format_type(request) == "json_schema":
            output = body["response_format"]["json_schema"]
            request.schema = check_definition("response_format", output, output["schema"])
        # The rest are reported.
        require(
            not (request.tools and self.thinks(request)),
            f"Function tools with reasoning_effort are not supported for {request.model} in "
            "/v1/chat/completions. Use /v1/responses or set reasoning_effort to 'none'.",
            param="reasoning_effort",
        )
        for name in ("tool_choice", "parallel_tool_calls"):
            require(
                request.tools or name not in body, f"'{name}' is only allowed when 'tools' are specified."
            )
        for message in body["messages"]:
            require(message.get("tool_calls") != [], "Invalid 'tool_calls': empty array.")
            has_content = message.get("content") is not None or calls_of(message)
            require(has_content, "Invalid value for 'content': expected a string, got null.")
        require_paired_calls(body["messages"])

    def message(self, request, reply):
        """A refusal has a key of its own, and ends with "stop" ("Structured model outputs")."""
        message = super().message(request, reply)
        if reply.finish == "refusal":
            return {**message, "content": None, "refusal": reply.text}
        return {**message, "content": reply.content or (None if reply.calls else ""), "refusal": None}

    def ending(self, reply):
        return {"finish_reason": "stop"} if reply.finish == "refusal" else super().ending(reply)
