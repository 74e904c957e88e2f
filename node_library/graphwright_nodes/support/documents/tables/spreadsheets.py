"""Reads a CSV file or a workbook. Its first bytes say which, since exports often have the wrong ending."""

from collections.abc import Iterator

from graphwright_nodes.core.reading import ReadOptions
from graphwright_nodes.support.documents.archives import COMPOUND_FILE
from graphwright_nodes.support.documents.decoding import decode_text
from graphwright_nodes.support.documents.results import (
    DocumentPage,
    DocumentRows,
    DocumentText,
    TooMuchContent,
    Unreadable,
)
from graphwright_nodes.support.documents.tables.as_rows import sheet_rows
from graphwright_nodes.support.documents.tables.as_text import sheet_text
from graphwright_nodes.support.documents.tables.delimited import delimited_sheet
from graphwright_nodes.support.documents.tables.sheets import Sheet, first_few, tidy_cell
from graphwright_nodes.support.documents.tables.workbooks import SheetEntry
from graphwright_nodes.support.documents.tables.xls import xls_sheets
from graphwright_nodes.support.documents.tables.xlsx import xlsx_sheets

MAX_CSV_BYTES = 40 * 1024**2
_MARKUP_STARTS = ("<!doctype", "<html", "<?xml", "<table", "<meta", "<head", "mime-version:")


def spreadsheet_rows(data: bytes, options: ReadOptions) -> DocumentRows:
    chosen, others, warnings = main_sheet(data, options)
    if chosen is None:
        return DocumentRows([], [*warnings, "This file holds no rows."])
    if others:
        warnings.append(f"The sheet `{chosen.name}` was read. For another, set `sheet`: {others}.")
    rows, more = sheet_rows(chosen, options.header_row)
    return DocumentRows(rows, [*warnings, *more])


def main_sheet(data: bytes, options: ReadOptions) -> tuple[Sheet | None, str, list[str]]:
    """The first sheet that has a table, the names of the others, and warnings.

    A sheet with a single column is often just notes.
    """
    entries, warnings = _wanted_sheets(data, options)
    chosen: Sheet | None = None
    for sheet in _filled_sheets(entries):
        if sum(len(row.cells) > 1 for row in sheet.rows) > 1:
            chosen = sheet
            break
        chosen = chosen or sheet
    others = first_few(f"`{entry.name}`" for entry in entries if chosen and entry.name != chosen.name)
    return chosen, others, warnings


def spreadsheet_text(data: bytes, options: ReadOptions) -> DocumentText:
    entries, warnings = _wanted_sheets(data, options)
    sheets, pages = list(_filled_sheets(entries)), []
    for sheet in sheets:
        text, notes = sheet_text(sheet, options), [*sheet.faults, *sheet.warnings]
        if len(sheets) == 1:
            return DocumentText([DocumentPage(text)], [*warnings, *notes])
        heading = sheet.name if options.for_search else f"## {sheet.name}"
        pages.append(DocumentPage(f"{heading}\n\n{text}", titles=[(1, sheet.name)]))
        warnings += [f"`{sheet.name}`: {note}" for note in notes]
    return DocumentText(pages, warnings)


def _filled_sheets(entries: list[SheetEntry]) -> Iterator[Sheet]:
    return (sheet for entry in entries if (sheet := entry.load()).rows or sheet.faults or sheet.warnings)


def _wanted_sheets(data: bytes, options: ReadOptions) -> tuple[list[SheetEntry], list[str]]:
    if not data.startswith((b"PK\x03\x04", COMPOUND_FILE)):
        return [SheetEntry("", False, lambda: _csv_sheet(data, options.encoding))], []
    entries = xls_sheets(data) if data.startswith(COMPOUND_FILE) else xlsx_sheets(data)
    if options.sheet:
        # Excel's names of sheets ignore case.
        wanted = tidy_cell(options.sheet).casefold()
        if named := [entry for entry in entries if tidy_cell(entry.name).casefold() == wanted]:
            return [next((entry for entry in named if entry.name == options.sheet), named[0])], []
        names = first_few((f"`{entry.name}`" for entry in entries), 20)
        raise Unreadable(f"There is no sheet `{options.sheet}`. This workbook has: {names}.")
    hidden = first_few(f"`{entry.name}`" for entry in entries if entry.is_hidden)
    return [entry for entry in entries if not entry.is_hidden], [
        f"Hidden sheets were left out: {hidden}."
    ] * bool(hidden)


def _csv_sheet(data: bytes, encoding: str | None) -> Sheet:
    if not data:
        raise Unreadable("This file is empty.")
    if len(data) > MAX_CSV_BYTES:
        raise TooMuchContent(f"A CSV file may be {MAX_CSV_BYTES // 1024**2} MB. Split it up.")
    text = decode_text(data, encoding)
    if text.lstrip()[:20].lower().startswith(_MARKUP_STARTS):
        raise Unreadable(
            "This file is really HTML or XML. Open it in a spreadsheet program, and save it as XLSX."
        )
    return delimited_sheet(text)
