"""Reads type annotations. Pydantic may not be installed, so it reads only the types that are its own."""

import ast
import collections.abc as abc
import dataclasses
import datetime as dt
import inspect
import io
import os
import re
import sys
from contextlib import suppress
from decimal import Decimal
from functools import cache
from pathlib import Path, PurePath
from types import ModuleType, SimpleNamespace, UnionType
from typing import IO, Annotated, Any, BinaryIO, Union, get_args, get_origin, get_type_hints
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
    Path: (Path, "file", "a file or a path"),
}
# The annotations that take a file, and what each gets.
FILE_TYPES: dict[Any, type] = {
    **dict.fromkeys([Path, PurePath, os.PathLike], Path),
    **dict.fromkeys([BinaryIO, IO, io.BufferedReader, io.BufferedIOBase], io.BufferedReader),
    io.BytesIO: io.BytesIO,
    bytes: bytes,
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


@dataclasses.dataclass(frozen=True)
class UnreadableHint:
    """Stands for an annotation that can't be evaluated. No value can be converted to it."""

    text: str
    reason: str


def resolved_hint(hint: Any, owner: Any) -> Any:
    """Evaluates an annotation of `owner`, a function or a class. Gives an `UnreadableHint` if it can't."""
    module = inspect.getmodule(owner) or inspect
    holder: Any = SimpleNamespace(__annotations__={"hint": hint})
    nearby = {**vars(owner), owner.__name__: owner} if isinstance(owner, type) else {}
    nearby |= {each.__name__: each for each in getattr(owner, "__type_params__", ())}
    for names_in in (vars, _names_for_type_checkers):
        try:
            return get_type_hints(holder, {**nearby, **names_in(module)}, include_extras=True)["hint"]
        except (NameError, AttributeError, TypeError, SyntaxError) as error:
            reason = str(error)
    return UnreadableHint(str(getattr(hint, "__forward_arg__", hint)), reason)


@cache
def _names_for_type_checkers(module: ModuleType) -> dict[str, Any]:
    """The module's names, with those of its `if TYPE_CHECKING:` blocks. The module stays as it is."""
    names = dict(vars(module))
    with suppress(OSError, TypeError):  # It has no source.
        for block in ast.parse(inspect.getsource(module)).body:
            if isinstance(block, ast.If) and ast.unparse(block.test).endswith("TYPE_CHECKING"):
                for statement in block.body:
                    code = compile(ast.Module([statement], []), inspect.getfile(module), "exec")
                    # It may import a package that holds only stubs.
                    with suppress(Exception):
                        exec(code, names)  # noqa: S102
    return names


def bare_hint(hint: Any) -> Any:
    """Without `Annotated`, `Required`, `NewType` or an alias around it."""
    origin = get_origin(hint)
    if origin is Annotated or getattr(origin, "_name", None) in ("Required", "NotRequired", "ReadOnly"):
        return bare_hint(get_args(hint)[0])
    if type(hint).__name__ == "TypeAliasType":
        return bare_hint(hint.__value__)
    return bare_hint(hint.__supertype__) if hasattr(hint, "__supertype__") else hint


def file_kind(hint: Any) -> type | None:
    hint = bare_hint(hint)
    kind = get_origin(hint) or hint
    is_text = kind is IO and get_args(hint) == (str,)
    return FILE_TYPES.get(kind) if isinstance(kind, type) and not is_text else None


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


def pydantic_options(**wanted: Any) -> dict[str, Any]:
    """Those of these options of validation that the project's Pydantic has. `by_name` came in 2.11."""
    known = inspect.signature(sys.modules["pydantic"].TypeAdapter.validate_json).parameters
    return {name: value for name, value in wanted.items() if name in known}


def dataclass_hint(kind: type, field: Any) -> Any:
    """An inherited field's annotation is read where it was written."""
    owners = (
        base for base in kind.__mro__ if vars(base).get("__dataclass_fields__", {}).get(field.name) is field
    )
    return resolved_hint(field.type, [kind, *owners][-1])


def record_fields(kind: Any) -> dict[str, tuple[Any, bool]] | None:
    """Of a dataclass, a TypedDict or a named tuple: each field's type, and whether it is required."""
    if not isinstance(kind, type):
        return None
    if dataclasses.is_dataclass(kind):
        missing = (dataclasses.MISSING, dataclasses.MISSING)
        fields = [field for field in dataclasses.fields(kind) if field.init]
        return {f.name: (dataclass_hint(kind, f), (f.default, f.default_factory) == missing) for f in fields}
    record: Any = kind
    if hasattr(kind, "__required_keys__"):
        hints = {name: resolved_hint(hint, kind) for name, hint in kind.__annotations__.items()}
        # With postponed annotations, Python doesn't see `NotRequired` when it makes the class.
        optional = {name for name, hint in hints.items() if "NotRequired" in repr(get_origin(hint))}
        return {name: (hint, name in record.__required_keys__ - optional) for name, hint in hints.items()}
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        hints = getattr(kind, "__annotations__", {})
        return {
            name: (resolved_hint(hints.get(name, Any), kind), name not in record._field_defaults)
            for name in record._fields
        }
    return None
