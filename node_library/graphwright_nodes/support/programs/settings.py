"""The settings of a node that runs a program, and the fields that hold the program's state."""

from collections.abc import Collection, Mapping, Sequence
from typing import Annotated

from graphwright_nodes.kit import (
    Deciders,
    Expression,
    Json,
    NodeError,
    Role,
    Settings,
    StateField,
    Write,
    setting,
)

REFERENCE = r"^[\w.]+:\w+(\|[^|]+)*$"

Program = Annotated[str, Role("program")]


class ProgramConfig(Settings):
    context: Expression | None = setting(
        "Context", "An object, for the program's `runtime.context`.", default=None, advanced=True
    )
    configurable: Expression | None = setting(
        "Configurable", 'An object, for its `config["configurable"]`.', default=None, advanced=True
    )
    deciders: Deciders = setting("Who answers its interrupts", default=Deciders(), advanced=True)


def passed_object(setting: str, value: Json) -> Json:
    """The value of `context` or `configurable`."""
    if not isinstance(value, dict | None):
        message = f"`{setting}` must be an object, not {value!r:.80}."
        raise NodeError("expression-error", message, type="TypeError")
    return value


def program_fields(fields: Mapping[str, StateField]) -> dict[str, str]:
    """The name of the field for each key."""
    return {field.program_key: name for name, field in fields.items() if field.program_key is not None}


def program_state(names: Mapping[str, str], state: Mapping[str, Json], written: Collection[str]) -> Json:
    """As in LangGraph, a key that nothing has written is left out."""
    return {key: state[name] for key, name in names.items() if name in written}


def field_writes(names: Mapping[str, str], writes: Sequence[Json]) -> list[Write]:
    for key, _, _ in writes:
        if key not in names:
            message = f"The program wrote `{key}`, which no field holds. Import the program again."
            raise NodeError("bad-write", message, about={"field": key})
    return [Write(names[key], value, overwrite) for key, value, overwrite in writes]
