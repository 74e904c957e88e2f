"""What a program's annotations say about its fields."""

import inspect
from collections.abc import Iterable
from dataclasses import MISSING
from typing import Any

from pydantic import PydanticUserError, TypeAdapter
from pydantic_core import PydanticUndefined

from graphwright_nodes.project.programs.channels import holds_messages

_FIELD_TYPES = {
    "string": ("string", ""),
    "integer": ("integer", 0),
    "number": ("number", 0),
    "boolean": ("boolean", False),
    "array": ("list", []),
    "object": ("object", {}),
}


def json_schema_of(annotation: Any) -> dict[str, Any]:
    """Empty if Pydantic has none for it."""
    try:
        return TypeAdapter(annotation).json_schema()
    except (PydanticUserError, TypeError, NameError):
        return {}


def _json_type(channel: Any) -> tuple[str | None, bool]:
    schema = json_schema_of(channel.ValueType)
    choices = schema.get("anyOf", [schema])
    others = [choice for choice in choices if choice.get("type") != "null"]
    only = others[0] if len(others) == 1 else {}
    only = schema["$defs"][only["$ref"].rpartition("/")[2]] if "$ref" in only else only
    # A set, a tuple or a date is held with a mark, so it doesn't look like its JSON type.
    is_marked = {"uniqueItems", "prefixItems", "format"} & only.keys() or ("enum" in only and "title" in only)
    return None if is_marked else only.get("type"), len(others) < len(choices)


def field_type_of(channel: Any) -> dict[str, Any]:
    if holds_messages(channel):
        return {"type": "messages"}
    kind, nullable = _json_type(channel)
    if kind not in _FIELD_TYPES:
        return {"type": "any"}
    return {"type": _FIELD_TYPES[kind][0], **({"nullable": True} if nullable else {})}


def class_defaults(schemas: Iterable[Any]) -> dict[str, Any]:
    """What these dataclasses and Pydantic models give a key that wasn't written, if it is always the same."""
    defaults = {}
    for schema in reversed(list(schemas)):
        fields = {**getattr(schema, "__dataclass_fields__", {}), **getattr(schema, "model_fields", {})}
        for key, field in fields.items():
            if field.default is not MISSING and field.default is not PydanticUndefined:
                defaults[key] = field.default
            elif callable(field.default_factory) and _is_steady(field.default_factory):
                defaults[key] = field.default_factory()
    return defaults


def _is_steady(factory: Any) -> bool:
    """Not, for example, the time or a new id."""
    if inspect.isfunction(factory):
        return not (factory.__code__.co_names or factory.__code__.co_argcount or factory.__closure__)
    return factory in (list, dict, set, tuple)


def empty_of(channel: Any) -> Any:
    kind, nullable = _json_type(channel)
    return None if nullable or kind not in _FIELD_TYPES else _FIELD_TYPES[kind][1]
