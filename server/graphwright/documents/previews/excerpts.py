"""The start of a file's text or table, for a person to look at."""

from codecs import BOM_UTF16_BE
from contextlib import suppress
from typing import IO, Any

from graphwright_nodes.core.reading import ReadOptions
from graphwright_nodes.support.documents.decoding import decode_text
from graphwright_nodes.support.documents.formats import format_of
from graphwright_nodes.support.documents.reader import parser_failures, read_document
from graphwright_nodes.support.documents.results import Unreadable
from graphwright_nodes.support.documents.tables.as_rows import sheet_rows
from graphwright_nodes.support.documents.tables.sheets import Sheet, cell_text, column_letters
from graphwright_nodes.support.documents.tables.spreadsheets import main_sheet, spreadsheet_rows

MAX_ROWS = 100
MAX_COLUMNS = 50
MAX_CELL_CHARACTERS = 500
MAX_CHARACTERS = 50_000
_HEAD_BYTES = 512 * 1024


def excerpt(file: IO[bytes], name: str, media_type: str, form: str) -> dict[str, Any]:
    if form == "plain":
        data, is_cut = _first_lines(file)
        return _text(decode_text(data, None), [], is_cut)
    format = format_of(name, media_type)
    data, is_cut = _first_lines(file) if format.name == "CSV" else (file.read(), False)
    if form == "rows" and format.rows is spreadsheet_rows:
        with parser_failures(format.name, data):
            sheet, others, warnings = main_sheet(data, ReadOptions())
        if sheet and sheet.rows:
            more = [f"This is the sheet `{sheet.name}`. Download the file to see {others}."] if others else []
            return _table(_shown_rows(sheet), [*more, *warnings, *sheet.faults, *sheet.warnings], is_cut)
    reading = read_document(format, data, ReadOptions())
    return _text(reading["text"], reading["warnings"], is_cut)


def _shown_rows(sheet: Sheet) -> list[dict[str, Any]]:
    """Anything but a plain table is shown as in a spreadsheet program: every row, under letters."""
    with suppress(Unreadable):
        rows, warnings = sheet_rows(sheet, None)
        if rows and warnings == sheet.warnings:
            return rows
    shown = sheet.rows[: MAX_ROWS + 1]
    columns = sorted({column for row in shown for column in row.cells})[: MAX_COLUMNS + 1]
    return [{column_letters(at): cell_text(row.cells.get(at, "")) for at in columns} for row in shown]


def _first_lines(file: IO[bytes]) -> tuple[bytes, bool]:
    head = file.read(_HEAD_BYTES)
    if not file.read(1):
        return head, False
    # Cutting before an ASCII character splits no other character.
    end = next((at for mark in (b"\n", b" ", b",") if (at := head.rfind(mark)) > 0), len(head))
    return head[: end - end % 2 if head.startswith(BOM_UTF16_BE) else end], True


def _text(text: str, warnings: list[str], is_cut: bool) -> dict[str, Any]:
    is_cut = is_cut or len(text) > MAX_CHARACTERS
    return {"text": text[:MAX_CHARACTERS], "columns": [], "rows": [], "warnings": warnings, "is_cut": is_cut}


def _table(rows: list[dict[str, Any]], warnings: list[str], is_cut: bool) -> dict[str, Any]:
    columns = list(dict.fromkeys(name for row in rows[:MAX_ROWS] for name in row))
    return {
        "text": "",
        "columns": columns[:MAX_COLUMNS],
        "rows": [[_cell(row.get(name)) for name in columns[:MAX_COLUMNS]] for row in rows[:MAX_ROWS]],
        "warnings": warnings,
        "is_cut": is_cut or len(rows) > MAX_ROWS or len(columns) > MAX_COLUMNS,
    }


def _cell(value: object) -> object:
    is_long = isinstance(value, str) and len(value) > MAX_CELL_CHARACTERS
    return f"{value:.{MAX_CELL_CHARACTERS}}…" if is_long else value
