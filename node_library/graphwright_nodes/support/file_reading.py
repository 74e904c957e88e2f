"""What the `read` node makes of one file or several, on the server and in an export."""

import asyncio
import sys
from collections.abc import Sequence

from pydantic_core import to_json

from graphwright_nodes.core.files import file_list
from graphwright_nodes.core.values import MAX_VALUE_BYTES
from graphwright_nodes.core.visit import VISIT
from graphwright_nodes.kit import DocumentReader, File, Files, Json, NodeError, Reading, ReadOptions
from graphwright_nodes.support.documents.formats import DocumentFormat, format_among
from graphwright_nodes.support.documents.reader import failing_the_step, read_document
from graphwright_nodes.support.files_for_export import FILES


def files_to_read(value: Json) -> list[File]:
    if files := file_list(value, "file"):
        return files
    raise NodeError("no-file", "There is no file to read. If it is optional, skip this node with a router.")


async def read_with(reader: DocumentReader, store: Files, files: list[File], options: ReadOptions) -> Json:
    """Gives {value, warnings}."""
    joined = JoinedReadings(files, options)
    for file in files:
        async with store.on_disk(file) as path:
            reading = await reader.read(path, file["name"], options, file["type"])
        await asyncio.to_thread(joined.add, file, reading)
    return {"value": joined.value, "warnings": joined.warnings}


def read_files(value: Json, formats: Sequence[DocumentFormat], options: ReadOptions) -> Json:
    """For an export, which holds only the readers of `formats`."""
    joined = JoinedReadings(files := files_to_read(value), options)
    for file in files:
        with failing_the_step(file["name"]):
            format = format_among(formats, file["name"], file["type"])
            joined.add(file, read_document(format, FILES.path_of(file).read_bytes(), options))
    for warning in joined.warnings:
        shown = "".join(filter(str.isprintable, warning))
        print(f"Warning at `{VISIT.get().path}`: {shown}", file=sys.stderr)
    return joined.value


class JoinedReadings:
    """Of several files: each text under its file's name, or all rows in one list."""

    def __init__(self, files: list[File], options: ReadOptions) -> None:
        self._is_one, self._wants_rows = len(files) == 1, options.rows
        self._parts: list[Json] = []
        self._size = 0
        self.warnings: list[str] = []

    @property
    def value(self) -> Json:
        return self._parts if self._wants_rows else "\n\n".join(self._parts)

    def add(self, file: File, reading: Reading) -> None:
        name, rows, warnings = file["name"], reading["rows"], list(reading["warnings"])
        if rows and self._parts and rows[0].keys() != self._parts[0].keys():
            warnings.append("Its columns differ from those of the first file.")
        text = reading["text"] if self._is_one else f"# {name}\n\n{reading['text']}"
        self._parts += (added := rows if self._wants_rows else [text])
        self.warnings += warnings if self._is_one else [f"`{name}`: {warning}" for warning in warnings]
        self._size += len(to_json(added))
        if self._size > MAX_VALUE_BYTES:
            raise NodeError(
                "too-large", "These files give over 10 MB, the limit for a value. Read them in a map."
            )
