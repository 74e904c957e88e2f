"""Turns what a function returns into JSON."""

import dataclasses
import datetime as dt
import json
import math
from collections import deque
from collections.abc import Iterator, Mapping, MappingView
from decimal import Decimal
from enum import Enum
from functools import cache
from pathlib import PurePath
from typing import Any
from uuid import UUID

from graphwright_nodes.project.annotations import is_langchain, pydantic_options

_DEEPEST_RESULT = 100


class NotJson(ValueError):
    """The message says which part, and why."""

    verdict = "isn't JSON"


def result_as_json(value: Any, path: str = "result", depth: int = 0, keep: Any = None) -> Any:
    """`keep(value, path)` may put a file's object in the place of a part."""
    if depth >= _DEEPEST_RESULT:
        raise NotJson(f"it contains itself, or is nested over {_DEEPEST_RESULT} deep")
    value = _simplified_result(keep(value, path) if keep else value, path)
    if isinstance(value, Mapping):
        items = {_key_as_text(key, path): item for key, item in value.items()}
        if len(items) < len(value):
            raise NotJson(f"two keys of `{path}` are the same as text")
        return {key: result_as_json(item, f"{path}[{key!r}]", depth + 1, keep) for key, item in items.items()}
    if isinstance(value, list | tuple | range | deque | MappingView | Iterator) and not hasattr(
        value, "read"
    ):
        listed: Any = value
        items_left = enumerate(listed)
        try:
            return [result_as_json(item, f"{path}[{n}]", depth + 1, keep) for n, item in items_left]
        except NotJson:
            deque(items_left, maxlen=0)  # A generator does all of its work, whatever it yields.
            raise
    if isinstance(value, float) and not math.isfinite(value):
        raise NotJson(f"`{path}` is {value}")
    if isinstance(value, int) and not -(2**63) <= value < 2**64:
        raise NotJson(f"`{path}` doesn't fit in 64 bits")
    if isinstance(value, str) and not value.isascii() and value.encode(errors="ignore").decode() != value:
        raise NotJson(f"`{path}` holds half of a character")
    if value is None or isinstance(value, str | int | float):
        return value
    raise NotJson(f"`{path}` is of the type {type(value).__name__}")


def _simplified_result(value: Any, path: str) -> Any:
    if type(value) in (str, int, float, bool, list, dict, type(None)) or isinstance(value, type):
        return value
    if isinstance(value, Enum):
        return _simplified_result(value.value, path)
    if isinstance(value, dt.date | dt.time):
        return None if type(value).__name__ == "NaTType" else value.isoformat()
    if isinstance(value, Decimal | UUID | PurePath):
        return str(value)
    if is_langchain(type(value), "BaseMessage"):
        from langchain_core.messages import convert_to_openai_messages

        return convert_to_openai_messages([value], include_id=True)[0]
    if hasattr(type(value), "__pydantic_serializer__"):
        return _simplified_model(value, path)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return value._asdict()
    return _simplified_numpy(value, path) if type(value).__module__ == "numpy" else value


@cache
def _reads_only_aliases(kind: Any) -> bool:
    """So it is before Pydantic 2.11, and where this model or one inside has its own `__init__`."""
    parts = [getattr(kind, "__pydantic_core_schema__", {})]
    for part in parts:
        if isinstance(part, dict):
            if part.get("custom_init") is True:
                return True
            parts += [inner for key, inner in part.items() if key != "metadata"]
        elif isinstance(part, list | tuple):
            parts += part
    return not pydantic_options(by_name=True)


def _simplified_model(model: Any, path: str) -> Any:
    """With the keys that it can read back."""
    kind: Any = type(model)
    dump, by_alias = kind.__pydantic_serializer__.to_python, _reads_only_aliases(kind)
    try:
        dumped, held = (
            dump(model, mode="json", by_alias=by_alias),
            dump(model, by_alias=by_alias, warnings=False),
        )
    except ValueError as error:
        raise NotJson(str(error)) from None
    return _as_held(dumped, held, path)


def _as_held(dumped: Any, held: Any, path: str) -> Any:
    """Pydantic writes a path as text, and null for NaN and infinity where a field's type is `Any`."""
    if dumped is None and isinstance(held, float) and not math.isfinite(held):
        raise NotJson(f"`{path}` is {held}")
    if isinstance(dumped, dict) and isinstance(held, dict):
        for (key, item), other in zip(list(dumped.items()), held.values(), strict=False):
            dumped[key] = _as_held(item, other, f"{path}[{key!r}]")
    elif isinstance(dumped, list) and isinstance(held, list | tuple | set | frozenset | deque):
        for n, (item, other) in enumerate(zip(dumped, held, strict=False)):
            dumped[n] = _as_held(item, other, f"{path}[{n}]")
    return held if isinstance(held, PurePath) and dumped == str(held) else dumped


def _simplified_numpy(value: Any, path: str) -> Any:
    """`tolist` gives a bare number for a time or a duration in nanoseconds, also inside a record."""
    if not hasattr(value, "tolist"):
        return value
    kind = value.dtype.kind
    if kind not in "Mm" and not value.dtype.names:
        return value.tolist()
    if value.ndim or value.dtype.names:
        return list(value if value.ndim else value[()])
    if kind == "m":
        raise NotJson(f"`{path}` is of the type timedelta64")
    moment = value.item()
    if isinstance(moment, int) and (coarser := value.astype("datetime64[us]")) == value:
        moment = coarser.item()
    return str(value) if isinstance(moment, int) else _simplified_result(moment, path)


def _key_as_text(key: Any, path: str) -> str:
    key = _simplified_result(key, path)
    if not isinstance(key, str | int | float | None):
        raise NotJson(f"`{path}` has a key of the type {type(key).__name__}")
    return key if isinstance(key, str) else json.dumps(key)
