"""Anthropic's Messages API. The shapes are those of anthropic/types, and of "Streaming messages"."""

import json
import re
from itertools import groupby, takewhile

from .base import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    Failure,
    StandIn,
    Stream,
    has_type,
    new_id,
    pieces,
    require,
    sse,
    subschemas,
    text_of,
)
from .media import COMMON_IMAGES, MB, media, require_request_size

# message_create_params.py, and the sampling settings that older models take
_PARAMETERS = {
    *(
        "model",
        "messages",
        "max_tokens",
        "system",
        "stream",
        "tools",
        "tool_choice",
        "thinking",
        "output_config",
    ),
    *(
        "stop_sequences",
        "metadata",
        "cache_control",
        "container",
        "diagnostics",
        "inference_geo",
        "service_tier",
    ),
    *("speed", "temperature", "top_p", "top_k"),
}
# "Claude API errors"
_ERRORS = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    500: "api_error",
    504: "timeout_error",
    529: "overloaded_error",
}
# "Structured outputs schema rules"
_UNSUPPORTED = {
    *("oneOf", "not", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "maxItems", "uniqueItems"),
}
_FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid")


class Anthropic(StandIn):
    provider = "anthropic"
    models = ("claude-sonnet-5-6", "claude-haiku-4-5")

    def routes(self):
        return {"POST /v1/messages": self.chat, "GET /v1/models": self.list_models}

    def authorize(self, request):
        """The SDK sends the key as a bearer token (anthropic/_client.py)."""
        key = request.headers.get("x-api-key") or request.headers.get("Authorization", "").removeprefix(
            "Bearer "
        )
        require(key == self.api_key, "invalid x-api-key", 401)
        require(request.headers.get("anthropic-version"), "anthropic-version: header is required")

    def error(self, failure):
        kind = _ERRORS.get(failure.status, "api_error" if failure.status >= 500 else "invalid_request_error")
        return {
            "type": "error",
            "error": {"type": kind, "message": failure.message},
            "request_id": new_id("req_"),
        }

    def list_models(self, request):
        facts = {"type": "model", "created_at": "2026-01-01T00:00:00Z"}
        data = [{"id": name, "display_name": name, **facts} for name in self.models]
        return {"data": data, "has_more": False, "first_id": self.models[0], "last_id": self.models[-1]}

    def is_current(self, request):
        return request.model == self.models[0]

    def thinks(self, request):
        return self.is_current(request) or _thinking(request).get("type") == "enabled"

    def chat(self, request):
        body, turns = request.json, _turns(request.json["messages"])
        request.stream = bool(body.get("stream"))
        request.read([("system", text_of(body.get("system"))), *_messages(turns)])
        request.tools = [tool["name"] for tool in body.get("tools") or ()]
        request.may_call_tools = bool(request.tools) and (body.get("tool_choice") or {}).get("type") != "none"
        request.schema = ((body.get("output_config") or {}).get("format") or {}).get("schema")
        self.requests.append(request)
        require(request.model in self.models, f"model: {request.model}", 404)
        self.check_settings(request)
        _check_schemas(request)
        self.check_messages(request)
        _check_results(turns)
        request.media = _media(request, turns)
        self.check_thinking(request, turns)
        reply = self.next_reply(request)
        message = self.message(request, reply, _prefix(request, turns))
        if not request.stream:
            return message
        return Stream([sse({"type": kind, **facts}, kind) for kind, facts in self.events(message, reply)])

    def check_settings(self, request):
        """From the migration guides to Claude Sonnet 5.5 and 5.6, and "Troubleshooting thinking"."""
        body, thinking, current = request.json, _thinking(request), self.is_current(request)
        for name in body:
            require(
                name in _PARAMETERS or request.headers["anthropic-beta"],
                f"{name}: Extra inputs are not permitted",
            )
        require(body.get("max_tokens") is not None, "max_tokens: Field required")
        modes = (None, "adaptive") if current else (None, "enabled", "disabled")
        require(
            thinking.get("type") in modes,
            f'"thinking.type.{thinking.get("type")}" is not supported for this model.',
        )
        if thinking.get("type") == "enabled":
            fits = 1024 <= thinking["budget_tokens"] < body["max_tokens"]
            require(fits, "`thinking.budget_tokens` must be at least 1024, and less than `max_tokens`.")
        require(
            "block_binding" not in thinking
            or "thinking-binding-controls" in request.headers.get("anthropic-beta", ""),
            "thinking.block_binding: Extra inputs are not permitted",
        )
        effort = (body.get("output_config") or {}).get("effort")
        require(current or not effort, "This model does not support the effort parameter.")
        require(
            effort in (None, "low", "medium", "high", "xhigh", "max"),
            f"output_config.effort: invalid '{effort}'",
        )
        require(0 <= (body.get("temperature") or 0) <= 1, "temperature: range: 0..1")
        if self.thinks(request):
            require(body.get("temperature") in (None, 1), "`temperature` is not supported for this model.")
            require(body.get("top_k") is None, "`top_k` is not supported for this model.")
            require((body.get("top_p") or 1) >= 0.95, "`top_p` is not supported for this model.")
            forced = (body.get("tool_choice") or {}).get("type") in ("any", "tool")
            require(not forced, 'tool_choice: type "tool" and "any" are not supported for this model.')

    def check_messages(self, request):
        """Prefill is in "Claude API errors"; the rest are reported."""
        messages, current = request.json["messages"], self.is_current(request)
        require(messages, "messages: at least one message is required")
        require(
            not current or messages[-1]["role"] != "assistant",
            "This model does not support assistant message prefill. "
            "The conversation must end with a user message.",
        )
        for n, message in enumerate(messages):
            roles = ("user", "assistant", "system") if current and n else ("user", "assistant")
            require(message["role"] in roles, f'messages.{n}: Unexpected role "{message["role"]}".')
            require(message["content"], f"messages.{n}: all messages must have non-empty content")
            for block in _blocks(message):
                is_blank = block["type"] == "text" and not block["text"].strip()
                require(not is_blank, f"messages.{n}: text content blocks must contain non-whitespace text")
                is_odd = block["type"] == "tool_use" and not re.fullmatch(r"[a-zA-Z0-9_-]+", block["id"])
                require(
                    not is_odd, f"messages.{n}.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'"
                )

    def check_thinking(self, request, turns):
        """Blocks come back unchanged, and after an unchanged prefix ("Preserved thinking")."""
        binding = _thinking(request).get("block_binding") or {}
        is_bound = self.is_current(request) and binding.get("prefix_mismatch_behavior") != "drop_block"
        for n, (_, blocks) in enumerate(turns):
            prefix, thoughts = _prefix(request, turns[:n]), _of_type(blocks, "thinking")
            for block in thoughts:
                issued = self.issued.get(block.get("signature"))
                invalid = f"messages.{n}.content.0: Invalid `signature` in `thinking` block"
                require(issued and issued["thinking"] == block.get("thinking"), invalid)
                require(
                    not is_bound or issued["prefix"] == prefix,
                    f"{invalid}. The block is bound to a different conversation. Remove the block, or set "
                    '`thinking.block_binding.prefix_mismatch_behavior` to "drop_block".',
                )
            for call in _of_type(blocks, "tool_use"):
                if not thoughts and (issued := self.issued.get(call["id"])):
                    # Once its prefix has changed, removing a block is what the docs advise.
                    require(
                        n != len(turns) - 2 or issued["prefix"] != prefix or not self.thinks(request),
                        "`thinking` blocks in the latest assistant message cannot be modified.",
                    )
                    self.dropped.append(call["name"])

    def message(self, request, reply, prefix):
        refuses = reply.finish in ("refusal", "filter")
        text = (
            [{"type": "text", "text": reply.content}] if reply.content and reply.finish != "refusal" else []
        )
        calls = [{"type": "tool_use", "id": new_id("toolu_"), "name": n, "input": a} for n, a in reply.calls]
        thoughts = []
        if self.thinks(request):
            display = _thinking(request).get("display") or (
                "omitted" if self.is_current(request) else "summarized"
            )
            thinking, signature = "" if display == "omitted" else reply.reasoning, new_id("Eq")
            thoughts = [{"type": "thinking", "thinking": thinking, "signature": signature}]
            for key in (signature, *(call["id"] for call in calls)):
                self.issued[key] = {"thinking": thinking, "prefix": prefix}
        reason = "max_tokens" if reply.finish == "length" else "tool_use" if calls else "end_turn"
        return {
            "id": new_id("msg_"),
            "type": "message",
            "role": "assistant",
            "model": request.model,
            "content": [*thoughts, *text, *calls],
            "stop_reason": "refusal" if refuses else reason,
            "stop_details": {"type": "refusal", "category": None, "explanation": reply.text or None}
            if refuses
            else None,
            "stop_sequence": None,
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
        }

    def events(self, message, reply):
        ending = {key: message[key] for key in ("stop_reason", "stop_details", "stop_sequence")}
        usage = {**message["usage"], "output_tokens": 1}
        yield (
            "message_start",
            {"message": {**message, **dict.fromkeys(ending), "content": [], "usage": usage}},
        )
        yield "ping", {}
        for index, block in enumerate(message["content"]):
            empty, kind, key, text = {
                "thinking": (
                    {"thinking": "", "signature": ""},
                    "thinking_delta",
                    "thinking",
                    block.get("thinking"),
                ),
                "text": ({"text": ""}, "text_delta", "text", block.get("text")),
                "tool_use": (
                    {"input": {}},
                    "input_json_delta",
                    "partial_json",
                    json.dumps(block.get("input")),
                ),
            }[block["type"]]
            # A call's first delta is empty, and without arguments it is the only one.
            parts = ["", *pieces(text if block["input"] else "")] if "input" in block else pieces(text)
            deltas = [{"type": kind, key: part} for part in parts]
            deltas += (
                [{"type": "signature_delta", "signature": block["signature"]}] if "signature" in block else []
            )
            yield "content_block_start", {"index": index, "content_block": {**block, **empty}}
            yield from (("content_block_delta", {"index": index, "delta": delta}) for delta in deltas)
            yield "content_block_stop", {"index": index}
        if reply.fails_midway:
            yield "error", self.error(Failure(reply.text, 529))
        else:
            yield "message_delta", {"delta": ending, "usage": message["usage"]}
            yield "message_stop", {}


def _thinking(request):
    return request.json.get("thinking") or {}


def _blocks(message):
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _of_type(blocks, kind):
    return [block for block in blocks if block["type"] == kind]


def _turns(messages):
    """Neighbours with the same role are one turn (message_create_params.py)."""
    runs = groupby(messages, lambda message: message["role"])
    return [(role, [block for message in run for block in _blocks(message)]) for role, run in runs]


def _messages(turns):
    for role, blocks in turns:
        results = _of_type(blocks, "tool_result")
        yield from (("tool", text_of(result.get("content"))) for result in results)
        if len(results) < len(blocks):
            yield role, text_of(blocks)


def _media(request, turns):
    """image_block_param.py and document_block_param.py, with the limits in "Vision"."""
    require_request_size(request, 32 * MB)
    rules, found = {"image": (COMMON_IMAGES, 5 * MB), "document": (["application/pdf"],)}, []
    for block in (block for _, blocks in turns for block in blocks):
        require(
            block["type"] not in ("audio", "input_audio", "file"), f"Input tag '{block['type']}' is invalid"
        )
        if block["type"] in rules:
            found.append(media(block["source"]["media_type"], block["source"]["data"], *rules[block["type"]]))
    sides = [max(each.image.size) for each in found if each.type in COMMON_IMAGES]
    is_small = max(sides, default=0) <= (2000 if len(sides) > 20 else 8000)
    require(is_small and len(sides) <= 100, "At least one of the image dimensions exceed max allowed size")
    return found


def _prefix(request, turns):
    """What a thinking block is bound to."""
    tools = [
        (tool["name"], tool.get("description"), tool["input_schema"])
        for tool in request.json.get("tools") or ()
    ]
    calls = [(call["name"], call["input"]) for _, blocks in turns for call in _of_type(blocks, "tool_use")]
    return text_of(request.json.get("system")), tools, list(_messages(turns)), calls


def _check_results(turns):
    """Results come first in the turn right after their calls ("Handle tool calls")."""
    waiting = set()
    for n, (_, blocks) in enumerate([*turns, ("user", [])]):
        leading = {
            block["tool_use_id"] for block in takewhile(lambda one: one["type"] == "tool_result", blocks)
        }
        missing = f"messages.{n}: `tool_use` ids were found without `tool_result` blocks immediately after"
        require(waiting <= leading, f"{missing}: {waiting - leading}")
        for result in _of_type(blocks, "tool_result"):
            require(
                result["tool_use_id"] in waiting,
                f"messages.{n}: unexpected `tool_use_id` in `tool_result` blocks",
            )
        waiting = {call["id"] for call in _of_type(blocks, "tool_use")}


def _check_schemas(request):
    enforced = [("output_config.format.schema", request.schema)]
    for n, tool in enumerate(request.json.get("tools") or ()):
        place, schema = f"tools.{n}.custom", tool["input_schema"]
        # "Define tools", tool_param.py, and a reported error
        require(
            re.fullmatch(r"[a-zA-Z0-9_-]{1,128}", tool["name"]), f"{place}.name: String should match pattern"
        )
        require(schema.get("type") == "object", f"{place}.input_schema.type: Input should be 'object'")
        composed = schema.keys() & {"oneOf", "allOf", "anyOf"}
        require(
            not composed, f"{place}: input_schema does not support oneOf, allOf, or anyOf at the top level"
        )
        enforced += [(place, schema)] if tool.get("strict") else []
    for place, schema in enforced:
        for path, part in subschemas(schema):
            own = "#/" + "/".join(path[:2])
            faults = {
                f"{sorted(part.keys() & _UNSUPPORTED)}": part.keys() & _UNSUPPORTED,
                "an object whose 'additionalProperties' is not false": has_type(part, "object")
                and part.get("additionalProperties") is not False,
                "'minItems' other than 0 or 1": part.get("minItems", 0) > 1,
                f"format '{part.get('format')}'": part.get("format") not in (None, *_FORMATS),
                "'anyOf' beside 'type' or 'properties'": "anyOf" in part
                and part.keys() & {"type", "properties"},
                "a complex type in 'enum'": any(isinstance(one, dict | list) for one in part.get("enum", ())),
                "a recursive schema": part.get("$ref") in ("#", own),
            }
            for fault, found in faults.items():
                require(not found, f"{place}: At {path}, {fault} is not supported")
