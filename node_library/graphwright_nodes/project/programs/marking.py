"""Python values to marked JSON, and back. It makes only data, and calls no project's constructor."""

import base64
import dataclasses
import datetime
import math
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Mapping
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from ipaddress import IPv4Address, IPv6Address
from pathlib import PurePath
from typing import Any, cast
from uuid import UUID
from zoneinfo import ZoneInfo

from langchain_core.messages import BaseMessage
from langgraph.types import Send
from pydantic import AnyUrl, BaseModel, TypeAdapter
from pydantic_core import to_jsonable_python

from graphwright_nodes.core.marks import KEYS, TYPE, VALUE, is_mark
from graphwright_nodes.project.link import Refusal
from graphwright_nodes.project.programs.classes import class_name, class_named
from graphwright_nodes.project.programs.messages import MESSAGE_ROLES, message_fields, message_of

_TIMES = (datetime.date, datetime.time, datetime.timedelta)
_AS_TEXT = (*_TIMES, UUID, Decimal, Fraction, PurePath, IPv4Address, IPv6Address, AnyUrl)
_COLLECTIONS = (tuple, set, frozenset, deque)
_DICTS = (Counter, OrderedDict, defaultdict)
_FACTORIES = (list, dict, set, int, float, str)
_JSON_INTEGERS = range(-(2**63), 2**64)


class NotData(TypeError):
    """A value that can't be stored, such as a socket, a function or an instance of a plain class."""


def marked(value: Any) -> Any:
    try:
        return _marked(value)
    except RecursionError:
        raise NotData("a value that contains itself") from None


def _marked(value: Any) -> Any:
    kind = type(value)
    if value is None or kind in (str, bool):
        return value
    if kind is list:
        return [_marked(item) for item in value]
    if kind is dict and TYPE not in value and all(type(key) is str for key in value):
        return {key: _marked(item) for key, item in value.items()}
    if isinstance(value, Enum):
        return {TYPE: class_name(kind), VALUE: _marked(value.value)}
    if isinstance(value, str):
        return str(value)
    if isinstance(value, int):
        return int(value) if int(value) in _JSON_INTEGERS else {TYPE: "int", VALUE: str(value)}
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else {TYPE: "float", VALUE: str(value)}
    if isinstance(value, dict):
        return _marked_dict(value)
    return {TYPE: class_name(kind), **_parts(value)}


def _marked_dict(value: dict[Any, Any]) -> Any:
    texts = to_jsonable_python(dict.fromkeys(value), fallback=str)
    if len(texts) < len(value):
        raise NotData("a dict with two keys that read the same as text")
    parts = {
        TYPE: class_name(type(value)) if type(value) in _DICTS else "dict",
        VALUE: dict(zip(texts, map(_marked, value.values()), strict=True)),
        KEYS: None if list(texts) == list(value) else _marked(list(value)),
    }
    if (factory := getattr(value, "default_factory", None)) in _FACTORIES:
        parts["__factory__"] = class_name(factory)
    return parts


def _parts(value: Any) -> dict[str, Any]:
    if type(value) in MESSAGE_ROLES:
        return _each_marked(message_fields(value))
    if isinstance(value, BaseModel):
        fields = {name: item for name, item in vars(value).items() if name in type(value).model_fields}
        fields |= value.model_extra or {}
        unset = [name for name in fields if name not in value.model_fields_set]
        more = {"__unset__": unset, "__private__": value.__pydantic_private__}
        return _each_marked(fields | {key: item for key, item in more.items() if item})
    if isinstance(value, Send):
        return _each_marked({name: getattr(value, name) for name in Send.__slots__})
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return _each_marked({**getattr(value, "__dict__", {}), **fields})
    if isinstance(value, set | frozenset):
        return {VALUE: sorted(map(_marked, value), key=_rank)}
    if isinstance(value, deque):
        return {VALUE: _marked(list(value)), "__maxlen__": value.maxlen}
    if type(value) is tuple or (isinstance(value, tuple) and hasattr(value, "_make")):
        return {VALUE: _marked(list(value))}
    if type(value) is bytes:
        return {VALUE: base64.b64encode(value).decode()}
    if isinstance(value, datetime.datetime) and isinstance(value.tzinfo, ZoneInfo):
        return {VALUE: to_jsonable_python(value), "__zone__": value.tzinfo.key}
    if isinstance(value, _AS_TEXT):
        return {VALUE: to_jsonable_python(value, fallback=str)}
    raise NotData(f"a `{type(value).__name__}`")


def _each_marked(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _marked(item) for name, item in fields.items()}


def _rank(item: Any) -> tuple[int, Any]:
    """A set's own order differs from process to process."""
    return (0, item) if isinstance(item, int | float) else (1, str(item))


def revived(value: Any) -> Any:
    if isinstance(value, list):
        return [revived(item) for item in value]
    if not isinstance(value, dict):
        return value
    if TYPE not in value:
        return {key: revived(item) for key, item in value.items()}
    kind = class_named(str(value[TYPE]))
    try:
        if kind is dict or kind in _DICTS:
            return _revived_dict(kind, value)
        parts = {key: revived(item) for key, item in value.items() if key != TYPE}
        return _made_from_value(kind, parts) if VALUE in parts else _made_from_fields(kind, parts)
    except (TypeError, ValueError, LookupError, AttributeError) as error:
        message = f"The state holds a `{kind.__name__}` that can't be made again: {error!s:.300}"
        raise Refusal("code-error", message) from None


def _revived_dict(kind: Any, value: dict[str, Any]) -> Any:
    made = defaultdict() if kind is defaultdict else kind()
    if "__factory__" in value and (factory := class_named(value["__factory__"])) in _FACTORIES:
        made.default_factory = factory
    # People may have edited the keys that they see.
    keys = revived(value[KEYS]) or []
    by_text = dict(zip(to_jsonable_python(dict.fromkeys(keys), fallback=str), keys, strict=True))
    for text, item in value[VALUE].items():
        made[by_text.get(text, text)] = revived(item)
    return made


def _made_from_value(kind: Any, parts: dict[str, Any]) -> Any:
    value = parts[VALUE]
    if kind is deque:
        return deque(value, parts.get("__maxlen__"))
    if kind in (*_COLLECTIONS, int, float) or issubclass(kind, Enum):
        return kind(value)
    if issubclass(kind, tuple):
        return kind._make(value)
    if kind is bytes:
        return base64.b64decode(value)
    if not issubclass(kind, _AS_TEXT):
        raise TypeError("it is not data")
    is_moment = kind in (datetime.datetime, datetime.time)
    made = kind.fromisoformat(value) if is_moment else TypeAdapter(kind).validate_python(value)
    return made.astimezone(ZoneInfo(parts["__zone__"])) if "__zone__" in parts else made


def _made_from_fields(kind: Any, parts: dict[str, Any]) -> Any:
    fields = {name: item for name, item in parts.items() if not is_mark(name)}
    if issubclass(kind, BaseMessage) and kind in MESSAGE_ROLES:
        return message_of(fields)
    if issubclass(kind, BaseModel):
        model = kind.__new__(kind)
        extra = {name: item for name, item in fields.items() if name not in kind.model_fields}
        state = {
            "__dict__": {name: item for name, item in fields.items() if name not in extra},
            "__pydantic_extra__": extra if kind.model_config.get("extra") == "allow" else None,
            "__pydantic_fields_set__": fields.keys() - parts.get("__unset__", ()),
            "__pydantic_private__": parts.get("__private__"),
        }
        BaseModel.__setstate__(model, state)
        # The class may have gained a field since the value was stored.
        for name, field in kind.model_fields.items():
            if name not in fields and not field.is_required():
                vars(model)[name] = field.get_default(call_default_factory=True, validated_data=vars(model))
        return model
    if not (kind is Send or dataclasses.is_dataclass(kind)):
        raise TypeError("it is not data")
    made: object = object.__new__(cast(type, kind))
    for name, item in fields.items():
        object.__setattr__(made, name, item)
    return made
