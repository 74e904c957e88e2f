"""Turns what a function returns into JSON."""

import dataclasses
import datetime as dt
import json
import math
from collections import deque
from collections.abc import Iterator, Mapping, MappingView
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID

from graphwright_nodes.project.annotations import is_langchain

_DEEPEST_RESULT = 100


class NotJson(ValueError):
    """The message says which part, and why."""


def result_as_json(value: Any, path: str = "result", depth: int = 0) -> Any:
    if depth >= _DEEPEST_RESULT:
        raise NotJson(f"it contains itself, or is nested over {_DEEPEST_RESULT} deep")
    value = _simplified_result(value)
    if isinstance(value, Mapping):
        items = {_key_as_text(key, path): item for key, item in value.items()}
        if len(items) < len(value):
            raise NotJson(f"two keys of `{path}` are the same as text")
        return {key: result_as_json(item, f"{path}[{key!r}]", depth + 1) for key, item in items.items()}
    if isinstance(value, list | tuple | range | deque | MappingView | Iterator):
        listed: Any = value
        return [result_as_json(item, f"{path}[{n}]", depth + 1) for n, item in enumerate(listed)]
    if isinstance(value, float) and not math.isfinite(value):
        raise NotJson(f"`{path}` is {value}")
    if isinstance(value, int) and not -(2**63) <= value < 2**64:
        raise NotJson(f"`{path}` doesn't fit in 64 bits")
    if isinstance(value, str) and not value.isascii() and value.encode(errors="ignore").decode() != value:
        raise NotJson(f"`{path}` holds half of a character")
    if value is None or isinstance(value, str | int | float):
        return value
    raise NotJson(f"`{path}` is of the type {type(value).__name__}")


def _simplified_result(value: Any) -> Any:
    if type(value) in (str, int, float, bool, list, dict, type(None)) or isinstance(value, type):
        return value
    if isinstance(value, Enum):
        return _simplified_result(value.value)
    if isinstance(value, dt.date | dt.time):
        return value.isoformat()
    if isinstance(value, Decimal | UUID | PurePath):
        return str(value)
    if is_langchain(type(value), "BaseMessage"):
        from langchain_core.messages import convert_to_openai_messages

        return convert_to_openai_messages([value], include_id=True)[0]
    if hasattr(type(value), "__pydantic_serializer__"):
        try:
            return type(value).__pydantic_serializer__.to_python(value, mode="json")
        except ValueError as error:
            raise NotJson(str(error)) from None
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return value._asdict()
    return value.tolist() if type(value).__module__ == "numpy" else value


def _key_as_text(key: Any, path: str) -> str:
    key = _simplified_result(key)
    if not isinstance(key, str | int | float | None):
        raise NotJson(f"`{path}` has a key of the type {type(key).__name__}")
    return key if isinstance(key, str) else json.dumps(key)
