"""JSON values and their limits."""

import json
import math
import re
from collections.abc import Iterable
from types import ModuleType
from typing import Any, TypeAlias

from pydantic_core import to_json

from graphwright_nodes.core.errors import TooLarge

Json: TypeAlias = Any

MAX_VALUE_BYTES = 10 * 1024 * 1024
MAX_DEPTH = 100
NO_TEXT = "a function, class or module has no text. Call it, or use a field"
_LARGE_WORK = 2000
_INTEGERS = range(-(2**63), 2**64)
_ESCAPE = re.compile(rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)


def require_json(value: object, depth: int = 0) -> None:
    """Raise ValueError unless `value` is plain JSON, with finite numbers and 64-bit integers."""
    if isinstance(value, dict | list):
        if depth >= MAX_DEPTH:
            raise TooLarge(f"JSON may be nested at most {MAX_DEPTH} deep.")
        if isinstance(value, dict) and not all(isinstance(key, str) for key in value):
            raise ValueError("the keys of an object must be text")
        for item in value.values() if isinstance(value, dict) else value:
            if not (isinstance(item, str) or (type(item) is int and item in _INTEGERS)):
                require_json(item, depth + 1)
    elif isinstance(value, float):
        if not math.isfinite(value):
            raise ValueError(f"{value} is not a finite number")
    elif isinstance(value, int):
        if value not in _INTEGERS:
            raise ValueError("an integer must fit in 64 bits")
    elif value is not None and not isinstance(value, str):
        raise ValueError(f"a {type(value).__name__} is not JSON")


def parse_json(text: str) -> Json:
    """A service's JSON. Half a surrogate pair becomes U+FFFD. Raises ValueError, also for NaN."""

    def finite(number: str) -> float:
        if not math.isfinite(value := float(number)):
            raise ValueError(f"{number:.40} is not a finite number")
        return value

    try:
        data = without_half_pairs(whole_characters(text.removeprefix("\ufeff")).encode())
        return json.loads(data.decode(), parse_float=finite, parse_constant=finite)
    except RecursionError:
        raise TooLarge(f"JSON may be nested at most {MAX_DEPTH} deep.") from None


def without_half_pairs(data: bytes) -> bytes:
    """JSON with U+FFFD for each escape of half a surrogate pair, as in a text that was cut in an emoji."""
    return _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], data)


def whole_characters(text: str) -> str:
    """Joins the halves of each surrogate pair, and puts U+FFFD for a half that stands alone."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def whole_number(value: Json) -> Json:
    """3.0 as 3. From 2^53 on, a float may have lost digits, so it stays as it is."""
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def require_small(value: Json) -> None:
    if len(to_json(value)) > MAX_VALUE_BYTES:
        raise TooLarge("A single value may be at most 10 MB.")


def is_large(value: Json) -> bool:
    """Whether a walk through it may take more than a millisecond. This itself takes less."""
    work, todo = 0, [value]
    while todo and work < _LARGE_WORK:
        if isinstance(part := todo.pop(), str):
            work += len(part) // 200
        elif isinstance(part, dict | list | tuple) and (work := work + len(part)) < _LARGE_WORK:
            todo += part.values() if isinstance(part, dict) else part
    return work >= _LARGE_WORK


def as_text(value: Any) -> str:
    """A value as it goes into a template: a string as it is, None as nothing, else JSON."""

    def readable(other: Any) -> Json:
        if callable(other) or isinstance(other, ModuleType):
            raise TypeError(NO_TEXT)
        if isinstance(other, Iterable) and not isinstance(other, bytes):
            return list(other)
        return other.isoformat() if hasattr(other, "isoformat") else str(other)

    if not isinstance(value, str | int | float | list | dict | None):
        value = readable(value)
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=readable)
