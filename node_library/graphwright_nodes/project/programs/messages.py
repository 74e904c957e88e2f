"""LangChain's messages in the shape that a `messages` field has, with nothing left out."""

import json
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

MESSAGE_ROLES: dict[type[BaseMessage], str] = {
    HumanMessage: "user",
    AIMessage: "assistant",
    SystemMessage: "system",
    ToolMessage: "tool",
}


def message_fields(message: BaseMessage) -> dict[str, Any]:
    """Those that differ from their defaults."""
    defaults = {
        name: field.get_default(call_default_factory=True)
        for name, field in type(message).model_fields.items()
    }
    fields = {name: value for name, value in message if name not in defaults or value != defaults[name]}
    if "tool_calls" in fields:
        fields["tool_calls"] = list(map(_call_as_stored, fields["tool_calls"]))
    return {"role": MESSAGE_ROLES[type(message)], "content": message.content, **fields}


def _call_as_stored(call: Any) -> Any:
    """The arguments are text, unless that would change them."""
    try:
        text = json.dumps(call["args"], ensure_ascii=False, allow_nan=False)
        arguments = text if json.loads(text) == call["args"] else call["args"]
    except (TypeError, ValueError):
        arguments = call["args"]
    return {"type": "function", "id": call["id"], "function": {"name": call["name"], "arguments": arguments}}


def is_stored_message(value: Any) -> bool:
    return isinstance(value, dict) and "content" in value and value.get("role") in MESSAGE_ROLES.values()


def message_of(fields: dict[str, Any]) -> BaseMessage:
    kind = next(kind for kind, role in MESSAGE_ROLES.items() if role == fields["role"])
    given = {name: value for name, value in fields.items() if name not in ("role", "type", "tool_calls")}
    if fields.get("tool_calls"):
        given["tool_calls"] = list(map(_call_of, fields["tool_calls"]))
    return kind(**{**given, "content": "" if fields["content"] is None else fields["content"]})


def _call_of(stored: Any) -> Any:
    if "function" not in stored:
        return stored
    arguments = stored["function"]["arguments"]
    arguments = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
    return {"name": stored["function"]["name"], "args": arguments, "id": stored.get("id")}
