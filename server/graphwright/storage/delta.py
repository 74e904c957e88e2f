"""The change from one JSON value to another. Changes are stored, so their forms never change:

["=", value]                  this value
["{", {key: change}, [key]]   an object with these keys changed or added, and those removed
["+", start, stop, tail]      the old list or text from start to stop, then the tail
["~", head, middle, tail]     the first `head` items of the old list or text, the middle, then its last `tail`
"""

from itertools import compress, count, repeat
from operator import is_

from pydantic_core import to_json

from graphwright_nodes.kit import Json

_MIN_SHARED_TEXT = 64


def _same(old: Json, new: Json) -> bool:
    # In Python, 1 equals 1.0 and True, and dicts are equal in any key order.
    return bool(old == new and to_json(old) == to_json(new))


def _shared_start(old: Json, new: Json) -> int:
    """Of two lists or texts. It compares slices, since Python's own loop would be slow for long ones."""

    def is_shared(start: int, stop: int) -> bool:
        a, b = old[start:stop], new[start:stop]
        return bool(a == b) if isinstance(a, str) else all(map(is_, a, b)) or _same(a, b)

    shared, most = 0, min(len(old), len(new))
    if is_shared(0, most):
        return most
    while most - shared > 1:
        middle = (shared + most) // 2
        shared, most = (middle, most) if is_shared(shared, middle) else (shared, middle)
    return shared


def _spliced(old: Json, new: Json, min_shared: int) -> Json:
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    if head + tail < min_shared:
        return ["=", new]
    return ["~", head, new[head : len(new) - tail], tail] if tail else ["+", 0, head, new[head:]]


def _new_items(change: Json) -> int:
    return len(change[2] if change[0] == "~" else change[-1])


def diff(old: Json, new: Json) -> Json:
    if isinstance(old, dict) and isinstance(new, dict):
        kept = [key for key in old if key in new]
        if kept == list(new)[: len(kept)]:
            changed = {
                key: diff(old[key], value) if key in old else ["=", value]
                for key, value in new.items()
                if key not in old or not (old[key] is value or _same(old[key], value))
            }
            return ["{", changed, [key for key in old if key not in new]]
    elif isinstance(old, list) and isinstance(new, list) and new:
        # A list that keeps only its last items has lost some at the front.
        start = next(compress(count(), map(is_, old, repeat(new[0]))), 0)
        change = _spliced(old, new, 1)
        if start and (shared := _shared_start(old[start:], new)) > len(new) - _new_items(change):
            return ["+", start, start + shared, new[shared:]]
        return change
    elif isinstance(old, str) and isinstance(new, str) and len(old) > _MIN_SHARED_TEXT:
        return _spliced(old, new, _MIN_SHARED_TEXT)
    return ["=", new]


def patch(old: Json, change: Json) -> Json:
    """Returns the new value. It may modify `old`."""
    match change:
        case ["=", value]:
            return value
        case ["{", changed, removed]:
            for key in removed:
                del old[key]
            for key, inner in changed.items():
                old[key] = patch(old.get(key), inner)
            return old
        case ["~", head, middle, tail]:
            return old[:head] + middle + old[len(old) - tail :]
        case ["+", start, stop, tail] if isinstance(old, list):
            old[stop:] = tail
            del old[:start]
            return old
        case ["+", start, stop, tail]:
            return old[start:stop] + tail
    raise ValueError(f"A checkpoint holds an unknown kind of change: {change!r:.40}")
