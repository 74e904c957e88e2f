"""Finds the tables in a sheet: each one's header and data, and the titles, units and notes around them.

A row is only taken out of the data if it can't be data. One that might be either stays.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median_low

from graphwright_nodes.support.documents.results import Unreadable
from graphwright_nodes.support.documents.tables.cell_kinds import (
    cell_kind,
    gives_units,
    has_total_label,
    has_usual_names,
    is_all_words,
    names_typed_columns,
    sums_a_column,
    typed_columns,
)
from graphwright_nodes.support.documents.tables.sheets import SheetRow, cell_text, row_text

_LAYOUT_ROWS = 60
_LIKE_A_YEAR = re.compile(r"(19|20)\d\d")
_LIKE_A_RULE = re.compile(r":?[-=]{3,}:?")
_LIKE_A_NOTE = re.compile(r"[#(*©]|.*[:：]|(\S+ ){3}")


@dataclass
class SheetTable:
    """Its parts, from the top down."""

    titles: list[SheetRow]
    # The upper row of a header that has two.
    groups: SheetRow | None
    header: SheetRow | None
    units: SheetRow | None = None
    data: list[SheetRow] = field(default_factory=list)
    # The header again, as on each page of a report.
    repeats: list[SheetRow] = field(default_factory=list)
    totals: list[SheetRow] = field(default_factory=list)
    notes: list[SheetRow] = field(default_factory=list)

    @property
    def header_number(self) -> int:
        return self.header.number if self.header else 0


def tables_in(rows: list[SheetRow], header_row: int | None) -> Iterator[SheetTable]:
    """With a `header_row`, nothing is guessed: all below it is data."""
    if header_row is not None:
        yield _table_under(rows, header_row)
        return
    for start, end in pairwise([0, *_later_tables(rows), len(rows)] if rows else []):
        yield _guessed_table(rows[start:end])


def _table_under(rows: list[SheetRow], number: int) -> SheetTable:
    header = next((row for row in rows if row.number == number), None)
    if number and not header:
        raise Unreadable(f"Row {number} is empty, so it can't be the header. Change `header_row`.")
    titles = [row for row in rows if row.number < number]
    return SheetTable(titles, None, header, data=[row for row in rows if row.number > number])


def _later_tables(rows: list[SheetRow]) -> Iterator[int]:
    """Another table begins after an empty row, with other names above its numbers or dates."""
    top = _header_index(rows[:_LAYOUT_ROWS])
    gaps = [index for index in range(top + 2, len(rows)) if rows[index].after_gap]
    for start, end in pairwise([*gaps, len(rows)]):
        block = rows[start : min(end, start + _LAYOUT_ROWS)]
        at = next((index for index, row in enumerate(block) if len(row.cells) > 1), None)
        if (
            at is not None
            and block[at].cells != rows[top].cells
            and _is_header_of(block[at], block[at + 1 :])
        ):
            top = start + at
            yield start


def _is_header_of(row: SheetRow, below: Sequence[SheetRow]) -> bool:
    return names_typed_columns(row, below) and all(column in row.cells for column in typed_columns(below))


def _guessed_table(rows: list[SheetRow]) -> SheetTable:
    top = _header_index(rows[:_LAYOUT_ROWS])
    table = SheetTable(rows[:top], None, header := rows[top])
    below = rows[top + 1 :]
    if below and _completes_header(header, below[0], below[1:_LAYOUT_ROWS]):
        table.groups, table.header = header, (header := below.pop(0))
    elif top and not header.after_gap and _groups_columns(rows[top - 1], header):
        table.groups = table.titles.pop()
    if below and _is_under_header(below[0], header, below[1:_LAYOUT_ROWS]):
        table.units = below.pop(0)
    can_repeat = len(header.cells) > 1 and names_typed_columns(header, below)
    for row in below:
        (table.repeats if can_repeat and row.cells == header.cells else table.data).append(row)
    if len(header.cells) > 1:
        _take_footer(table)
    return table


def _header_index(rows: list[SheetRow]) -> int:
    if len(rows) > 1 and _starts_plainly(rows):
        return 0
    comments = next((index for index, row in enumerate(rows) if not _is_comment(row)), 0)
    return comments + _first_full_row(rows[comments:])


def _starts_plainly(rows: list[SheetRow]) -> bool:
    """The first row covers all columns and no row is set apart, so only a comment or units can be above."""
    first, second, below = rows[0], rows[1], rows[2:]
    # The first column often has no name, as from pandas.
    named = {0, *first.cells}
    if any(row.after_gap or not row.cells.keys() <= named for row in rows[1:]):
        return False
    if _is_comment(first) and len(first.cells) == 1:
        return False
    is_marked = _is_comment(first) or all(cell_text(cell).startswith("[") for cell in first.cells.values())
    return not (is_marked and (_is_comment(second) or _names_all_typed(second, below)))


def _names_all_typed(row: SheetRow, below: Sequence[SheetRow]) -> bool:
    return _is_header_of(row, below) and not gives_units(row, below)


def _is_comment(row: SheetRow) -> bool:
    """`# of items` may be a column's name."""
    text = cell_text(next(iter(row.cells.values())))
    is_marked = text.startswith(("# ", "##")) and not text.startswith("# of ")
    return is_marked and (":" in text or len(row.cells) == 1)


def _first_full_row(rows: list[SheetRow]) -> int:
    """The first row that is more than half as full as the table, unless a better one is next to it."""
    if all(len(row.cells) == 1 for row in rows):
        return 1 if _has_title_above_column(rows) else 0
    # A wider table further down doesn't make this one a title.
    first = rows[: next((index for index in range(1, len(rows)) if rows[index].after_gap), 0)]
    if (
        len(first) > 2
        and _is_header_of(first[0], first[1:])
        and "number" in typed_columns(first[1:]).values()
    ):
        rows = first
    width = sorted(len(row.cells) for row in rows)[-2:][0]
    top = next(index for index, row in enumerate(rows) if len(row.cells) > max(width / 2, 1))
    if top and not rows[top].after_gap and _is_sparse_header(rows[top - 1], rows[top], rows[top + 1 :]):
        return top - 1
    for index in range(top + 1, len(rows) - 1):
        if _is_better_header(rows[index], rows[top:index], rows[index + 1 :]):
            return index
    return top


def _is_sparse_header(row: SheetRow, first: SheetRow, below: list[SheetRow]) -> bool:
    """Whether `row` heads a table in which some columns have no name, so that `first` is data."""
    if below and all(len(each.cells) == 1 for each in below):
        return True
    return _is_header_of(row, [first, *below]) and looks_like_data(first, below)


def _is_better_header(row: SheetRow, above: list[SheetRow], below: list[SheetRow]) -> bool:
    """Whether the rows above it are only units, or the details of an export."""
    if len(above) == 1 and gives_units(above[0], below):
        return _names_all_typed(row, below)
    is_loose = not _is_header_of(above[0], below) and (
        len(above) == 1 or (len(above[0].cells) == 2 and not is_all_words(above[0]))
    )
    if row.after_gap and is_loose and _is_header_of(row, below):
        return True
    reach = max(max(each.cells) for each in above)
    is_wider = min(max(row.cells), median_low(max(each.cells) for each in below)) > reach
    return is_wider and is_all_words(row) and (row.after_gap or _is_header_of(row, below))


def _has_title_above_column(rows: list[SheetRow]) -> bool:
    """For a single column: above the only empty row, and below it comes a name."""
    gaps = [index for index, row in enumerate(rows) if row.after_gap and index]
    is_set_apart = gaps == [1] and len(rows) > 2 and is_all_words(rows[1])
    return is_set_apart and (has_usual_names(rows[1]) or names_typed_columns(rows[1], rows[2:]))


def _completes_header(header: SheetRow, row: SheetRow, below: Sequence[SheetRow]) -> bool:
    """Whether `row` names the columns that the row above it only groups."""
    upper = header.cells
    # A group reaches over the next column, whose cell is empty or the same.
    spanned = {
        column
        for column in row.cells
        if column > min(upper) and upper.get(column) in (None, upper.get(column - 1))
    }
    if not spanned or len(row.cells) < 2 or row.after_gap or not is_all_words(row) or gives_units(row, below):
        return False
    # A cell that is merged over both rows gives its value to each.
    if any(upper.get(column) == cell for column, cell in row.cells.items() if column + 1 not in spanned):
        return True
    return _is_header_of(row, below) and not any(_shares_a_cell(row, each) for each in below)


def _shares_a_cell(row: SheetRow, other: SheetRow) -> bool:
    """A header's names don't come again as values."""
    return row.cells != other.cells and any(other.cells.get(at) == cell for at, cell in row.cells.items())


def _is_under_header(row: SheetRow, header: SheetRow, below: Sequence[SheetRow]) -> bool:
    """Units or a line. Single dashes say that there are no units, unless they fill a row, as data would."""
    texts = [*map(cell_text, row.cells.values())]
    no_units = set(texts) == {"-"} and len(texts) < len(header.cells)
    if no_units and row.cells.keys() <= typed_columns(below).keys():
        return True
    return (len(texts) > 1 and all(map(_LIKE_A_RULE.fullmatch, texts))) or gives_units(row, below)


def _groups_columns(row: SheetRow, header: SheetRow) -> bool:
    """Not a title in the first column, nor a pair such as `Date:`, `today`."""
    return not _is_comment(row) and max(row.cells) > min(header.cells) + (len(row.cells) > 1)


def _take_footer(table: SheetTable) -> None:
    """Notes are last rows of one cell, below an empty row or the totals, where the data has no such rows."""
    data = table.data
    short = next((index for index in range(len(data), 0, -1) if len(data[index - 1].cells) > 1), 0)
    totals = next(
        (end - 1 for end in (short, short + 1) if 1 < end <= len(data) and _is_total(data, end - 1)), None
    )
    if totals is not None:
        table.data, table.totals, table.notes = data[:totals], [data[totals]], data[totals + 1 :]
    elif short and all(len(row.cells) > 1 for row in data[:short]):
        start = next((index for index in range(short, len(data)) if _starts_notes(data[index])), len(data))
        table.data, table.notes = data[:start], data[start:]


def _starts_notes(row: SheetRow) -> bool:
    text = row_text(row)
    return bool(_LIKE_A_NOTE.match(text)) if row.after_gap else row.length == 1 and text[0] in "#(*"


def _is_total(data: list[SheetRow], index: int) -> bool:
    """Total is also a company's name, and a number may be a sum by chance. So a full row is data."""
    row, above = data[index], data[:index]
    if has_total_label(row):
        is_full = all(each.cells.keys() <= row.cells.keys() for each in above[:_LAYOUT_ROWS])
        return (row.after_gap or not is_full) and sums_a_column(row, above)
    always_filled = set(above[0].cells).intersection(*(each.cells for each in above[1:_LAYOUT_ROWS]))
    holes = always_filled - row.cells.keys()
    has_only_numbers = all(cell_kind(cell) == "number" for cell in row.cells.values())
    lacks_its_name = bool(holes - typed_columns(above).keys())
    return lacks_its_name and has_only_numbers and index > 2 and sums_a_column(row, above)


def looks_like_data(row: SheetRow, below: Sequence[SheetRow]) -> bool:
    """It has numbers above numbers, or dates above dates, and they aren't names such as years."""
    typed = typed_columns(below)
    cells = {column: row.cells[column] for column in typed if column in row.cells}
    cells = {column: cell for column, cell in cells.items() if cell_kind(cell) != "missing"}
    if not cells or any(cell_kind(cell) != typed[column] for column, cell in cells.items()):
        return False
    under = [each.cells[column] for each in below[:_LAYOUT_ROWS] for column in cells if column in each.cells]
    # In a workbook, digits may be stored as text.
    if all(isinstance(cell, str) for cell in cells.values()) and not any(isinstance(c, str) for c in under):
        return False
    texts = [*map(cell_text, cells.values())]
    if all(map(_LIKE_A_YEAR.fullmatch, texts)):
        return all(_LIKE_A_YEAR.fullmatch(cell_text(cell)) for cell in under)
    # Months or weeks, or the columns of pandas.
    return len(texts) < 3 or not any(
        texts == [str(start + step) for step in range(len(texts))] for start in (0, 1)
    )


def may_be_title(table: SheetTable) -> bool:
    """Whether the first row of data might be the real header."""
    if not table.header or table.titles or len(table.data) < 2 or not is_all_words(table.data[0]):
        return False
    header, first, below = table.header, table.data[0], table.data[1:_LAYOUT_ROWS]
    is_one_column = len(header.cells) == len(first.cells) == 1
    if first.after_gap and not below[0].after_gap:
        is_phrase = is_one_column and " " in row_text(header) and not has_usual_names(header)
        return is_phrase or has_usual_names(first) or _is_header_of(first, below)
    return (is_one_column and has_usual_names(first)) or _is_header_of(first, below)
