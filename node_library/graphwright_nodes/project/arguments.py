"""Turns JSON into the types that a function's annotations ask for."""

import dataclasses
import json
import os
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from typing import Any, Literal, get_args, get_origin

from graphwright_nodes.project.annotations import (
    DICT_TYPES,
    LIST_TYPES,
    PLAIN_TYPES,
    TEXT_TYPES,
    UnreadableHint,
    bare_hint,
    dataclass_hint,
    file_kind,
    is_message_hint,
    pydantic_adapter,
    pydantic_options,
    record_fields,
    union_members,
)
from graphwright_nodes.project.results import NotJson, result_as_json
from graphwright_nodes.project.schemas import schema_of_hint


class BadArgument(TypeError):
    """`wanted` is set if the value as a whole is of the wrong kind."""

    def __init__(self, message: str, wanted: str | None = None) -> None:
        super().__init__(message)
        self.wanted = wanted


def wrong_argument(path: str, wanted: str, value: Any) -> BadArgument:
    is_given_file = hasattr(value, "given_as")
    found = (
        "a file. Annotate it as `Path`" if is_given_file else f"{json.dumps(value, ensure_ascii=False):.80}"
    )
    return BadArgument(f"`{path}` must be {wanted}, and is {found}", wanted)


def converted_argument(value: Any, hint: Any, path: str) -> Any:
    """A type that JSON can't spell, such as a protocol, gets the value as it is."""
    if isinstance(hint, UnreadableHint):
        raise BadArgument(f"`{path}` has the annotation `{hint.text}`, which can't be read: {hint.reason}")
    if is_message_hint(hint):
        return _converted_message(value, path)
    if (form := file_kind(hint)) and hasattr(value, "given_as"):
        return value.given_as(form)
    if form and hasattr(form, "read"):
        raise wrong_argument(path, "a file", value)
    if adapter := pydantic_adapter(hint):
        value = _at_files(value, [schema_of_hint(hint)], _as_path) if _holds_file(value) else value
        return _converted_by_pydantic(adapter, value, path)
    hint = bare_hint(hint)
    kind = get_origin(hint) or hint
    if members := union_members(hint):
        return _converted_member(value, members, path)
    if kind is Literal or (isinstance(kind, type) and issubclass(kind, Enum)):
        return _converted_choice(value, get_args(hint) or list(hint), path)
    if not isinstance(kind, type):
        return value
    if kind in PLAIN_TYPES:
        if kind is int and isinstance(value, float) and value.is_integer():
            return int(value)
        if type(value) is kind or (kind is float and type(value) is int):
            return value
        raise wrong_argument(path, PLAIN_TYPES[kind][1], value)
    if kind in TEXT_TYPES:
        return _converted_text(value, kind, path)
    if (fields := record_fields(kind)) is not None:
        return _converted_record(value, kind, fields, path)
    if kind in LIST_TYPES:
        return _converted_list(value, kind, get_args(hint), path)
    return _converted_dict(value, get_args(hint), path) if kind in DICT_TYPES else value


def _converted_message(value: Any, path: str) -> Any:
    from langchain_core.messages import convert_to_messages

    try:
        return convert_to_messages([value])[0]
    except (ValueError, NotImplementedError):
        raise wrong_argument(path, "a message", value) from None


def _is_spelled_as(made: Any, value: Any) -> bool:
    """Whether a function that returned `made` would give this JSON."""
    try:
        return bool(result_as_json(made) == value)
    except NotJson:
        return False


def _holds_file(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return hasattr(value, "given_as") or any(map(_holds_file, items))


def _at_files(value: Any, schemas: list[Any], change: Callable[[Any, list[Any]], Any]) -> Any:
    """A copy, with `change(part, its schemas)` in the place of each part that may be a file."""
    schemas = [each for each in schemas if isinstance(each, dict)]
    for each in schemas:
        schemas += [*each.get("anyOf", ()), *each.get("oneOf", ()), *each.get("allOf", ())]
    if hasattr(value, "given_as") or not isinstance(value, dict | list):
        return change(value, schemas) if any(each.get("format") == "file" for each in schemas) else value
    if isinstance(value, list):
        by_place = [(dict(enumerate(each.get("prefixItems", ()))), each.get("items")) for each in schemas]
        return [
            _at_files(item, [first.get(n, rest) for first, rest in by_place], change)
            for n, item in enumerate(value)
        ]
    by_name = [(each.get("properties", {}), each.get("additionalProperties")) for each in schemas]
    return {
        key: _at_files(item, [named.get(key, rest) for named, rest in by_name], change)
        for key, item in value.items()
    }


def _as_path(value: Any, _: list[Any]) -> Any:
    """Pydantic reads JSON, so a file becomes text wherever it takes a path."""
    return os.fspath(value) if hasattr(value, "given_as") else value


def refuse_paths(arguments: dict[str, Any], schema: dict[str, Any]) -> None:
    """For a model's arguments. Where the function takes a file, text must not open one of the machine's."""

    def check(value: Any, schemas: list[Any]) -> None:
        takes_text = any(each.get("type") == "string" and each.get("format") != "file" for each in schemas)
        is_default = any(each.get("default") == value for each in schemas)
        if isinstance(value, str) and not (takes_text or is_default):
            raise BadArgument(f"it takes a file of this conversation, and never a path such as {value!r:.80}")

    _at_files(arguments, [schema], check)


def _converted_by_pydantic(adapter: Any, value: Any, path: str) -> Any:
    text = json.dumps(value)
    if isinstance(value, dict | list):
        # A result has names for keys, even one that is another field's alias, and has computed fields.
        with suppress(ValueError):
            made = adapter.validate_json(
                text, **pydantic_options(by_name=True, by_alias=False, extra="ignore")
            )
            if _is_spelled_as(made, value):
                return made
    try:
        return adapter.validate_json(text, **pydantic_options(by_name=True))
    except ValueError as error:
        raise BadArgument(pydantic_faults(error, path)) from None


def pydantic_faults(error: Any, *path: str) -> str:
    places = ((".".join(map(str, [*path, *fault["loc"]])), fault["msg"]) for fault in error.errors()[:5])
    return "; ".join(f"`{place}`: {message}" for place, message in places)


def _converted_member(value: Any, members: tuple[Any, ...], path: str) -> Any:
    faults, is_given_file = [], hasattr(value, "given_as")
    for member in sorted(
        members, key=lambda each: not (file_kind(each) if is_given_file else each is type(value))
    ):
        try:
            return converted_argument(value, member, path)
        except BadArgument as fault:
            faults.append(fault)
    # A fault deep inside one member says more than the list of members.
    inner = [fault for fault in faults if not (fault.wanted and str(fault).startswith(f"`{path}` "))]
    raise inner[0] if inner else wrong_argument(path, " or ".join(str(f.wanted) for f in faults), value)


def _converted_choice(value: Any, choices: Any, path: str) -> Any:
    spellings = [getattr(choice, "value", choice) for choice in choices]
    for choice, spelling in zip(choices, spellings, strict=True):
        if _is_spelled_as(choice, value) and isinstance(spelling, bool) == isinstance(value, bool):
            return choice
    raise wrong_argument(path, f"one of {json.dumps(spellings, default=str, ensure_ascii=False):.200}", value)


def _converted_text(value: Any, kind: Any, path: str) -> Any:
    read, _, wanted = TEXT_TYPES[kind]
    try:
        if isinstance(value, str) or (kind is Decimal and type(value) in (int, float)):
            return read(str(value))
    except (ValueError, ArithmeticError):
        pass
    raise wrong_argument(path, wanted, value)


def _converted_record(value: Any, kind: Any, fields: dict[str, tuple[Any, bool]], path: str) -> Any:
    if not isinstance(value, dict):
        raise wrong_argument(path, "an object", value)
    if missing := [name for name, (_, is_required) in fields.items() if is_required and name not in value]:
        raise BadArgument(f"`{path}` lacks the key `{missing[0]}`")
    own = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    late = {field.name: field for field in own if not field.init and field.name in value}
    given = {key: item for key, item in value.items() if key not in late}
    if not issubclass(kind, dict) and (unknown := [name for name in given if name not in fields]):
        raise BadArgument(f"`{path}` has the key `{unknown[0]}`, which {kind.__name__} doesn't have")
    hints = {name: hint for name, (hint, _) in fields.items()}
    made = kind(**{key: converted_argument(v, hints.get(key), f"{path}.{key}") for key, v in given.items()})
    for key, field in late.items():
        if not (hasattr(made, key) and _is_spelled_as(getattr(made, key), value[key])):
            item = converted_argument(value[key], dataclass_hint(kind, field), f"{path}.{key}")
            object.__setattr__(made, key, item)  # It may be frozen.
    return made


def _converted_list(value: Any, kind: Any, inner: tuple[Any, ...], path: str) -> Any:
    is_fixed = kind is tuple and bool(inner) and ... not in inner
    if not isinstance(value, list) or (is_fixed and len(value) != len(inner)):
        raise wrong_argument(path, f"a list of {len(inner)} items" if is_fixed else "a list", value)
    hints = inner if is_fixed else (inner[:1] or (Any,)) * len(value)
    items = [converted_argument(item, hints[n], f"{path}[{n}]") for n, item in enumerate(value)]
    if kind in (tuple, frozenset):
        return kind(items)
    return set(items) if kind.__name__.lower() == "set" else items


def _converted_dict(value: Any, inner: tuple[Any, ...], path: str) -> Any:
    if not isinstance(value, dict):
        raise wrong_argument(path, "an object", value)
    key_hint, item_hint = inner or (Any, Any)

    def key_of(text: str) -> Any:
        try:
            return converted_argument(text, key_hint, f"{path}.{text}")
        except BadArgument:
            with suppress(ValueError):  # JSON spells a key that is a number, a boolean or null as text.
                return converted_argument(json.loads(text), key_hint, f"{path}.{text}")
            raise

    return {key_of(key): converted_argument(item, item_hint, f"{path}.{key}") for key, item in value.items()}
