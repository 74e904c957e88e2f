"""Turns the fields of a workflow file into the `Field` rules that the server and exports share."""

import functools
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import NoneType
from typing import Any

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
from graphwright_nodes.core.messages import MessagesField, merge_messages
from graphwright_nodes.core.schemas import misfit
from graphwright_nodes.kit import Json, StateField
from graphwright_nodes.kit.graph import CustomReducer, FieldType, ReducerName

Fields = Mapping[str, StateField]
# Evaluates a custom reducer's expression over old and new.
Reduce = Callable[[str, Json, Json], Json]

_PYTHON_TYPES: dict[FieldType, tuple[Any, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "list": (list,),
    "object": (dict,),
    "messages": (list,),
    "any": (Any,),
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
    "add": ("integer", "number", "string", "list", "messages", "any"),
    "multiply": ("integer", "number", "any"),
    "max": ("integer", "number", "string", "any"),
    "min": ("integer", "number", "string", "any"),
    "merge": ("object", "any"),
    "messages": ("messages",),
}


def python_types(field: StateField) -> tuple[Any, ...]:
    return (*_PYTHON_TYPES[field.type], NoneType) if field.nullable else _PYTHON_TYPES[field.type]


def rules_of(name: str, field: StateField, reduce: Reduce | None = None) -> Field:
    """Without `reduce`, a field with a custom reducer can check values but not combine them."""
    reducer = field.combine
    return (MessagesField if field.type == "messages" else Field)(
        name,
        python_types(field),
        REDUCERS.get(reducer) if isinstance(reducer, str) else partial(_custom, name, reducer, reduce),
        custom_reducer=not isinstance(reducer, str),
        default=field.default if field.has_default else UNSET,
        keep_last=field.keep_last,
        reset=field.reset,
        schema=None if field.json_schema is None else partial(misfit, schema=field.json_schema),
    )


def _custom(name: str, reducer: CustomReducer, reduce: Reduce | None, old: Json, new: Json) -> Json:
    assert reduce
    try:
        return reduce(reducer.expression, old, new)
    except NodeError as error:
        message = f"The reducer of `{name}`: {error}"
        raise NodeError(error.code, message, type=error.type, about={"field": name}) from None


def read_all(fields: Fields, values: Mapping[str, Json]) -> dict[str, Json]:
    """Every field's value, the empty one where nothing was written."""
    return {
        name: values[name] if name in values else empty_value(python_types(field))
        for name, field in fields.items()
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
    return field.json_schema is not None or isinstance(field.combine, CustomReducer)
