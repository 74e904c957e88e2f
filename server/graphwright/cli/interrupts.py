"""Asks at the terminal for the value that a LangGraph program's `interrupt()` returns."""

import json
from collections.abc import Callable

from graphwright.language.document import BadDocument, read_json
from graphwright.runs.approval_view import Approval
from graphwright_nodes.kit import Json

_WAYS = ("text", "yes/no", "number", "json")
_WAY_OF_TYPE = {"string": "text", "boolean": "yes/no", "integer": "number", "number": "number"}
_TRUTHS = {"y": True, "yes": True, "true": True, "n": False, "no": False, "false": False}


def is_interrupt(approval: Approval) -> bool:
    is_asked = approval.choices == ["answered"] and approval.edit == ["answer"]
    return is_asked and approval.fields["answer"]["type"] == "any"


def read_answer(approval: Approval, prompt: Callable[[str], str]) -> Json:
    """The type is never guessed, since the text "no" is true in Python. Raises `BadDocument`."""
    schema = approval.fields["answer"].get("schema")
    way = _WAY_OF_TYPE.get(str(schema.get("type")), "json") if schema else _chosen_way(prompt)
    if schema and "enum" in schema:
        hint = f"{way}, one of {json.dumps(schema['enum'], ensure_ascii=False)}"
    else:
        hint = f"json that fits {json.dumps(schema, ensure_ascii=False)}" if schema and way == "json" else way
    typed = prompt(f"Your answer ({hint})")
    if way == "text":
        return typed
    if way == "yes/no":
        if (word := typed.strip().lower()) not in _TRUTHS:
            raise BadDocument("Type yes or no.")
        return _TRUTHS[word]
    value = read_json(typed)
    if way == "number" and type(value) not in (int, float):
        raise BadDocument("Type a number, such as 3 or 0.5.")
    return value


def _chosen_way(prompt: Callable[[str], str]) -> str:
    typed = prompt(f"Type of your answer ({', '.join(_WAYS)}; Enter for text)").strip().lower() or "text"
    # Not by any first letters: "no" is more likely an answer than the start of "number".
    if not (ways := [way for way in _WAYS if typed in (way, way[0])]):
        raise BadDocument(f"First say which type the answer has: {', '.join(_WAYS)}.")
    return ways[0]
