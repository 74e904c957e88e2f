"""A JSON Schema as a graph of its parts, with its references followed."""

import dataclasses
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn

import jsonschema_rs

from graphwright_nodes.core.values import Json

_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_SAME_VALUE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else")
_EACH_ITEM = ("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains")
_EACH_ENTRY = ("additionalProperties", "unevaluatedProperties", "propertyNames")


@dataclass(eq=False)
class SchemaPart:
    """One schema inside a schema, linked to those that it applies."""

    has_branches: bool = False
    # None if its own `type` and `enum` don't say.
    takes_null: bool | None = None
    # Parts that lead to each other share this. It is None for a part that isn't recursive.
    cycle: object = None
    to_itself: list["SchemaPart"] = dataclasses.field(default_factory=list)
    to_each: list["SchemaPart"] = dataclasses.field(default_factory=list)
    to_key: dict[str, "SchemaPart"] = dataclasses.field(default_factory=dict)

    @property
    def inner_parts(self) -> list["SchemaPart"]:
        return [*self.to_itself, *self.to_each, *self.to_key.values()]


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
        if isinstance(choices := raw.get("enum"), list):
            part.takes_null = None in choices
        elif isinstance(types := raw.get("type"), str | list):
            part.takes_null = "null" in types
        part.to_itself = [inner_part(inner, resolver) for inner in same]
        part.to_itself += [target(raw[key], resolver) for key in _REFERENCES if isinstance(raw.get(key), str)]
        part.to_each = [inner_part(inner, resolver) for inner in each]
        if isinstance(named := raw.get("properties"), dict):
            part.to_key = {key: inner_part(inner, resolver) for key, inner in named.items()}
    _mark_cycles(root)
    return root


def _schemas_under(raw: Json, listing: tuple[str, ...], naming: tuple[str, ...]) -> Iterator[Json]:
    for key, value in raw.items():
        if key in listing:
            yield from value if isinstance(value, list) else [value]
        elif key in naming and isinstance(value, dict):
            yield from value.values()


def _mark_cycles(root: SchemaPart) -> None:
    """Finds the strongly connected components, by the path-based algorithm."""
    unplaced, starts, places = [root], [0], {root: 0}
    path = [(root, iter(root.inner_parts))]
    while path:
        part, inner = path[-1]
        if (following := next(inner, None)) is None:
            path.pop()
            if starts[-1] == places[part]:
                for member in unplaced[starts[-1] :]:
                    member.cycle, places[member] = (part if len(unplaced) - starts[-1] > 1 else None), -1
                del unplaced[starts.pop() :]
        elif following not in places:
            places[following] = len(unplaced)
            starts.append(len(unplaced))
            unplaced.append(following)
            path.append((following, iter(following.inner_parts)))
        else:
            while 0 <= places[following] < starts[-1]:
                starts.pop()


def applied_together(parts: Iterable[SchemaPart]) -> frozenset[SchemaPart]:
    """These parts, and all that they apply to the same value, in any branch."""
    found = set(todo := list(parts))
    for part in todo:
        todo += (new := set(part.to_itself) - found)
        found |= new
    return frozenset(found)
