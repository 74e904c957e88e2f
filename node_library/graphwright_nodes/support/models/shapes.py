"""Structured output: asking a model for an object, and reading its reply."""

import json
import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import reduce
from operator import getitem

from graphwright_nodes.core.schemas import misfit, schema_errors, without_refused_nulls
from graphwright_nodes.core.values import parse_json
from graphwright_nodes.kit import Connection, Json, NodeError
from graphwright_nodes.support.models.providers import PROVIDERS
from graphwright_nodes.support.models.strict import strict_schema


@dataclass(eq=False)
class BadReply(NodeError):
    """A reply that doesn't have its shape. The next attempt tells the model so."""

    reply: str = ""
    fault: str = ""


def correction(error: NodeError | None) -> list[Json]:
    """The messages that tell a model what was wrong with its last reply, if something was."""
    if not isinstance(error, BadReply):
        return []
    told = f"That reply can't be used: {error.fault}. Answer again with only the JSON object."
    return [{"role": "assistant", "content": error.reply}, {"role": "user", "content": told}]


def shape_rule(connections: Sequence[Connection], schema: Json, has_tools: bool = False) -> str | None:
    """The shape in words, unless each service enforces it and shows it to the model."""
    enforce = (
        PROVIDERS[c.provider].shows_schema and c.structured_output == "json_schema" for c in connections
    )
    if not schema or (all(enforce) and strict_schema(schema) and not has_tools):
        return None
    text = json.dumps(schema, ensure_ascii=False)
    return (
        f"Give your final answer as one JSON object, and nothing else. It must fit this JSON Schema: {text}"
    )


def with_guide(rule: str | None, guide: str | None) -> str | None:
    return "\n\n".join(filter(None, [guide, rule])) or None


def read_object(reply: Json, schema: Json) -> Json:
    try:
        if "cut" in reply.get("marks", ()):
            raise ValueError("it was cut at its token limit")
        found = [repaired(value, schema) for value in _objects_in(reply["text"])]
        fitting = [value for value in found if not misfit(value, schema)]
        if not fitting:
            raise ValueError(misfit(found[-1], schema) if found else "it holds no JSON object")
        if any(value != fitting[0] for value in fitting):
            raise ValueError("it holds several different objects")
    except (ValueError, RecursionError) as error:
        message = f"The model's reply doesn't have the shape asked for: {error}."
        raise BadReply(
            "bad-output", message, reply["text"], str(error), type="ValueError", transient=True
        ) from None
    return fitting[0]


def _objects_in(text: str) -> list[Json]:
    """The JSON objects in a text that may have a code fence or sentences around them."""
    found, end = [], 0
    while start := re.compile(r'\{\s*["}]|\[\s*\{').search(text, end):
        # Broken JSON raises here, so that a part of it is never taken for the whole.
        _, end = json.JSONDecoder().raw_decode(text, start.start())
        found.append(parse_json(text[start.start() : end]))
    return [value for value in found if isinstance(value, dict)]


def repaired(value: Json, schema: Json) -> Json:
    """Leaves out a null that `schema` refuses for an optional key, and corrects the case of a choice."""
    if not misfit(value, schema):
        return value
    errors = schema_errors(value, schema)
    changed = deepcopy(value) if errors else without_refused_nulls(value, schema)
    for error in errors:
        if not error.instance_path:
            continue
        *path, key = error.instance_path
        parent, given = reduce(getitem, path, changed), error.instance
        if given is None and isinstance(parent, dict):
            parent.pop(key, None)
        elif isinstance(given, str) and isinstance(options := getattr(error.kind, "options", 0), list):
            parent[key] = matching_choice(given, options) or parent[key]
    return value if misfit(changed, schema) else changed


def matching_choice(text: str, choices: Sequence[Json]) -> str | None:
    alike = [c for c in choices if isinstance(c, str) and c.casefold() == text.strip().casefold()]
    return text if text in choices else alike[0] if len(alike) == 1 else None


def has_empty_enum(schema: Json) -> bool:
    if isinstance(schema, dict):
        inner = [part for key, part in schema.items() if key not in ("default", "examples", "const")]
        return schema.get("enum") == [] or has_empty_enum(inner)
    return isinstance(schema, list) and any(map(has_empty_enum, schema))


def choice_schema(classes: list[str]) -> Json:
    choice = {"type": "string", "enum": classes}
    return {
        "type": "object",
        "properties": {"choice": choice},
        "required": ["choice"],
        "additionalProperties": False,
    }


def read_choice(reply: Json, classes: list[str]) -> str:
    # Where no schema is enforced, a model often gives the bare name, or more keys.
    bare = matching_choice(reply["text"].strip(" \n\"'`.*。"), classes)
    if bare and "cut" not in reply.get("marks", ()):
        return bare
    return str(read_object(reply, {**choice_schema(classes), "additionalProperties": True})["choice"])
