"""Turns the fields of a workflow file into the `Field` rules that the server and exports share."""

import functools
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import NoneType
from typing import Any, NamedTuple

from graphwright_nodes.core.errors import NodeError
from graphwright_nodes.core.fields import (
    UNSET,
    Field,
    can_join,
    empty_value,
    joined,
    larger,
    merge_objects,
    multiply,
    smaller,
)
from graphwright_nodes.core.files import FileField, FilesField
from graphwright_nodes.core.marks import unmarked
from graphwright_nodes.core.messages import MessagesField, merge_messages
from graphwright_nodes.core.program_field import ProgramField
from graphwright_nodes.core.schemas import misfit
from graphwright_nodes.kit import Json, StateField
from graphwright_nodes.kit.graph import CustomReducer, FieldType, ProgramReducer, ReducerName

Fields = Mapping[str, StateField]


class ProgramKey(NamedTuple):
    program: str
    key: str


# Gives a field's new value from the old one and a write, by a custom reducer's expression or by a program.
Reduce = Callable[[Any, Json, Json], Json]

_PYTHON_TYPES: dict[FieldType, tuple[Any, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "list": (list,),
    "object": (dict,),
    "messages": (list,),
    "file": (dict, NoneType),
    "files": (list,),
    "any": (Any,),
}
LIST_TYPES: tuple[FieldType, ...] = ("list", "messages", "files")
_FIELD_CLASSES: dict[FieldType, type[Field]] = {
    "messages": MessagesField,
    "file": FileField,
    "files": FilesField,
}
REDUCERS: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "multiply": multiply,
    "max": larger,
    "min": smaller,
    "merge": merge_objects,
    "messages": merge_messages,
}
REDUCER_TYPES: dict[ReducerName, tuple[FieldType, ...]] = {
    "add": ("integer", "number", "string", "list", "messages", "files", "any"),
    "multiply": ("integer", "number", "any"),
    "max": ("integer", "number", "string", "any"),
    "min": ("integer", "number", "string", "any"),
    "merge": ("object", "any"),
    "messages": ("messages",),
}


def python_types(field: StateField) -> tuple[Any, ...]:
    types = _PYTHON_TYPES[field.type]
    return (*types, NoneType) if field.nullable and NoneType not in types else types


def rules_of(name: str, field: StateField, reduce: Reduce | None = None) -> Field:
    """Without `reduce`, a field with a custom reducer can check values but not combine them."""
    reducer = field.combine
    kind = _FIELD_CLASSES.get(field.type, Field)
    combine = REDUCERS.get(reducer) if isinstance(reducer, str) else None
    if isinstance(reducer, CustomReducer):
        combine = partial(_custom, name, reducer.expression, reduce)
    elif isinstance(reducer, ProgramReducer):
        combine = partial(_custom, name, ProgramKey(reducer.program, field.program_key or name), reduce)
    return (ProgramField if follows_program(field) else kind)(
        name,
        python_types(field),
        combine,
        custom_reducer=not isinstance(reducer, str),
        default=field.default if field.has_default else UNSET,
        keep_last=field.keep_last,
        reset=field.reset,
        schema=None if field.json_schema is None else partial(misfit, schema=field.json_schema),
        program_key=field.program_key,
    )


def follows_program(field: StateField) -> bool:
    """Whether LangGraph's rules hold for it. They don't if it was given one of our reducers."""
    is_plain = field.program_key is not None and field.combine == "replace" and field.type != "messages"
    return is_plain or isinstance(field.combine, ProgramReducer)


def _custom(name: str, reducer: str | ProgramKey, reduce: Reduce | None, old: Json, new: Json) -> Json:
    assert reduce
    try:
        return reduce(reducer, old, new)
    except NodeError as error:
        message = f"The reducer of `{name}`: {error}"
        raise NodeError(error.code, message, type=error.type, about={"field": name}) from None


def read_all(fields: Fields, values: Mapping[str, Json]) -> dict[str, Json]:
    """Every field's value, the empty one where nothing was written."""
    return {name: values[name] if name in values else unwritten_value(f) for name, f in fields.items()}


def unwritten_value(field: StateField) -> Json:
    is_program_default = field.has_default and follows_program(field)
    return field.default if is_program_default else empty_value(python_types(field))


def output_of(fields: Fields, values: Mapping[str, Json]) -> dict[str, Json]:
    """These fields as a caller gets them."""
    state = read_all(fields, values)
    return {
        name: state[name] if f.program_key is None else unmarked(state[name]) for name, f in fields.items()
    }


def combined(field: StateField, writes: Sequence[Json]) -> Json:
    """Writes as one, for showing. Where no such value exists, the later counts."""

    def combine(earlier: Json, later: Json) -> Json:
        try:
            return REDUCERS[str(field.combine)](earlier, later)
        except (KeyError, TypeError, OverflowError):
            return later

    return joined(combine, writes) if can_join(writes) else functools.reduce(combine, writes)


def is_slow_to_write(field: StateField) -> bool:
    """Whether even a small write may take long."""
    return field.json_schema is not None or not isinstance(field.combine, str)
