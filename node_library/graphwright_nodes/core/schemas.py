"""Checks values against users' JSON Schemas, at a bounded cost."""

from functools import lru_cache

import jsonschema_rs
from pydantic_core import from_json, to_json

from graphwright_nodes.core.schema_cost import (
    MAX_RULES_AT_ONE_PLACE,
    SchemaPart,
    can_list_errors,
    linked_parts,
    rules_at_one_place,
)
from graphwright_nodes.core.values import Json


def schema_fault(schema: Json) -> str | None:
    """Why `schema` can't be used as a JSON Schema, if it can't."""
    try:
        _compiled(to_json(schema))
    except (ValueError, jsonschema_rs.ReferencingError) as fault:
        return _brief(str(fault))
    return None


def misfit(value: Json, schema: Json) -> str | None:
    """Where and how `value` breaks `schema`, if it does."""
    if unusable := schema_fault(schema):
        return unusable
    validator, parts = _compiled(to_json(schema))
    if validator.is_valid(value):
        return None
    try:
        if can_list_errors(parts, value, all_errors=False):
            validator.validate(value)
    except jsonschema_rs.ValidationError as fault:
        place = ".".join(map(str, fault.instance_path))
        return _brief(f"at {place}, {fault.message}" if place else fault.message)
    return "some part is wrong, but the value is too large or too deep to say which"


def schema_errors(value: Json, schema: Json) -> list[jsonschema_rs.ValidationError]:
    """Each error, also those within branches. Empty if listing them would cost too much."""
    validator, parts = _compiled(to_json(schema))
    errors = list(validator.iter_errors(value)) if can_list_errors(parts, value, all_errors=True) else []
    for error in errors:
        errors += [inner for branch in getattr(error.kind, "context", ()) for inner in branch]
    return errors


@lru_cache(maxsize=512)
def _compiled(schema: bytes) -> tuple[jsonschema_rs.Validator, SchemaPart]:
    parts = linked_parts(from_json(schema))
    if rules_at_one_place(parts) > MAX_RULES_AT_ONE_PLACE:
        raise ValueError(f"its references apply over {MAX_RULES_AT_ONE_PLACE:,} rules to one value")
    return jsonschema_rs.validator_for(schema.decode(), offline=True), parts


def _brief(text: str) -> str:
    line = text.partition("\n")[0]
    return line if len(line) <= 300 else f"{line[:150]}…{line[-150:]}"
