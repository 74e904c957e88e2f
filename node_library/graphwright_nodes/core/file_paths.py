"""Where a workflow runs on its caller's own machine, the caller gives a file as a path."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from graphwright_nodes.core.fields import Field
from graphwright_nodes.core.files import File, FileField, is_file
from graphwright_nodes.core.messages import MessagesField
from graphwright_nodes.core.values import Json


def paths_as_files(field: Field, given: Any, copy_in: Callable[[Path], File]) -> Any:
    """Text is a path where the field wants a file. A `Path` always is. Not for a node's value."""
    is_chat = isinstance(field, MessagesField)

    def taken(value: Any, wants_file: bool) -> Any:
        if isinstance(value, dict):
            return {key: taken(item, is_chat and key == "attachments") for key, item in value.items()}
        if isinstance(value, list) or (wants_file and isinstance(value, tuple)):
            return [taken(item, wants_file) for item in value]
        is_path = isinstance(value, os.PathLike) or (wants_file and isinstance(value, str))
        return copy_in(_existing_file(Path(value))) if is_path else value

    try:
        return taken(given, isinstance(field, FileField))
    except OSError as error:
        raise field.error(f"can't take this path: {error}", "bad-input") from None


def _existing_file(path: Path) -> Path:
    with suppress(OSError, RuntimeError):  # Its name is too long, or its `~user` is unknown.
        if (path := path.expanduser()).is_file():
            return path
    raise FileNotFoundError(f"there is no file at {str(path.absolute())!r:.300}")


def replace_files(value: Json, replacement: Callable[[File], Any]) -> Any:
    """A copy, with something else in the place of each file."""
    if is_file(value):
        return replacement(value)
    if isinstance(value, dict):
        return {key: replace_files(item, replacement) for key, item in value.items()}
    return [replace_files(item, replacement) for item in value] if isinstance(value, list) else value
