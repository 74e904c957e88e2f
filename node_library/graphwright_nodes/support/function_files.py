"""What the server and an export share about the files of a function's call."""

from collections.abc import Mapping
from typing import Literal

import filetype

from graphwright_nodes.kit import StateField

# Where a function's result goes. See `CallFiles`.
ResultTo = Literal["file", "model", "field", ""]


def result_to(fields: Mapping[str, StateField], output: str | None) -> ResultTo:
    if output is None or fields[output].type == "string":
        return ""
    return "file" if fields[output].type in ("file", "files") else "field"


def name_for_bytes(function: str, path: str) -> str:
    """The function's own name, with the ending that the bytes tell."""
    ending = filetype.guess_extension(path)
    return function.rpartition(":")[2] + (f".{ending}" if ending else "")
