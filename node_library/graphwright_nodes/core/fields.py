"""The rules of the state's fields: empty values, what may be written, reducers, and a run's input."""

import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import NoneType
from typing import Any

from graphwright_nodes.core.errors import NodeError, TooLarge
from graphwright_nodes.core.values import Json, require_json, require_small, whole_number

UNSET = b"unset"  # Stands for "not written". It is not JSON, so no data can equal it.

_TYPE_NAMES = {
    str: "text",
    int: "an integer",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
    NoneType: "null",
}


def empty_value(types: tuple[Any, ...]) -> Json:
    return None if Any in types or NoneType in types else types[0]()


@dataclass
class Field:
    """The rules of one field of the state."""

    name: str = ""
    types: tuple[Any, ...] = (Any,)
    reducer: Callable[[Json, Json], Json] | None = None
    custom_reducer: bool = False
    default: Json = UNSET
    keep_last: int | None = None
    reset: bool = False
    schema: Callable[[Json], str | None] | None = None  # Says how a value breaks it.
    program_key: str | None = None  # The key of a LangGraph program that it holds.

    def accept(self, value: Json, *, whole: bool = False) -> Json:
        """Check a write. A `whole` value skips the reducer, so the schema applies."""
        self._require(require_json, value)
        self._require(require_small, value)
        value = self.typed(value)
        return self._stored(value) if whole or not self.reducer else value

    def accept_input(self, value: Json, *, whole: bool) -> Json:
        """Check a value that a run is started with."""
        return self.accept(value, whole=whole)

    def typed(self, value: Json) -> Json:
        if Any in self.types or type(value) in self.types:
            return value
        if int in self.types and type(whole_number(value)) is int:
            return int(value)
        wanted = _TYPE_NAMES[float if float in self.types else self.types[0]]
        given = _TYPE_NAMES.get(type(value), type(value).__name__)
        raise self.error(f"takes {wanted}, and was given {given}: {value!r:.80}")

    def write(self, old: Json, new: Json) -> Json:
        """The value after an accepted write."""
        if old is UNSET and self.custom_reducer and self.types[0] in (str, list, dict):
            old = empty_value(self.types)
        if not self.reducer or old is UNSET:
            return self._stored(new)
        if not self.custom_reducer and (old is None or new is None):
            return old if new is None else self._stored(new)
        try:
            value = self.reducer(old, new)
        except (TypeError, ValueError, OverflowError) as fault:
            raise self.error(f"can't take this write in its reducer: {fault}") from None
        if self.custom_reducer:
            return self.accept(value, whole=True)
        if not isinstance(value, list | dict):  # Those are made of checked parts.
            self._require(require_json, value)
        self._require(require_small, value)
        return self._stored(value)

    def write_all(self, old: Json, writes: Sequence[Json]) -> Json:
        """The value after accepted writes, in order. Where it can, it checks only the result."""
        # A message that `keep_last` has dropped comes back at the end, so those go one by one.
        drops_messages = self.keep_last and self.reducer is not operator.add
        if (
            self.reducer
            and not (self.custom_reducer or drops_messages)
            and len(writes) > 1
            and can_join(writes)
        ):
            with suppress(TypeError, ValueError):
                writes = [joined(self.reducer, writes)]
        for new in writes:
            old = self.write(old, new)
        return old

    def opening(self, old: Json, given: Json, *, new_thread: bool) -> Json:
        """The value that a run starts with, from the thread's and the input's."""
        if new_thread or self.reset:
            value = self.default if given is UNSET else given
            return value if value is UNSET else self.accept(value, whole=True)
        if old is UNSET:
            old = self.opening(UNSET, UNSET, new_thread=True)
        return old if given is UNSET else self.write(old, self.accept(given))

    def error(self, problem: str, code: str = "bad-write") -> NodeError:
        message, about = f"`{self.name}` {problem}.", {"field": self.name}
        return NodeError(code, message, type="ValueError", about=about)

    def _require(self, check: Callable[[Json], None], value: Json) -> None:
        try:
            check(value)
        except ValueError as fault:
            code = "too-large" if isinstance(fault, TooLarge) else "bad-write"
            problem = f"can't take this value: {fault}".rstrip(".")
            raise self.error(problem, code) from None

    def _stored(self, value: Json) -> Json:
        if self.keep_last and isinstance(value, list):
            value = value[-self.keep_last :]
        is_empty = value is None and NoneType in self.types
        if self.schema and not is_empty and (fault := self.schema(value)):
            raise self.error(f"must fit its schema: {fault}")
        return value


def can_join(writes: Sequence[Json]) -> bool:
    """Whether a built-in reducer gives the same result, however these are grouped."""
    return set(map(type, writes)) in ({list}, {str}, {dict})


def joined(reducer: Callable[[Json, Json], Json], writes: Sequence[Json]) -> Json:
    """By halves, since adding them one by one would copy the result each time."""
    if (middle := len(writes) // 2) == 0:
        return writes[0]
    return reducer(joined(reducer, writes[:middle]), joined(reducer, writes[middle:]))


def accept_values(
    fields: Mapping[str, Field], values: Mapping[str, Json], what: str, *, new_thread: bool | None = None
) -> dict[str, Json]:
    """Check values that a person sent. `what` ends the phrase "the fields that".

    `new_thread` is given for a run's input.
    """
    accepted = {}
    for name, value in values.items():
        if name not in fields:
            known = ", ".join(fields) or "none"
            problem = f"is none of the fields that {what} ({known})"
            raise Field(name[:80]).error(problem, "bad-input")
        field = fields[name]
        try:
            if new_thread is None:
                accepted[name] = field.accept(value, whole=True)
            else:
                accepted[name] = field.accept_input(value, whole=new_thread or field.reset)
        except NodeError as error:
            error.code = error.code.replace("bad-write", "bad-input")
            raise
    return accepted


def check_input(
    fields: Mapping[str, Field], required: Collection[str], given: Mapping[str, Json], *, new_thread: bool
) -> None:
    accept_values(fields, given, "this workflow takes", new_thread=new_thread)
    for name in required:
        if name not in given:
            raise fields[name].error("is a required input", "bad-input")


def larger(old: Any, new: Any) -> Any:
    return max(old, new)


def smaller(old: Any, new: Any) -> Any:
    return min(old, new)


def multiply(old: Any, new: Any) -> Any:
    if not all(isinstance(value, int | float) for value in (old, new)):
        raise TypeError("only numbers multiply")
    return old * new


def merge_objects(old: Any, new: Any) -> Any:
    return {**old, **new}
