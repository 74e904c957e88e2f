"""The schema of a tool's arguments: reading it, and making it one that services take."""

from collections.abc import Callable, Mapping
from urllib.parse import quote, unquote

from graphwright_nodes.core.schemas import schema_fault
from graphwright_nodes.kit import Json

_DEFINITIONS = ("$defs", "definitions")
_BY_NAME = (*_DEFINITIONS, "properties", "patternProperties", "dependentSchemas")
_DATA = ("const", "default", "enum", "examples")
_BRANCHES = ("allOf", "anyOf", "oneOf")


def resolved(schema: Json, root: Json) -> Json:
    """With what a `$ref` such as `#/$defs/city` points at, and with its only branch that isn't null."""
    if not isinstance(schema, dict):
        return {}
    branches = [part for key in _BRANCHES for part in schema.get(key, ()) if part != {"type": "null"}]
    schema = {**resolved(branches[0], root), **schema} if len(branches) == 1 else schema
    target = root if (reference := schema.get("$ref", "")).startswith("#/") else None
    for key in unquote(reference).split("/")[1:]:
        target = target.get(key) if isinstance(target, dict) else None
    return {**target, **schema} if isinstance(target, dict) else schema


def offered_schema(schema: Json) -> Json:
    """Services refuse branches at the top, so only their properties are shown. The whole is still checked."""
    properties: dict[str, Json] = {}
    for part in [*(part for key in _BRANCHES for part in schema.get(key, ())), schema]:
        for name, rule in resolved(part, schema).get("properties", {}).items():
            known = properties.get(name, rule)
            properties[name] = rule if part is schema or known == rule else {"anyOf": [known, rule]}
    shown = {key: value for key, value in schema.items() if key not in (*_BRANCHES, "not")}
    return _with_items({**shown, "properties": properties})


def _with_items(schema: Json) -> Json:
    """OpenAI refuses an array without `items`."""
    filled = with_each_part(schema, _with_items)
    return {**filled, "items": filled.get("items", {})} if "array" in str(schema.get("type")) else filled


def usable_schema(schema: Json) -> Json:
    """An object's schema, without the parts that are no valid JSON Schema. The tool itself still checks."""
    schema = {**(schema if isinstance(schema, dict) else {}), "type": "object"}
    if not schema_fault(schema):
        return schema
    definitions = {key: schema[key] for key in _DEFINITIONS if key in schema}
    definitions = {} if schema_fault(definitions) else definitions
    return {**_valid_keywords({**schema, "$schema": None}, definitions), **definitions}


def _valid_keywords(schema: Json, definitions: Json) -> Json:
    def is_valid(part: Json) -> bool:
        return not schema_fault({**definitions, "allOf": [part]})

    if not isinstance(schema, dict):
        return {}
    kept = {}
    for key, value in schema.items():
        if key == "properties" and isinstance(value, dict):
            kept[key] = {n: s if is_valid(s) else _valid_keywords(s, definitions) for n, s in value.items()}
        elif is_valid({key: value}):
            kept[key] = value
        elif key == "items":
            kept[key] = _valid_keywords(value, definitions)
    return kept


def schema_of_properties(properties: Mapping[str, Json]) -> Json:
    """Joins schemas that each stood alone. Their definitions move to the top, where services expect them."""
    joined: dict[str, Json] = {}
    definitions: dict[str, Json] = {}
    for name, schema in properties.items():
        # References within a schema that has an $id resolve wherever it stands.
        joined[name] = schema = dict(schema if "$id" in schema else _relocated(schema, name))
        for key in () if "$id" in schema else _DEFINITIONS:
            definitions |= {f"{name}.{short}": part for short, part in schema.pop(key, {}).items()}
    return {"properties": joined, **({"$defs": definitions} if definitions else {})}


def _relocated(schema: Json, name: str) -> Json:
    if "$id" in schema:
        return schema
    moved = with_each_part(schema, lambda part: _relocated(part, name))
    if isinstance(reference := schema.get("$ref"), str):
        moved["$ref"] = _relocated_reference(reference, quote(name))
    return moved


def with_each_part(schema: Json, change: Callable[[Json], Json]) -> Json:
    """A copy in which each schema directly inside this one is changed."""

    def changed(part: Json) -> Json:
        if isinstance(part, list):
            return list(map(changed, part))
        return change(part) if isinstance(part, dict) else part

    copy = {}
    for key, value in schema.items():
        if key in _BY_NAME and isinstance(value, dict):
            copy[key] = {name: changed(part) for name, part in value.items()}
        else:
            copy[key] = value if key in _DATA else changed(value)
    return copy


def _relocated_reference(reference: str, name: str) -> str:
    match reference.split("/", 2):
        case ["#", "$defs" | "definitions", rest]:
            return f"#/$defs/{name}.{rest}"
        case ["#", *rest]:
            return "/".join(["#/properties", name, *rest])
    return reference
