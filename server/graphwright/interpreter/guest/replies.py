"""Turns a result or an exception into a reply. Users' code can change this, so the server checks again."""

import json
from collections import deque
from collections.abc import Iterable, Iterator, MappingView
from traceback import walk_tb
from types import ModuleType
from typing import Any

FILE_NAME = "<workflow>"
_NO_TEXT = "a function, class or module has no text. Call it, or use a field"


class NotJson(Exception):
    pass


def _listed(other: Any) -> list[Any]:
    # A file is an iterator too, but only over the lines after its position.
    if isinstance(other, range | deque | MappingView | Iterator) and not hasattr(other, "read"):
        return list(other)  # type: ignore[arg-type]
    raise NotJson(f"Values are JSON, and a {type(other).__name__} is not. Turn it into a list or text first.")


def _readable(other: Any) -> Any:
    if callable(other) or isinstance(other, ModuleType):
        raise TypeError(_NO_TEXT)
    if isinstance(other, Iterable) and not isinstance(other, bytes):
        return list(other)
    return other.isoformat() if hasattr(other, "isoformat") else str(other)


# Made here, so that code that replaces `json.dumps` still gets its result out.
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_listed).encode
_encode_readable = json.JSONEncoder(ensure_ascii=False, default=_readable, separators=(",", ":")).encode
_encode_ascii = json.JSONEncoder().encode


def as_text(value: Any) -> str:
    """The same rule as `graphwright_nodes.core.values.as_text`, which can't be imported here."""
    if not isinstance(value, str | int | float | list | dict | None):
        value = _readable(value)
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=_readable)


def value_reply(value: Any, want: str, max_length: int) -> str:
    text = _encode_readable(value) if want == "text" else _encode(bool(value) if want == "truth" else value)
    if len(text) > max_length:
        return "L"
    try:
        return "V" + (text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16"))
    except UnicodeDecodeError:
        raise NotJson("A text holds half of a surrogate pair, which is not a character.") from None


def error_reply(error: BaseException) -> str:
    if isinstance(error, NotJson):
        return "N" + _encode_ascii({"type": "TypeError", "message": str(error)})
    lines = [line for frame, line in walk_tb(error.__traceback__) if frame.f_code.co_filename == FILE_NAME]
    error.__traceback__ = None  # Its frames may hold all the memory that there is.
    try:
        message = str(error)[:1000].encode(errors="backslashreplace").decode()
    except Exception:
        message = ""
    line = lines[-1] if lines else None
    return "E" + _encode_ascii({"type": type(error).__name__, "message": message, "line": line})
