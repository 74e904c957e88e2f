"""OpenRouter. The shapes are those of its SDK's components, and of "Errors and Debugging"."""

from .base import INPUT_TOKENS, OUTPUT_TOKENS, Failure, new_id, pieces, require, text_of
from .compatible import Compatible, calls_of, format_type, require_paired_calls
from .openai_rules import check_definition

_GEMINI, _CLAUDE, _GPT = "google/gemini-3.8-flash", "anthropic/claude-sonnet-5", "openai/gpt-4.1-mini"


class OpenRouter(Compatible):
    provider = "openrouter"
    base_path = "/api/v1"
    models = (_GEMINI, _CLAUDE, _GPT)
    embedding_model = "openai/text-embedding-3-small"
    reasoning_key = "reasoning"
    keep_alive = ": OPENROUTER PROCESSING\n\n" * 2  # "Streaming"
    part_types = ("text", "image_url", "file", "input_audio")
    audio_formats = ("wav", "mp3", "flac", "m4a", "ogg", "aiff", "aac")  # chatcontentaudio.py

    def routes(self):
        return {
            **super().routes(),
            "GET /api/v1/key": lambda _: {"data": {"label": "stand-in", "usage": 0}},
            "POST /api/v1/audio/transcriptions": self.transcriptions,
        }

    def transcriptions(self, request):
        """sttrequest.py and sttusage.py. It takes JSON, not a form."""
        self.requests.append(request)
        self.require_model(request.model, ["openai/whisper-1"])
        request.media = [self.audio(**request.json["input_audio"])]
        usage = {"cost": 0.001, "seconds": 1, "input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
        return {"text": self.next_reply(request).text, "usage": usage}

    def authorize(self, request):
        require(self.has_key(request) or request.path.endswith("/models"), "User not found.", 401)

    def require_model(self, name, known):
        require(name in known, f"{name} is not a valid model ID")  # reported, as a 400

    def error(self, failure):
        """A provider's own words are only in the metadata."""
        error = {"code": failure.details.get("code", failure.status), "message": failure.message}
        if provider := failure.details.get("provider"):
            metadata = {"raw": failure.message, "provider_name": provider}
            error |= {"message": "Provider returned error", "metadata": metadata}
        elif "metadata" in failure.details:
            error["metadata"] = failure.details["metadata"]
        return {"error": error}

    def failure(self, request, reply):
        if reply.blocks_prompt or reply.status == 403:
            flagged = request.messages[-1]["content"][:100]
            metadata = {"reasons": ["violence"], "flagged_input": flagged, "model_slug": request.model}
            words = (
                reply.text or f'{request.model} requires moderation. Your input was flagged for "violence".'
            )
            return Failure(words, 403, metadata={**metadata, "provider_name": "Google"})
        if reply.fails_midway and not request.stream:
            return Failure(reply.text, 200, code=502)
        return super().failure(request, reply)

    def list_models(self, request):
        modalities = {"modality": "text->text", "input_modalities": ["text"], "output_modalities": ["text"]}
        facts = {
            "created": 0,
            "context_length": 1_000_000,
            "architecture": modalities,
            "pricing": {"prompt": "0.000001", "completion": "0.000004"},
            "top_provider": {"is_moderated": True},
            "supported_parameters": ["tools", "tool_choice", "response_format", "structured_outputs"],
            "links": {"details": f"{self.base_path}/models"},
            **dict.fromkeys(["default_parameters", "per_request_limits", "supported_voices"]),
        }
        return {"data": [{"id": name, "name": name, "canonical_slug": name, **facts} for name in self.models]}

    def thinks(self, request):
        asked = request.json.get("reasoning") or {}
        is_off = asked.get("enabled") is False or asked.get("effort") == "none"
        return request.model == _GEMINI or (request.model == _CLAUDE and not is_off)

    def check_chat(self, request):
        messages = request.json["messages"]
        require_paired_calls(messages)
        if format_type(request) == "json_schema":
            output = request.json["response_format"]["json_schema"]
            if request.model == _GPT:
                request.schema = check_definition("response_format", output, output["schema"])
            else:
                request.schema = output["schema"]
        # "Reasoning Tokens": the details go back unchanged while tools are called. The words are reported.
        turn = max((n for n, message in enumerate(messages) if message["role"] == "user"), default=0)
        for message in messages[turn:]:
            if calls_of(message) and self.thinks(request):
                self.check_details(request.model, message)

    def check_details(self, model, message):
        details, issued = message.get("reasoning_details") or [], self.issued.get(calls_of(message)[0]["id"])
        if model == _GEMINI:
            # Google's placeholder stands for the signature of a call that another model made (reported).
            wanted = issued[-1]["data"] if issued else "skip_thought_signature_validator"
            require(
                wanted in [detail.get("data") for detail in details],
                "Gemini models require OpenRouter reasoning details to be preserved in each request. "
                "Upstream error: Function call is missing a thought_signature in functionCall parts.",
                provider="Google AI Studio",
            )
        elif issued:
            signed = [detail for detail in details if detail.get("signature") == issued[0].get("signature")]
            require(
                signed and text_of(details) == text_of(issued),
                "messages.1.content.0: Invalid `signature` in `thinking` block",
                provider="Anthropic",
            )

    def message(self, request, reply):
        message = super().message(request, reply)
        if not self.thinks(request):
            return message
        calls, text = calls_of(message), {"type": "reasoning.text", "text": reply.reasoning, "index": 0}
        if request.model == _CLAUDE:
            details = [{**text, "format": "anthropic-claude-v1", "signature": new_id("Eq")}]
        else:
            sealed = {
                "type": "reasoning.encrypted",
                "data": new_id("Ci"),
                "index": 1 if reply.reasoning else 0,
            }
            sealed |= {"id": calls[0]["id"]} if calls else {}
            details = [
                {**one, "format": "google-gemini-v1"} for one in (text, sealed) if one.get("text") != ""
            ]
        self.issued |= {call["id"]: details for call in calls}
        return {**message, "reasoning_details": details}

    def deltas(self, message):
        """Reasoning comes twice, as text and as details; its signature or encrypted form comes after it."""
        base, details = {"role": "assistant", "content": ""}, message.get("reasoning_details", ())
        for detail in (one for one in details if "text" in one):
            head = {key: detail[key] for key in ("type", "format", "index")}
            for piece in pieces(detail["text"]):
                yield {**base, "reasoning": piece, "reasoning_details": [{**head, "text": piece}]}
            if "signature" in detail:
                yield {**base, "reasoning_details": [{**head, "signature": detail["signature"]}]}
        yield from ({**base, **delta} for delta in super().deltas({**message, "reasoning": None}))
        yield from ({**base, "reasoning_details": [one]} for one in details if "data" in one)

    def ending(self, reply):
        reason = super().ending(reply)["finish_reason"]
        return {
            "finish_reason": reason,
            "native_finish_reason": "refusal" if reply.finish == "refusal" else reason,
        }

    def last_chunks(self, request, last):
        """Usage always comes, with its cost ("Usage Accounting")."""
        yield last
        choice = {"index": 0, "delta": {"role": "assistant", "content": ""}, "finish_reason": None}
        yield {**last, "choices": [choice], "usage": self.usage(request)}

    def usage(self, request):
        return {**super().usage(request), "cost": 0.000027}

    def stream_error(self, reply, head):
        choice = {"index": 0, "delta": {"content": ""}, "finish_reason": "error"}
        return {**head, **self.error(Failure(reply.text, 502)), "choices": [choice]}
