"""What XLSX and XLS share: how a stored value is shown, and what is hidden or merged."""

import datetime
import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from graphwright_nodes.core.values import Json, whole_number
from graphwright_nodes.support.documents.tables.sheets import (
    NumberWithUnit,
    Sheet,
    SheetRow,
    column_letters,
    first_few,
    require_few_cells,
    tidy_cell,
)

# In a number format: text in quotes, an escaped or padding character, and a colour, locale or condition.
_FORMAT_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_FORMAT_CURRENCY = re.compile(r"\[\$([^\]-]+)|(?<![\[_])([$€£¥₹₩₽])")
_ZERO_PADDED = re.compile(r"0[0 -]*0")


class SheetEntry(NamedTuple):
    """A sheet that is only parsed when it is wanted."""

    name: str
    is_hidden: bool
    load: Callable[[], Sheet]


@dataclass
class StoredSheet:
    """Rows count from 1, and columns from 0."""

    name: str
    cells: dict[int, dict[int, Json]] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    # The rows of each merged range, and its first column.
    merged: list[tuple[range, int]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    count: int = 0

    def put(self, row: int, column: int, value: object, number_format: str, *, is_error: bool) -> None:
        if (cell := _shown_value(value, number_format)) not in (None, ""):
            self.count += 1
            require_few_cells(self.count)
            self.cells.setdefault(row, {})[column] = cell
        if is_error:
            self.errors.append(f"{column_letters(column)}{row} ({value})")

    def visible(self) -> Sheet:
        self._fill_merged_rows()
        rows: list[SheetRow] = []
        for number in sorted(self.cells.keys() - self.hidden_rows):
            stored = self.cells[number]
            if cells := {column: stored[column] for column in sorted(stored.keys() - self.hidden_columns)}:
                between = range(rows[-1].number + 1 if rows else number, number)
                rows.append(SheetRow(number, cells, after_gap=not self.hidden_rows.issuperset(between)))
        used = {column for cells in self.cells.values() for column in cells}
        found: dict[str, list[Json]] = {
            "Hidden or filtered rows were left out": sorted(self.hidden_rows & self.cells.keys()),
            "Hidden columns were left out": [*map(column_letters, sorted(self.hidden_columns & used))],
            "Cells with an error were read as its text": self.errors,
        }
        warnings = [f"{what}: {first_few(places)}." for what, places in found.items() if places]
        return Sheet(self.name, rows, warnings=warnings)

    def _fill_merged_rows(self) -> None:
        """A cell that spans several rows holds for each of them."""
        numbers = sorted(self.cells)
        for rows, column in self.merged:
            if (value := self.cells.get(rows.start, {}).get(column)) is not None:
                for number in numbers[bisect_left(numbers, rows.start) : bisect_left(numbers, rows.stop)]:
                    self.cells[number][column] = value


def _shown_value(value: object, number_format: str) -> Json:
    match value:
        case str():
            return tidy_cell(value)
        case datetime.datetime() if value.time() == datetime.time() and not _shows_hours(number_format):
            return value.date().isoformat()
        case datetime.date() | datetime.time():
            return value.isoformat()
        case datetime.timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case int() | float() if not isinstance(value, bool):
            return _shown_number(whole_number(value), number_format)
    return value


@cache
def _format_marks(number_format: str) -> str:
    return _FORMAT_LITERALS.sub("", number_format)


def _shows_hours(number_format: str) -> bool:
    return "h" in _format_marks(number_format).lower()


def _shown_number(number: float, number_format: str) -> Json:
    if number_format == "General":
        return number
    pattern = re.sub(r'[\\"]', "", number_format)
    if _ZERO_PADDED.fullmatch(pattern) and isinstance(number, int) and number >= 0:
        # A postcode or an article's number. Digits beyond the pattern go in front.
        digits = str(number).zfill(places := pattern.count("0"))
        return digits[:-places] + pattern.replace("0", "{}").format(*digits[-places:])
    shown, rounded = NumberWithUnit(number), Decimal(f"{number:.15g}")
    if "%" in _format_marks(number_format):
        shown.shown = f"{rounded.scaleb(2):f}%"
    elif currency := _FORMAT_CURRENCY.search(number_format):
        shown.shown = f"{rounded:f} {currency[1] or currency[2]}"
    return shown if shown.shown else number
