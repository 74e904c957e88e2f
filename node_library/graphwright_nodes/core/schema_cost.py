"""Counts the work of checking a value against a JSON Schema, since the validator can't be stopped.

Recursion counts once, because the validator remembers those results.
"""

from collections import Counter
from collections.abc import Iterator

from pydantic_core import to_json

from graphwright_nodes.core.schema_parts import SchemaPart
from graphwright_nodes.core.values import Json

MAX_RULES_AT_ONE_PLACE = 20_000
# About a second's work.
MAX_RULES_APPLIED = 50_000_000
_MAX_ERROR_WORK = 200_000


def rules_at_one_place(root: SchemaPart) -> int:
    """The most parts that may apply to one place in a value."""
    # For each part: the count for the value itself (0), each item (1), and each key.
    counts: dict[SchemaPart, Counter[int | str]] = {}
    starts = [root]

    def most(part: SchemaPart) -> int:
        by_key = (count for key, count in counts[part].items() if isinstance(key, str))
        return max(counts[part][0], counts[part][1] + max(by_key, default=0))

    def recurs(part: SchemaPart, inner: SchemaPart) -> bool:
        return part.cycle is not None and part.cycle is inner.cycle

    def below(part: SchemaPart, inner: SchemaPart) -> int:
        return 1 if recurs(part, inner) else most(inner)

    def enter(part: SchemaPart) -> tuple[SchemaPart, Iterator[SchemaPart]]:
        counts[part] = Counter({0: 1})
        deeper = [*part.to_each, *part.to_key.values()]
        starts.extend(inner for inner in deeper if recurs(part, inner))
        return part, iter([*part.to_itself, *(inner for inner in deeper if not recurs(part, inner))])

    for start in starts:
        path = [] if start in counts else [enter(start)]
        while path:
            part, inner = path[-1]
            if unseen := next((each for each in inner if each not in counts), None):
                path.append(enter(unseen))
                continue
            total: Counter[int | str] = Counter({0: 1, 1: sum(below(part, each) for each in part.to_each)})
            total.update({key: below(part, each) for key, each in part.to_key.items()})
            for each in part.to_itself:
                total.update(counts[each])
            counts[part] = total
            path.pop()
    return max(map(most, starts))


def rules_applied(root: SchemaPart, value: Json) -> int:
    """The most times that a part may be applied, in all of `value`. Values at like places count together."""
    groups: dict[tuple[int, str | None], list[Json]] = {}
    counts: dict[tuple[SchemaPart, int], int] = {}

    def inside(values: list[Json], key: str | None) -> list[Json]:
        """What the values hold under `key`. With None, all that they hold."""
        if (place := (id(values), key)) not in groups:
            holders = [each for each in values if isinstance(each, dict | list)]
            if key is None:
                found = [x for each in holders for x in (each.values() if isinstance(each, dict) else each)]
            else:
                found = [each[key] for each in holders if isinstance(each, dict) and key in each]
            groups[place] = found
        return groups[place]

    def count(part: SchemaPart, values: list[Json]) -> int:
        if not values or (place := (part, id(values))) in counts:
            return counts[place] if values else 0
        counts[place], total = 0, len(values)
        for inner in part.to_itself:
            total += count(inner, values)
        for key, inner in [*part.to_key.items(), *((None, each) for each in part.to_each)]:
            total += count(inner, inside(values, key))
        counts[place] = 0 if part.cycle else total
        return total

    try:
        return count(root, [value])
    except RecursionError:
        return MAX_RULES_APPLIED + 1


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
