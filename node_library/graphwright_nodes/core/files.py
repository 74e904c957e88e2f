"""A file as a value. The value is a small object, and the bytes lie in a store under their hash."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import TypeAlias

from graphwright_nodes.core.errors import NodeError
from graphwright_nodes.core.fields import Field
from graphwright_nodes.core.values import Json

# {id, name, type, size}. The id is the SHA-256 of the bytes.
File: TypeAlias = dict[str, Json]

FILE_ID = re.compile("[0-9a-f]{64}")
MAX_NAME_BYTES = 200
_FILE_KEYS = {"id": str, "name": str, "type": str, "size": int}
# What a path can't hold on some system, and the marks that reverse text and so can hide an ending.
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f\x7f-\x9f/\\:*?"<>|\u202a-\u202e\u2066-\u2069]')


def is_file(value: Json) -> bool:
    return (
        isinstance(value, dict)
        and value.keys() == _FILE_KEYS.keys()
        and all(type(value[key]) is kind for key, kind in _FILE_KEYS.items())
        and FILE_ID.fullmatch(value["id"]) is not None
    )


def files_in(value: Json) -> Iterator[File]:
    """Every file within a value, in order."""
    if is_file(value):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            if isinstance(part, dict | list | tuple):
                yield from files_in(part)


def file_list(value: Json, setting: str) -> list[File]:
    """The files that a setting gives as one file, a list of them, or null. A null in a list is left out."""
    listed = [item for item in (value if isinstance(value, list) else [value]) if item is not None]
    for item in listed:
        if not is_file(item):
            message = f"`{setting}` must give a file or a list of files, and gave {item!r:.80}."
            raise NodeError("expression-error", message, type="TypeError")
    return listed


def plain_name(name: str) -> str:
    """A file's name that is one part of a path on any system. It keeps its ending."""
    path = PurePosixPath(_NOT_IN_A_NAME.sub("_", name).strip().rstrip(". ") or "file")
    stem, ending = (path.stem, path.suffix) if len(path.suffix) <= 12 else (path.name, "")
    room = MAX_NAME_BYTES - len(ending.encode(errors="replace"))
    return (stem.encode(errors="replace")[:room] + ending.encode(errors="replace")).decode(errors="ignore")


def file_too_large(name: str, max_bytes: int) -> NodeError:
    return NodeError("too-large", f"`{name}` is over {max_bytes / 1024**2:g} MB, the limit for a file.")


class FileField(Field):
    """Takes a file, or null."""

    def typed(self, value: Json) -> Json:
        if value is not None and not is_file(value):
            raise self.error(f"takes a file, as an upload gives it, not {value!r:.80}")
        return value


class FilesField(FileField):
    """Takes one file or a list."""

    def typed(self, value: Json) -> Json:
        if value is None and type(None) in self.types:
            return None
        listed = value if isinstance(value, list) else [value]
        return [FileField.typed(self, item) for item in listed if item is not None]
