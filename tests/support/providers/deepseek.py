"""DeepSeek. Its models think unless they are told not to."""

from .base import INPUT_TOKENS, require
from .compatible import (
    Compatible,
    calls_of,
    forces_tool,
    format_type,
    require_json_word,
    require_paired_calls,
)


class DeepSeek(Compatible):
    provider = "deepseek"
    models = ("deepseek-flash", "deepseek-v4-pro")
    reasoning_key = "reasoning_content"
    keep_alive = ": keep-alive\n\n"  # "Rate Limit"

    def routes(self):
        return {pattern.replace("/v1", "(/v1)?"): handler for pattern, handler in super().routes().items()}

    def authorize(self, request):
        message = "Authentication Fails, Your api key is invalid"
        require(self.has_key(request), message, 401, type="authentication_error")

    def require_model(self, name, known):
        require(name in known, "Model Not Exist", code="invalid_request_error")  # reported, as a 400

    def takes(self, request, part_type):
        return part_type == "image_url" and request.model == "deepseek-flash"  # langchain_deepseek/data

    def thinks(self, request):
        disabled = (request.json.get("thinking") or {}).get("type") == "disabled"
        return not disabled and request.json.get("reasoning_effort") != "none"

    def check_chat(self, request):
        messages = request.json["messages"]
        # "Create Chat Completion" and "JSON Output"; the words are reported.
        require(format_type(request) != "json_schema", "This response_format type is unavailable now")
        require(
            not (self.thinks(request) and forces_tool(request)),
            "Thinking mode does not support this tool_choice",
        )
        require(
            all(one["role"] != "developer" for one in messages), "messages.role: unknown variant `developer`"
        )
        require_json_word(request)
        require_paired_calls(messages)
        if not (request.tools and self.thinks(request)):
            return
        # "Thinking Mode": with tools, every turn's reasoning goes back in full, also of turns without a call.
        for message in (one for one in messages if one["role"] == "assistant"):
            sent = message.get("reasoning_content")
            require(
                sent is not None
                and all(self.issued.get(call["id"], sent) == sent for call in calls_of(message)),
                "The `reasoning_content` in the thinking mode must be passed back to the API.",
            )

    def message(self, request, reply):
        message = super().message(request, reply)
        if self.thinks(request):
            reasoning = message.setdefault("reasoning_content", "Let me see.")
            self.issued |= {call["id"]: reasoning for call in calls_of(message)}
        return message

    def deltas(self, message):
        for delta in super().deltas(message):
            yield {"content": None, "reasoning_content": None, **delta}

    def last_chunks(self, request, last):
        """Usage comes with the finish reason (the sample in "Create Chat Completion")."""
        yield {**last, "usage": self.usage(request)}

    def usage(self, request):
        return {
            **super().usage(request),
            "prompt_cache_hit_tokens": 0,
            "prompt_cache_miss_tokens": INPUT_TOKENS,
        }
