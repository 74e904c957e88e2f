"""A sheet's table as objects, keyed by its header. The warnings name all that was left out or assumed."""

import re
from collections import Counter
from collections.abc import Iterator

from graphwright_nodes.core.values import Json, whole_number
from graphwright_nodes.support.documents.results import DocumentRows, Unreadable
from graphwright_nodes.support.documents.tables.cell_kinds import (
    cell_kind,
    has_total_label,
    typed_columns,
)
from graphwright_nodes.support.documents.tables.layout import (
    SheetTable,
    looks_like_data,
    may_be_title,
    tables_in,
)
from graphwright_nodes.support.documents.tables.sheets import (
    NumberWithUnit,
    Sheet,
    SheetRow,
    cell_text,
    column_letters,
    first_few,
    require_few_cells,
    row_text,
)

# Postcodes, phone numbers and long ids are meant to be text.
_LIKE_A_CODE = re.compile(r"0\d|\+|\d{12}")


def sheet_rows(sheet: Sheet, header_row: int | None) -> DocumentRows:
    if sheet.faults:
        raise Unreadable(sheet.faults[0])
    table, *later = [*tables_in(sheet.rows, header_row)] or [SheetTable([], None, None)]
    if later:
        raise Unreadable(
            f"A second table has its header in row {later[0].header_number}. "
            "Give it a sheet or a file of its own. If it is all one table, set `header_row`."
        )
    if header_row is None and table.header:
        _require_clear_header(table, table.header)
    _require_cells_under_header(table)
    names = column_names(table)
    require_few_cells(len(names) * len(table.data))
    keys = dict(zip(names, _unique_keys(names), strict=True))
    rows = [
        {key: _row_value(row.cells.get(column, sheet.blank)) for column, key in keys.items()}
        for row in table.data
    ]
    guessed = [*_left_out_rows(table), *_doubtful_rows(table)] if header_row is None else ()
    odd = [*_short_rows(table), *_odd_cells(table, keys, has_types=sheet.blank is None)]
    return DocumentRows(rows, [*sheet.warnings, *guessed, *_made_up_keys(table, keys), *odd])


def _row_value(cell: Json) -> Json:
    return whole_number(float(cell)) if isinstance(cell, NumberWithUnit) else cell


def _row_named(row: SheetRow) -> str:
    text = " ".join(row_text(row).split())
    return f"Row {row.number} (`{text[:60]}{'…' * (len(text) > 60)}`)"


def _require_clear_header(table: SheetTable, header: SheetRow) -> None:
    if looks_like_data(header, table.data):
        raise Unreadable(
            f"{_row_named(header)} looks like data, not like a header. "
            f"Set `header_row` to 0 if there is no header, or to {header.number} if this is one."
        )
    if may_be_title(table) and (first := table.data[0]).after_gap:
        raise Unreadable(
            f"{_row_named(header)} may be a title or the header. "
            f"Set `header_row` to {first.number} if it is a title, or else to {header.number}."
        )


def _require_cells_under_header(table: SheetTable) -> None:
    """A delimiter that lacks its quotes moves the rest of the row under the wrong names."""
    length = max((row.length or 0 for row in (table.groups, table.header) if row), default=0)
    for row in table.data if length else ():
        if max(row.cells) >= length:
            raise Unreadable(
                f"{_row_named(row)} has {row.length} cells, and the header in row "
                f"{table.header_number} has {length}. Put quotes around a cell that holds "
                "the delimiter. If the header is another row, set `header_row`."
            )


def column_names(table: SheetTable, *, with_groups: bool = False) -> dict[int, str]:
    """For each column that holds anything. A group's name comes first where the column's own isn't enough."""
    header, groups = (
        {column: " ".join(cell_text(cell).split()) for column, cell in row.cells.items()} if row else {}
        for row in (table.header, table.groups)
    )
    counts, names, group = Counter(header.values()), {}, ""
    columns = {*header, *(column for row in [*table.data, *table.totals] for column in row.cells)}
    for column in sorted(columns | groups.keys()):
        own, group = header.get(column, ""), groups.get(column, group)
        is_grouped = own != group and (with_groups or counts[own] != 1) and (own or column in groups)
        if column in columns:
            names[column] = f"{group} {own}".strip() if is_grouped else own
    return names


def _unique_keys(names: dict[int, str]) -> Iterator[str]:
    given, used = set(names.values()), Counter[str]()
    for column, name in names.items():
        key = wish = name or column_letters(column)
        while used[key] or (key != name and key in given):
            used[wish] += 1
            key = f"{wish} {max(used[wish], 2)}"
        used[key] += 1
        yield key


def _left_out_rows(table: SheetTable) -> Iterator[str]:
    parts = {
        "a title above the header": table.titles,
        "the units of the columns": [table.units] if table.units else [],
        "the header again": table.repeats,
        "the totals": table.totals,
        "a note below the table": table.notes,
    }
    for meaning, rows in parts.items():
        if rows:
            others = f" So {'was row' if len(rows) == 2 else 'were rows'} " if rows[1:] else ""
            numbers = first_few(row.number for row in rows[1:]) + "." * bool(others)
            yield f"{_row_named(rows[0])} was left out as {meaning}.{others}{numbers}"
    if table.groups:
        yield f"{_row_named(table.groups)} was taken as the names of groups of columns."
    if table.groups or any(parts.values()):
        yield "To take one row as the header and keep all below it, set `header_row`."


def _made_up_keys(table: SheetTable, keys: dict[int, str]) -> Iterator[str]:
    names = column_names(table) if table.header else keys
    if unnamed := [f"`{keys[column]}`" for column, name in names.items() if not name]:
        yield f"A column with no name in the header has its letter as its key: {first_few(unnamed)}."
    if numbered := [f"`{keys[column]}`" for column, name in names.items() if name and keys[column] != name]:
        yield f"A column whose name is taken has a number in its key: {first_few(numbered)}."


def _doubtful_rows(table: SheetTable) -> Iterator[str]:
    """What was kept, though it may not be data."""
    if not (header := table.header):
        return
    if may_be_title(table):
        yield (
            f"{_row_named(header)} was taken as the header. "
            f"If it is a title or names groups, set `header_row` to {table.data[0].number}."
        )
    last = [row for row in table.data[-1:] if row.after_gap and len(row.cells) == 1 < len(header.cells)]
    doubts = {
        "may hold totals": filter(has_total_label, table.data),
        "may be the header again": (row for row in table.data if row.cells == header.cells),
        "may stand for units": (row for row in table.data[:1] if not row_text(row).strip("- ")),
        "may be a note": iter(last),
    }
    for doubt, rows in doubts.items():
        if row := next(rows, None):
            yield f"{_row_named(row)} {doubt}, and was kept."


def _short_rows(table: SheetTable) -> Iterator[str]:
    length = max(table.header.cells) + 1 if table.header else 0
    if short := [row.number for row in table.data if row.length and row.length < length]:
        yield f"Rows with fewer cells than the header were filled up at the end: {first_few(short)}."


def _is_no_value(text: str) -> bool:
    """Words, or an error such as #DIV/0! that a spreadsheet program left in a CSV file."""
    return cell_kind(text) == "text" or text.startswith("#")


def _odd_cells(table: SheetTable, keys: dict[int, str], *, has_types: bool) -> Iterator[str]:
    """Text where a sum or a comparison would expect a number or a date."""
    for column, kind in typed_columns(table.data).items():
        filled = {row.number: row.cells[column] for row in table.data if column in row.cells}
        texts = {number: cell for number, cell in filled.items() if isinstance(cell, str)}
        is_mixed = kind == "number" and len(texts) < len(filled)
        if odd := next((row for row, text in texts.items() if is_mixed or _is_no_value(text)), None):
            yield f"`{keys[column]}` holds {kind}s, but row {odd} has the text `{texts[odd]:.40}`."
        elif has_types and kind == "number" and texts and not any(map(_LIKE_A_CODE.match, texts.values())):
            yield f"The numbers in `{keys[column]}` are stored as text, and stay text."
