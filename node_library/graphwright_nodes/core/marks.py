"""How a Python value that isn't JSON is held in a LangGraph program's field: as JSON, marked with its type.

An object is its fields beside the mark. Anything else, such as a set or a date, is under VALUE. Further keys
in double underscores hold what is needed to make the very same value again.
"""

from typing import Any

TYPE = "__type__"
VALUE = "__value__"
KEYS = "__keys__"


def unmarked(value: Any) -> Any:
    """Plain JSON, as a run's output has it."""
    if isinstance(value, list):
        return [unmarked(item) for item in value]
    if not isinstance(value, dict):
        return value
    if TYPE not in value:
        return {key: unmarked(item) for key, item in value.items()}
    if KEYS in value and isinstance(value.get(VALUE), dict):
        return {key: unmarked(item) for key, item in value[VALUE].items()}
    if VALUE in value:
        return unmarked(value[VALUE])
    return {key: unmarked(item) for key, item in value.items() if not is_mark(key)}


def is_mark(key: str) -> bool:
    return key.startswith("__") and key.endswith("__")


def has_marks(value: Any) -> bool:
    if isinstance(value, dict):
        return TYPE in value or any(map(has_marks, value.values()))
    return isinstance(value, list) and any(map(has_marks, value))
