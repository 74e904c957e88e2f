"""What a program's annotations say about its fields."""

from typing import Any

from pydantic import PydanticUserError, TypeAdapter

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


def empty_of(channel: Any) -> Any:
    kind, nullable = _json_type(channel)
    return None if nullable or kind not in _FIELD_TYPES else _FIELD_TYPES[kind][1]
