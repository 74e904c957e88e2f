"""The JSON Schema of a type annotation."""

from enum import Enum
from typing import Any, Literal, get_args, get_origin

from graphwright_nodes.project.annotations import (
    DICT_TYPES,
    LIST_TYPES,
    PLAIN_TYPES,
    TEXT_TYPES,
    bare_hint,
    file_kind,
    hint_notes,
    is_message_hint,
    pydantic_adapter,
    record_fields,
    union_members,
)

PATH_FORMATS = ("path", "file-path", "directory-path")  # Pydantic's


def schema_of_hint(hint: Any, around: tuple[Any, ...] = ()) -> dict[str, Any]:
    """It has no `$ref`, which some models refuse. Where a type holds itself, any value is allowed."""
    if hint in around:
        return {}
    if is_message_hint(hint):
        return {"type": "object"}
    if adapter := pydantic_adapter(hint):
        schema = adapter.json_schema()
        formats = (*PATH_FORMATS, *["binary"] * bool(file_kind(hint)))
        schema = with_format(_without_references(schema, schema.pop("$defs", {}), ()), formats)
    else:
        schema = _schema_of_bare_hint(bare_hint(hint), (*around, hint))
    about = " ".join(note for note in hint_notes(hint) if isinstance(note, str))
    return {**schema, **({"description": about} if about else {})}


def with_format(schema: Any, formats: tuple[str, ...], new: str | None = "file") -> Any:
    """A copy, with `new` or no format in the place of these."""
    if isinstance(schema, list):
        return [with_format(part, formats, new) for part in schema]
    if not isinstance(schema, dict):
        return schema
    if schema.get("format") in formats:
        return {**schema, "format": new} if new else {k: v for k, v in schema.items() if k != "format"}
    return {key: with_format(part, formats, new) for key, part in schema.items()}


def _schema_of_bare_hint(hint: Any, around: tuple[Any, ...]) -> dict[str, Any]:
    kind, inner = get_origin(hint) or hint, get_args(hint)
    if members := union_members(hint):
        return {"anyOf": [schema_of_hint(member, around) for member in members]}
    if kind is Literal or (isinstance(kind, type) and issubclass(kind, Enum)):
        values = [getattr(choice, "value", choice) for choice in inner or hint]
        types = {type(value) for value in values}
        if not types <= PLAIN_TYPES.keys():
            return {}
        return {**({"type": PLAIN_TYPES[types.pop()][0]} if len(types) == 1 else {}), "enum": values}
    if not isinstance(kind, type):
        return {}
    if kind in PLAIN_TYPES:
        return {"type": PLAIN_TYPES[kind][0]}
    if file_kind(hint):
        return {"type": "string", "format": "file"}
    if kind in TEXT_TYPES:
        form = TEXT_TYPES[kind][1]
        types_of_text = ["string", "number"] if kind.__name__ == "Decimal" else "string"
        return {"type": types_of_text, **({"format": form} if form else {})}
    if (fields := record_fields(kind)) is not None:
        return {
            "type": "object",
            "properties": {name: schema_of_hint(each, around) for name, (each, _) in fields.items()},
            "required": [name for name, (_, is_required) in fields.items() if is_required],
        }
    if kind is tuple and inner and ... not in inner:
        items = [schema_of_hint(each, around) for each in dict.fromkeys(inner)]
        sizes = {"minItems": len(inner), "maxItems": len(inner)}
        if with_format(items, ("file",), None) != items:  # Text must not pass in a file's place.
            return {"type": "array", "prefixItems": [schema_of_hint(each, around) for each in inner], **sizes}
        return {"type": "array", "items": items[0] if len(items) == 1 else {"anyOf": items}, **sizes}
    if kind in LIST_TYPES:
        return {"type": "array", "items": schema_of_hint(inner[0], around) if inner else {}}
    if kind in DICT_TYPES:
        values_schema = schema_of_hint(inner[1], around) if inner else {}
        return {"type": "object", **({"additionalProperties": values_schema} if values_schema else {})}
    return {}


def _without_references(part: Any, definitions: dict[str, Any], around: tuple[str, ...]) -> Any:
    if isinstance(part, list):
        return [_without_references(item, definitions, around) for item in part]
    if not isinstance(part, dict):
        return part
    if reference := part.get("$ref"):
        name = reference.rpartition("/")[2]
        target = {} if name in around else definitions.get(name, {})
        return _without_references({**target, **part, "$ref": None}, definitions, (*around, name))
    # Pydantic's titles only repeat the names, and a discriminator holds references.
    kept = {key: value for key, value in part.items() if key not in ("$ref", "title", "discriminator")}
    for key in kept.keys() - {"default", "const", "enum", "examples"}:
        if key == "properties":
            kept[key] = {name: _without_references(p, definitions, around) for name, p in kept[key].items()}
        else:
            kept[key] = _without_references(kept[key], definitions, around)
    return kept
