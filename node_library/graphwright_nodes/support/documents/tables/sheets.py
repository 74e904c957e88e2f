"""A sheet's cells as a person sees them, whatever the file's format."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from graphwright_nodes.core.values import Json, as_text
from graphwright_nodes.support.documents.results import TooMuchContent

MAX_READ_CELLS = 2_000_000
_NO_BREAK_SPACES = re.compile("[\xa0\u2007\u202f]")


class SheetRow(NamedTuple):
    # As a spreadsheet program numbers it, from 1.
    number: int
    # The cells that aren't empty, in order, by their column from 0.
    cells: dict[int, Json]
    # In a CSV file, the number of its cells, with the empty ones.
    length: int | None = None
    after_gap: bool = False


@dataclass
class Sheet:
    name: str
    rows: list[SheetRow]
    # What an empty cell gives.
    blank: Json = None
    warnings: list[str] = field(default_factory=list)
    # What would make its rows wrong. Its text can still be read, with these as warnings.
    faults: list[str] = field(default_factory=list)


class NumberWithUnit(float):
    """A number that its cell shows with a sign, such as 15% for 0.15."""

    shown = ""


def tidy_cell(text: str) -> str:
    """Without the differences that nobody sees in a cell."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _NO_BREAK_SPACES.sub(" ", text)).strip("\ufeff\u200b\u3000")
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip(" \0")
    return "" if text.isspace() else text


def cell_text(cell: Json) -> str:
    return cell.shown if isinstance(cell, NumberWithUnit) else as_text(cell)


def row_text(row: SheetRow) -> str:
    return " ".join(map(cell_text, row.cells.values()))


def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def first_few(items: Iterable[object], most: int = 5) -> str:
    shown = [str(item) for item in islice(items, most + 1)]
    return ", ".join(shown[:most]) + " and more" * (len(shown) > most)


def require_few_cells(count: int) -> None:
    if count > MAX_READ_CELLS:
        raise TooMuchContent(f"This table has over {MAX_READ_CELLS:,} cells. Split it up.")
