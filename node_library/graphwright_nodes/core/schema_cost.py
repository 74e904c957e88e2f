"""Counts the work of checking a value against a JSON Schema, since the validator can't be stopped."""

import dataclasses
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn

import jsonschema_rs
from pydantic_core import to_json

from graphwright_nodes.core.values import Json

MAX_RULES_AT_ONE_PLACE = 20_000
_MAX_ERROR_WORK = 200_000
_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_SAME_VALUE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else")
_EACH_ITEM = ("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains")
_EACH_ENTRY = ("additionalProperties", "unevaluatedProperties", "propertyNames")


@dataclass(eq=False)
class SchemaPart:
    """One schema inside a schema, linked to those that it applies."""

    has_branches: bool = False
    to_itself: list["SchemaPart"] = dataclasses.field(default_factory=list)
    to_each: list["SchemaPart"] = dataclasses.field(default_factory=list)
    to_key: dict[str, "SchemaPart"] = dataclasses.field(default_factory=dict)


def linked_parts(schema: Json) -> SchemaPart:
    def refuse(uri: str) -> NoReturn:
        raise ValueError(f"{uri} is outside the schema")

    todo: list[tuple[SchemaPart, Any, Any]] = []
    targets: dict[tuple[str, str], SchemaPart] = {}

    def part_for(raw: Json, resolver: Any) -> SchemaPart:
        todo.append((part := SchemaPart(), raw, resolver))
        return part

    def inner_part(raw: Json, resolver: Any) -> SchemaPart:
        if isinstance(raw, dict) and isinstance(name := raw.get("$id", raw.get("id")), str):
            with suppress(jsonschema_rs.ReferencingError):  # Each draft knows only one of these keys.
                resolver = resolver.lookup(name).resolver
        return part_for(raw, resolver)

    def target(reference: str, resolver: Any) -> SchemaPart:
        if (key := (resolver.base_uri, reference)) not in targets:
            targets[key] = SchemaPart()
            with suppress(jsonschema_rs.ReferencingError):  # The validator knows the metaschemas, or refuses.
                found = resolver.lookup(reference)
                targets[key] = part_for(found.contents, found.resolver)
        return targets[key]

    base = "json-schema:///"
    root = inner_part(schema, jsonschema_rs.Registry([(base, schema)], retriever=refuse).resolver(base))
    for part, raw, resolver in todo:
        if not isinstance(raw, dict):
            continue
        same = _schemas_under(raw, _SAME_VALUE, ("dependentSchemas", "dependencies"))
        each = _schemas_under(raw, (*_EACH_ITEM, *_EACH_ENTRY), ("patternProperties",))
        part.has_branches = "anyOf" in raw or "oneOf" in raw
        part.to_itself = [inner_part(inner, resolver) for inner in same]
        part.to_itself += [target(raw[key], resolver) for key in _REFERENCES if isinstance(raw.get(key), str)]
        part.to_each = [inner_part(inner, resolver) for inner in each]
        if isinstance(named := raw.get("properties"), dict):
            part.to_key = {key: inner_part(inner, resolver) for key, inner in named.items()}
    return root


def _schemas_under(raw: Json, listing: tuple[str, ...], naming: tuple[str, ...]) -> Iterator[Json]:
    for key, value in raw.items():
        if key in listing:
            yield from value if isinstance(value, list) else [value]
        elif key in naming and isinstance(value, dict):
            yield from value.values()


def rules_at_one_place(root: SchemaPart) -> int:
    """The most parts that may apply to one place in a value.

    Recursion counts once, because the validator remembers those results.
    """
    # For each part: the count for the value itself (0), each item (1), and each key.
    counts: dict[SchemaPart, Counter[int | str]] = {root: Counter({0: 1})}

    def most(part: SchemaPart) -> int:
        by_key = (count for key, count in counts[part].items() if isinstance(key, str))
        return max(counts[part][0], counts[part][1] + max(by_key, default=0))

    def inner_parts(part: SchemaPart) -> Iterator[SchemaPart]:
        return iter([*part.to_itself, *part.to_each, *part.to_key.values()])

    path = [(root, inner_parts(root))]
    while path:
        part, inner = path[-1]
        if unseen := next((each for each in inner if each not in counts), None):
            counts[unseen] = Counter({0: 1})
            path.append((unseen, inner_parts(unseen)))
            continue
        total: Counter[int | str] = Counter({0: 1, 1: sum(map(most, part.to_each))})
        total.update({key: most(each) for key, each in part.to_key.items()})
        for each in part.to_itself:
            total.update(counts[each])
        counts[part] = total
        path.pop()
    return most(root)


def can_list_errors(root: SchemaPart, value: Json, *, all_errors: bool) -> bool:
    """To list errors, the validator tries every branch and copies the value into each error."""
    work, todo = 0, [(root, value, all_errors)]
    while todo and work + len(todo) <= _MAX_ERROR_WORK:
        part, here, copies = todo.pop()
        copies = copies or part.has_branches
        work += 4 + len(to_json(here)) // 40 if copies else 1
        todo += [(inner, here, copies) for inner in part.to_itself]
        if isinstance(here, dict):
            todo += [(part.to_key[key], here[key], copies) for key in here if key in part.to_key]
            here = [*here.values()] if part.to_each else ()
        if isinstance(here, list):
            if len(here) * len(part.to_each) > _MAX_ERROR_WORK:
                return False
            todo += [(inner, item, copies) for inner in part.to_each for item in here]
    return not todo and work <= _MAX_ERROR_WORK
