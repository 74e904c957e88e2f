"""OpenAI's Responses API. The shapes are those of the SDK's openai/types/responses."""

from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

from .base import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    REASONING_TOKENS,
    Stream,
    as_json,
    new_id,
    pieces,
    require,
    sse,
    text_of,
)
from .media import COMMON_IMAGES, MB, from_url, parts_of, require_request_size
from .openai_rules import check_definition, check_effort, require_known


class Responses:
    """The part of a stand-in that serves /responses."""

    def responses(self, request):
        body = request.json
        items = body["input"]
        items = [{"role": "user", "content": items}] if isinstance(items, str) else items
        request.stream = bool(body.get("stream"))
        request.read([("system", body.get("instructions")), *_messages(items)])
        request.tools = [tool["name"] for tool in body.get("tools") or ()]
        request.may_call_tools = bool(request.tools) and body.get("tool_choice") != "none"
        self.requests.append(request)
        self.require_model(request.model, self.models)
        self.check_settings(request)
        self.check_items(items, body.get("store") is not False)
        _check_calls(items)
        require_request_size(request, 50 * MB)
        request.media = list(_media(items))
        reply = self.next_reply(request)
        response = self.response(request, reply)
        if not request.stream:
            return response
        events = enumerate(_events(response, reply))
        return Stream(
            [sse({"type": kind, "sequence_number": n, **facts}, kind) for n, (kind, facts) in events]
        )

    def check_settings(self, request):
        body = request.json
        require_known(body, ResponseCreateParamsStreaming)
        check_effort(
            body, (body.get("reasoning") or {}).get("effort"), self.reasons(request), "reasoning.effort"
        )
        for tool in body.get("tools") or ():
            check_definition("function", tool, tool.get("parameters"))
        output = (body.get("text") or {}).get("format") or {}
        if output.get("type") == "json_schema":
            request.schema = check_definition("response_format", output, output["schema"])
        # The rest are reported.
        require(
            output.get("type") != "json_object" or request.mentions("json"),
            "Response input messages must contain the word 'json' in some form to use 'text.format' of type "
            "'json_object'.",
        )
        require(
            (body.get("max_output_tokens") or 16) >= 16,
            "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16.",
        )
        require(
            self.reasons(request) or "reasoning.encrypted_content" not in (body.get("include") or ()),
            "Encrypted content is not supported with this model.",
            param="include",
        )

    def check_items(self, items, store):
        """All are reported."""
        seen = set()
        for item in items:
            name, kind = item.get("id"), item.get("type", "message")
            require(not name or name not in seen, f"Duplicate item found with id {name}.")
            prefix = {"message": "msg", "function_call": "fc", "reasoning": "rs"}.get(kind, "")
            require(
                not name or name.startswith(prefix),
                f"Invalid id '{name}'. Expected an ID that begins with '{prefix}'.",
            )
            if kind == "reasoning":
                self.check_reasoning(item, store)
            elif (origin := self.issued.get(name or item.get("call_id"))) and origin["id"] not in seen:
                # The service knows which reasoning an item had only by the item's id.
                message = (
                    f"Item '{name}' of type '{kind}' was provided without its required 'reasoning' item: "
                )
                require(not name, f"{message}'{origin['id']}'.", param="input")
                if kind == "function_call":
                    self.dropped.append(item["name"])
            seen.add(name)

    def check_reasoning(self, item, store):
        require(
            "summary" in item, "Missing required parameter: 'summary'.", code="missing_required_parameter"
        )
        origin = self.issued.get(item.get("id"), {})
        if encrypted := item.get("encrypted_content"):
            message = f"The encrypted content for item {item.get('id')} could not be verified."
            require(encrypted in self.issued, message, code="invalid_encrypted_content")
        else:
            message = f"Item '{item['id']}' not found. Items are not persisted when `store` is set to false."
            require(store and origin.get("stored"), message, 404, param="input")

    def response(self, request, reply):
        body, output, done = request.json, [], {"status": "completed"}
        if reply.finish == "refusal":
            part = {"type": "refusal", "refusal": reply.text}
        else:
            part = {"type": "output_text", "text": reply.content, "annotations": [], "logprobs": []}
        if reply.content:
            output.append(
                {"id": new_id("msg_"), "type": "message", "role": "assistant", "content": [part], **done}
            )
        for name, arguments in reply.calls:
            call = {"call_id": new_id("call_"), "name": name, "arguments": as_json(arguments)}
            output.append({"id": new_id("fc_"), "type": "function_call", **call, **done})
        if self.thinks(request):
            output.insert(0, self.reasoning_item(body, reply, output))
        cut = {"length": "max_output_tokens", "filter": "content_filter"}.get(reply.finish)
        return {
            "id": new_id("resp_"),
            "object": "response",
            "created_at": 0,
            "model": request.model,
            "status": "incomplete" if cut else "completed",
            "incomplete_details": cut and {"reason": cut},
            "error": None,
            "output": output,
            "parallel_tool_calls": True,
            "tool_choice": body.get("tool_choice", "auto"),
            "tools": body.get("tools", []),
            "text": {"format": {"type": "text"}, **(body.get("text") or {})},
            "usage": {
                "input_tokens": INPUT_TOKENS,
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens": OUTPUT_TOKENS,
                "output_tokens_details": {
                    "reasoning_tokens": REASONING_TOKENS if self.thinks(request) else 0
                },
                "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
            },
        }

    def reasoning_item(self, body, reply, following):
        """A summary comes only on request; the encrypted content by default (ResponseReasoningItem)."""
        shown = reply.reasoning and (body.get("reasoning") or {}).get("summary")
        summary = [{"type": "summary_text", "text": reply.reasoning}] if shown else []
        item = {
            "id": new_id("rs_"),
            "type": "reasoning",
            "summary": summary,
            "encrypted_content": new_id("gAAAA"),
        }
        origin = {"id": item["id"], "stored": body.get("store") is not False}
        for one in (item, *following):
            self.issued |= {one[key]: origin for key in ("id", "call_id", "encrypted_content") if key in one}
        return item


def _messages(items):
    """An assistant's text and the calls that follow it are one message, as in the other APIs."""
    role = None
    for item in items:
        if "role" in item:
            role = item["role"]
            yield role, text_of(item["content"])
        elif item["type"] == "function_call_output":
            role = "tool"
            yield role, text_of(item["output"])
        elif item["type"] == "function_call" and role != "assistant":
            role = "assistant"
            yield role, ""


def _media(items):
    """response_input_content_param.py"""
    for part in (part for item in items if item.get("role") == "user" for part in parts_of(item)):
        require(
            part["type"] in ("input_text", "input_image", "input_file"), f"Invalid value: '{part['type']}'."
        )
        if part["type"] == "input_image":
            require(part.get("detail"), "Missing required parameter: 'detail'.")
            yield from_url(part["image_url"], COMMON_IMAGES, 20 * MB)
        elif part["type"] == "input_file":
            require(part.get("filename"), "Missing required parameter: 'filename'.")
            yield from_url(part["file_data"], ["application/pdf"])


def _check_calls(items):
    """Reported."""
    calls, outputs = (
        {item["call_id"] for item in items if item.get("type") == kind}
        for kind in ("function_call", "function_call_output")
    )
    require(calls <= outputs, f"No tool output found for function call {calls - outputs}.")
    require(outputs <= calls, f"No tool call found for function call output with call_id {outputs - calls}.")


def _events(response, reply):
    begun = {**response, "status": "in_progress", "incomplete_details": None, "output": [], "usage": None}
    yield "response.created", {"response": begun}
    yield "response.in_progress", {"response": begun}
    for index, item in enumerate(response["output"]):
        empty = {
            "reasoning": {"summary": [], "encrypted_content": item.get("encrypted_content", "")[:12]},
            "message": {"content": [], "status": "in_progress"},
            "function_call": {"arguments": "", "status": "in_progress"},
        }[item["type"]]
        yield "response.output_item.added", {"output_index": index, "item": {**item, **empty}}
        for kind, facts in _item_events(item):
            yield f"response.{kind}", {"item_id": item["id"], "output_index": index, **facts}
        yield "response.output_item.done", {"output_index": index, "item": item}
    if reply.fails_midway:
        error = {"code": "server_error", "message": reply.text}
        yield "response.failed", {"response": {**begun, "status": "failed", "error": error}}
    else:
        yield f"response.{response['status']}", {"response": response}


def _item_events(item):
    def written(kind, key, text, **place):
        yield from ((f"{kind}.delta", {**place, "delta": piece}) for piece in pieces(text))
        yield f"{kind}.done", {**place, key: text}

    def in_part(frame, kind, part, **place):
        key = "refusal" if kind == "refusal" else "text"
        yield f"{frame}.added", {**place, "part": {**part, key: ""}}
        yield from written(kind, key, part[key], **place)
        yield f"{frame}.done", {**place, "part": part}

    for part in item.get("summary", ()):
        yield from in_part("reasoning_summary_part", "reasoning_summary_text", part, summary_index=0)
    for part in item.get("content", ()):
        yield from in_part("content_part", part["type"], part, content_index=0)
    if "arguments" in item:
        yield from written("function_call_arguments", "arguments", item["arguments"])
