"""Reads type annotations. Pydantic may not be installed, so it reads only the types that are its own."""

import collections.abc as abc
import dataclasses
import datetime as dt
import re
import sys
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints
from uuid import UUID

# The types that JSON spells as text: how to read each, its format in JSON Schema, and an example.
TEXT_TYPES: dict[Any, tuple[Any, str | None, str]] = {
    dt.datetime: (
        lambda text: dt.datetime.fromisoformat(re.sub("Z$", "+00:00", text)),  # Python 3.10 lacks Z.
        "date-time",
        "a date and time such as 2026-03-31T14:00:00Z",
    ),
    dt.date: (dt.date.fromisoformat, "date", "a date such as 2026-03-31"),
    dt.time: (dt.time.fromisoformat, "time", "a time such as 14:00"),
    Decimal: (Decimal, None, "a decimal number"),
    UUID: (UUID, "uuid", "a UUID"),
    Path: (Path, None, "a path"),
}
PLAIN_TYPES: dict[Any, tuple[str, str]] = {
    str: ("string", "text"),
    int: ("integer", "a whole number"),
    float: ("number", "a number"),
    bool: ("boolean", "true or false"),
    type(None): ("null", "null"),
}
LIST_TYPES = (list, tuple, set, frozenset, abc.Sequence, abc.Iterable, abc.Collection, abc.Set)
DICT_TYPES = (dict, abc.Mapping, abc.MutableMapping)


def resolved_hint(hint: Any, namespace: dict[str, Any]) -> Any:
    """`Any` for a name that exists only for type checkers."""
    try:
        holder: Any = SimpleNamespace(__annotations__={"hint": hint})
        return get_type_hints(holder, namespace, include_extras=True)["hint"]
    except (NameError, AttributeError, TypeError, SyntaxError):
        return Any


def bare_hint(hint: Any) -> Any:
    """Without `Annotated`, `Required`, `NewType` or an alias around it."""
    origin = get_origin(hint)
    if origin is Annotated or getattr(origin, "_name", None) in ("Required", "NotRequired", "ReadOnly"):
        return bare_hint(get_args(hint)[0])
    if type(hint).__name__ == "TypeAliasType":
        return bare_hint(hint.__value__)
    return bare_hint(hint.__supertype__) if hasattr(hint, "__supertype__") else hint


def hint_notes(hint: Any) -> tuple[Any, ...]:
    return get_args(hint)[1:] if get_origin(hint) is Annotated else ()


def union_members(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else ()


def is_message_hint(hint: Any) -> bool:
    """Whether it is one of LangChain's messages, or their union `AnyMessage`."""
    members = union_members(bare_hint(hint)) or (hint,)
    return all(is_langchain(bare_hint(member), "BaseMessage") for member in members)


def is_langchain(kind: Any, name: str) -> bool:
    bases = kind.__mro__ if isinstance(kind, type) else ()
    return any(base.__name__ == name and base.__module__.startswith("langchain_core.") for base in bases)


def pydantic_adapter(hint: Any) -> Any:
    """For a Pydantic type, or a type with constraints such as `Field(gt=0)`. Otherwise None."""
    parts = [bare_hint(hint), *hint_notes(hint)]
    libraries = {type(note).__module__.partition(".")[0] for note in hint_notes(hint)}
    is_own = any(
        hasattr(p, "__get_pydantic_core_schema__") or hasattr(p, "__pydantic_config__") for p in parts
    )
    if "pydantic" not in sys.modules or not (is_own or libraries & {"pydantic", "annotated_types"}):
        return None
    return sys.modules["pydantic"].TypeAdapter(hint)


def record_fields(kind: Any) -> dict[str, tuple[Any, bool]] | None:
    """Of a dataclass, a TypedDict or a named tuple: each field's type, and whether it is required."""
    if not isinstance(kind, type):
        return None
    namespace = vars(sys.modules.get(kind.__module__, sys))
    if dataclasses.is_dataclass(kind):
        missing = (dataclasses.MISSING, dataclasses.MISSING)
        fields = [field for field in dataclasses.fields(kind) if field.init]
        return {
            f.name: (resolved_hint(f.type, namespace), (f.default, f.default_factory) == missing)
            for f in fields
        }
    record: Any = kind
    if hasattr(kind, "__required_keys__"):
        hints = {name: resolved_hint(hint, namespace) for name, hint in kind.__annotations__.items()}
        # With postponed annotations, Python doesn't see `NotRequired` when it makes the class.
        optional = {name for name, hint in hints.items() if "NotRequired" in repr(get_origin(hint))}
        return {name: (hint, name in record.__required_keys__ - optional) for name, hint in hints.items()}
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        hints = getattr(kind, "__annotations__", {})
        return {
            name: (resolved_hint(hints.get(name, Any), namespace), name not in record._field_defaults)
            for name in record._fields
        }
    return None
