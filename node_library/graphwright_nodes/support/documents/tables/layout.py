"""Finds the tables in a sheet: each one's header and data, and the titles, units and notes around them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median_low

from graphwright_nodes.support.documents.results import Unreadable
from graphwright_nodes.support.documents.tables.cell_kinds import (
    cell_kind,
    has_total_label,
    is_all_units,
    is_all_words,
    names_typed_columns,
    sums_a_column,
    typed_columns,
)
from graphwright_nodes.support.documents.tables.sheets import SheetRow, cell_text, row_text

_LAYOUT_ROWS = 60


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
    if below and _gives_units(below[0], below[1:_LAYOUT_ROWS]):
        table.units = below.pop(0)
    for row in below:
        is_repeat = len(header.cells) > 1 and row.cells == header.cells and is_all_words(row)
        (table.repeats if is_repeat else table.data).append(row)
    if len(header.cells) > 1:
        _take_footer(table)
    return table


def _header_index(rows: list[SheetRow]) -> int:
    comments = next((index for index, row in enumerate(rows) if not _is_comment(row)), 0)
    return comments + _first_full_row(rows[comments:])


def _is_comment(row: SheetRow) -> bool:
    """`# of items` may be a column's name."""
    text = cell_text(next(iter(row.cells.values())))
    return text.startswith(("# ", "##")) and (":" in text or len(row.cells) == 1)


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
    if len(above) == 1 and is_all_units(above[0]):
        return names_typed_columns(row, below) and not is_all_units(row)
    is_loose = len(above) == 1 or (len(above[0].cells) == 2 and not is_all_words(above[0]))
    if row.after_gap and is_loose and _is_header_of(row, below):
        return True
    reach = max(max(each.cells) for each in above)
    is_wider = min(max(row.cells), median_low(max(each.cells) for each in below)) > reach
    return is_wider and is_all_words(row) and (row.after_gap or _is_header_of(row, below))


def _has_title_above_column(rows: list[SheetRow]) -> bool:
    """For a single column: a few words above the only empty row."""
    gaps = [index for index, row in enumerate(rows) if row.after_gap and index]
    is_set_apart = gaps == [1] and len(rows) > 2 and is_all_words(rows[1])
    return is_set_apart and (" " in row_text(rows[0]) or bool(typed_columns(rows[2:])))


def _completes_header(header: SheetRow, row: SheetRow, below: Sequence[SheetRow]) -> bool:
    """Whether `row` names the columns that the row above it only groups."""
    names = list(header.cells.values())
    is_open = any(column not in header.cells or names.count(header.cells[column]) > 1 for column in row.cells)
    # A merged cell gives its value to both rows.
    shares_a_cell = any(header.cells.get(column) == cell for column, cell in row.cells.items())
    is_header = names_typed_columns(row, below) or (shares_a_cell and is_all_words(row))
    return is_open and is_header and len(row.cells) > 1 and not row.after_gap and not is_all_units(row)


def _gives_units(row: SheetRow, below: Sequence[SheetRow]) -> bool:
    """Dashes alone say that there are no units, or draw a line under the header."""
    if len(row.cells) > 1 and not row_text(row).strip("-: "):
        return True
    is_only_over_numbers = len(row.cells) > 1 and row.cells.keys() <= typed_columns(below).keys()
    return (is_all_units(row) or is_only_over_numbers) and names_typed_columns(row, below)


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
        start = next((index for index in range(short, len(data)) if _is_set_apart(data[index])), len(data))
        table.data, table.notes = data[:start], data[start:]


def _is_set_apart(row: SheetRow) -> bool:
    return row.after_gap or (row.length == 1 and row.cells[0].startswith(("#", "(", "*")))


def _is_total(data: list[SheetRow], index: int) -> bool:
    """It takes two signs of three. Total is also a company's name, and a number may be a sum by chance."""
    row, above = data[index], data[:index]
    always_filled = set(above[0].cells).intersection(*(each.cells for each in above[1:_LAYOUT_ROWS]))
    has_holes = not always_filled <= row.cells.keys()
    if has_total_label(row):
        return has_holes or sums_a_column(row, above)
    has_only_numbers = all(cell_kind(cell) == "number" for cell in row.cells.values())
    return has_holes and has_only_numbers and index > 1 and sums_a_column(row, above)


def looks_like_data(row: SheetRow, below: Sequence[SheetRow]) -> bool:
    """It has numbers above numbers, or dates above dates, and they aren't years or a count."""
    cells, typed = row.cells, typed_columns(below)
    kinds = [cell_kind(cells[column]) == kind for column, kind in typed.items() if column in cells]
    texts = [cell_text(cells[column]) for column in typed if column in cells]
    whole = [int(text) for text in texts if text.isdecimal()] if all(map(str.isdecimal, texts)) else []
    are_years = whole and all(1900 <= number <= 2100 for number in whole)
    is_count = len(whole) > 2 and all(after == before + 1 for before, after in pairwise(whole))
    return bool(kinds) and all(kinds) and not (are_years or is_count)
