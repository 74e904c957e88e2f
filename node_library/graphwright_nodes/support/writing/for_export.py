"""Writes a file from an exported program."""

from collections.abc import Mapping

from graphwright_nodes.kit import File, Json
from graphwright_nodes.support.files_for_export import FILES
from graphwright_nodes.support.writing.formats import FileWriter, file_bytes, name_ending, written_name


def write_file(name: str, content: Json, writers: FileWriter | Mapping[str, FileWriter]) -> File:
    """`writers` is the one for this name, or one for each ending."""
    name = written_name(name)
    data = file_bytes(name, content, writers if callable(writers) else writers.get(name_ending(name)))
    return FILES.add(name, [data])
