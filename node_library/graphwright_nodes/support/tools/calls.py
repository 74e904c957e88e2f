"""What an agent does with a turn and its calls, and what the model is told of each call.

A turn is a model's reply, as `ask_model` gives it. A call is {id, name, args}, with JSON text as `args`.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from graphwright_nodes.core.schemas import misfit
from graphwright_nodes.core.values import parse_json, require_json
from graphwright_nodes.kit import Json, NodeError
from graphwright_nodes.support.models.shapes import repaired
from graphwright_nodes.support.tools.schemas import offered_schema, resolved

MAX_RESULT_CHARACTERS = 50_000


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Json
    run: Callable[[Any], Any]
    needs_approval: bool = False
    attaches_files: bool = False
    file_schema: Json = None  # If it takes files: `parameters` as they were before `taking_files`.

    def offer(self) -> Json:
        shown = offered_schema(self.parameters)
        return {"name": self.name, "description": self.description, "parameters": shown}

    def arguments(self, call: Json) -> Json:
        """What the tool gets: the call's arguments, with the defaults of those that it left out."""
        schema = self.parameters
        return repaired(with_defaults(repaired(arguments_of(call), schema), schema, schema), schema)


def with_defaults(value: Json, schema: Json, root: Json) -> Json:
    schema = resolved(schema, root)
    if isinstance(value, list):
        return [with_defaults(item, schema.get("items"), root) for item in value]
    if not isinstance(value, dict):
        return value
    listed = {key: resolved(part, root) for key, part in schema.get("properties", {}).items()}
    filled = {key: with_defaults(item, listed.get(key), root) for key, item in value.items()}
    return filled | {
        key: part["default"] for key, part in listed.items() if "default" in part and key not in value
    }


def as_parameters(schema: Json) -> Json:
    """Services want both of these keys, even with no arguments."""
    return {"type": "object", "properties": {}, **schema}


def turn_message(turn: Json) -> Json:
    calls = []
    for call in turn["calls"]:
        function = {"name": call["name"], "arguments": result_text(arguments_of(call) or {})}
        calls.append({"type": "function", "id": call["id"], "function": function})
    more = {"tool_calls": calls, "provider_data": turn.get("data")}
    return {"role": "assistant", **{k: v for k, v in more.items() if v}, "content": turn["text"]}


def result_message(call: Json, text: str, files: Sequence[Json] = ()) -> Json:
    message = {"role": "tool", "name": call["name"], "tool_call_id": call["id"], "content": text}
    return {**message, "attachments": list(files)} if files else message


def arguments_of(call: Json) -> Json:
    """None unless they are one whole JSON object."""
    try:
        value = parse_json(call["args"].strip() or "{}")
        require_json(value)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def call_fault(tools: dict[str, Tool], call: Json) -> str | None:
    """What the model is told if the call can't be made."""
    if (name := call["name"]) not in tools:
        return f"Error: There is no tool `{name}`. The tools are: {', '.join(tools) or 'none'}."
    if arguments_of(call) is None:
        return f"Error: The arguments must be one whole JSON object, and were: {call['args'][:500]}"
    fault = misfit(tools[name].arguments(call), tools[name].parameters)
    return fault and f"Error: The arguments don't fit: {fault}."


def call_question(tool: Tool, arguments: Json) -> Json:
    message, choices = f"The agent wants to call `{tool.name}`.", ["approved", "rejected"]
    return {"message": message, "choices": choices, "values": {"arguments": arguments}, "edit": ["arguments"]}


def rejection_text(comment: str, outcome: str = "was not run") -> str:
    reason = f" Their reason: {comment}" if comment else ""
    return f"A person rejected this call. It {outcome}.{reason}"


def approval_note(asked: Json, approved: Json, comment: str) -> str:
    """What the model is told before the result of an approved call."""
    note = f"A person changed the arguments to {result_text(approved)}.\n" if approved != asked else ""
    return note + (f"The person who approved the call said: {comment}\n" if comment else "")


def failure_text(error: NodeError) -> str:
    if error.fatal:
        raise error
    return f"Error: {error.message}"


def result_text(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def shortened(text: str) -> str:
    if (more := len(text) - MAX_RESULT_CHARACTERS) <= 0:
        return text
    return f"{text[:MAX_RESULT_CHARACTERS]}\n[{more:,} more characters were left out]"
