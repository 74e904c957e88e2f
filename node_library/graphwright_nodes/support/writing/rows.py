"""Lays out a list of objects, or of lists, as the rows of a table. The first row is the header."""

from graphwright_nodes.core.files import is_file
from graphwright_nodes.kit import Json
from graphwright_nodes.support.writing.formats import Unwritable, wrong_content

MAX_WRITTEN_CELLS = 2_000_000


def rows_to_write(content: Json) -> list[list[Json]]:
    """All rows have the same length. Objects get a column for each key that any of them has."""
    if not isinstance(content, list):
        raise wrong_content(content, "a list of rows")
    for number, row in enumerate(content, 1):
        if not isinstance(row, dict | list):
            raise Unwritable(f"A row is an object or a list, and row {number} is {row!r:.60}.")
        if isinstance(row, dict) != isinstance(content[0], dict):
            raise Unwritable(
                f"The rows must be all objects or all lists, and row {number} differs from row 1."
            )
    keys = list(dict.fromkeys(key for row in content if isinstance(row, dict) for key in row))
    width = len(keys) or max(map(len, content), default=0)
    if width * len(content) > MAX_WRITTEN_CELLS:
        size = f"{len(content):,} rows of {width:,} columns"
        raise Unwritable(f"A table may have {MAX_WRITTEN_CELLS:,} cells, and this one has {size}.")
    if keys:
        return [keys, *([_shown_in_cell(row.get(key)) for key in keys] for row in content)]
    return [[*map(_shown_in_cell, row), *[None] * (width - len(row))] for row in content if width]


def _shown_in_cell(value: Json) -> Json:
    return value["name"] if is_file(value) else value
