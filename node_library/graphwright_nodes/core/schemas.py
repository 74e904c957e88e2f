"""Checks values against users' JSON Schemas, at a bounded cost."""

from functools import cache, lru_cache

import jsonschema_rs
from pydantic_core import from_json, to_json

from graphwright_nodes.core.schema_cost import (
    MAX_RULES_APPLIED,
    MAX_RULES_AT_ONE_PLACE,
    can_list_errors,
    rules_applied,
    rules_at_one_place,
)
from graphwright_nodes.core.schema_parts import SchemaPart, applied_together, linked_parts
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
    validator, parts, rules = _compiled(to_json(schema))
    # Each part of a value takes two bytes or more, so the count is rarely needed.
    if (
        rules * len(to_json(value)) // 2 > MAX_RULES_APPLIED
        and rules_applied(parts, value) > MAX_RULES_APPLIED
    ):
        return (
            f"the value is too large for a schema this wide: it would take over {MAX_RULES_APPLIED:,} checks"
        )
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
    validator, parts, _ = _compiled(to_json(schema))
    errors = list(validator.iter_errors(value)) if can_list_errors(parts, value, all_errors=True) else []
    for error in errors:
        errors += [inner for branch in getattr(error.kind, "context", ()) for inner in branch]
    return errors


def without_refused_nulls(value: Json, schema: Json) -> Json:
    """A copy without the keys whose null no branch of `schema` takes. It needs no list of errors."""

    @cache
    def parts_under(parts: frozenset[SchemaPart], key: str | None) -> frozenset[SchemaPart]:
        named = [part.to_key[key] for part in parts if key in part.to_key]
        return applied_together(named or [inner for part in parts for inner in part.to_each])

    def refuse_null(parts: frozenset[SchemaPart]) -> bool:
        return {part.takes_null for part in parts} - {None} == {False}

    def cleaned(here: Json, parts: frozenset[SchemaPart]) -> Json:
        if isinstance(here, list):
            return [cleaned(item, parts_under(parts, None)) for item in here]
        if not isinstance(here, dict):
            return here
        return {
            key: cleaned(item, parts_under(parts, key))
            for key, item in here.items()
            if item is not None or not refuse_null(parts_under(parts, key))
        }

    return cleaned(value, applied_together([_compiled(to_json(schema))[1]]))


@lru_cache(maxsize=512)
def _compiled(schema: bytes) -> tuple[jsonschema_rs.Validator, SchemaPart, int]:
    parts = linked_parts(from_json(schema))
    if (rules := rules_at_one_place(parts)) > MAX_RULES_AT_ONE_PLACE:
        raise ValueError(f"its references apply over {MAX_RULES_AT_ONE_PLACE:,} rules to one value")
    return jsonschema_rs.validator_for(schema.decode(), offline=True), parts, rules


def _brief(text: str) -> str:
    line = text.partition("\n")[0]
    return line if len(line) <= 300 else f"{line[:150]}…{line[-150:]}"
