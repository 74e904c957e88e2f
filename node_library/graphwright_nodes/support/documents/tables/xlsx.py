"""Reads XLSX with openpyxl.

Its public readers either load every sheet twice, for values and for formulas, or don't tell what is hidden
or merged. So we drive its sheet parser, which gives all of that in one pass.
"""

import io
import re
from functools import cache, partial
from typing import Any

from graphwright_nodes.support.documents.archives import check_office_file
from graphwright_nodes.support.documents.results import Unreadable
from graphwright_nodes.support.documents.tables.sheets import Sheet, column_letters, first_few
from graphwright_nodes.support.documents.tables.workbooks import SheetEntry, StoredSheet

# XML can't hold control characters, so Excel writes them as _x000D_.
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F]|FFF[EF])_")
_XML_TRUE = ("1", "true")


def xlsx_sheets(data: bytes) -> list[SheetEntry]:
    import openpyxl

    check_office_file(data, "XLSX")
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, keep_links=False)
    if not book.worksheets:
        raise Unreadable("This workbook has no sheet of cells, or is Strict Open XML. Save it as plain XLSX.")
    return [
        SheetEntry(sheet.title, sheet.sheet_state != "visible", partial(_xlsx_sheet, sheet))
        for sheet in book.worksheets
    ]


def _xlsx_sheet(source: Any) -> Sheet:
    from openpyxl.cell.read_only import ReadOnlyCell

    @cache
    def number_format(style: int) -> str:
        return ReadOnlyCell(source, 1, 1, None, style_id=style or 0).number_format or "General"

    stored, parser = StoredSheet(source.title), _xlsx_parser(source)
    uncalculated, results = [], set()
    for _, cells in parser.parse():
        for cell in cells:
            row, column, value = cell["row"], cell["column"] - 1, cell["value"]
            if cell["has_formula"]:
                results.add(value)
                if value is None and cell["data_type"] != "str":
                    uncalculated.append(f"{column_letters(column)}{row}")
            if isinstance(value, str):
                value = _ESCAPED_CONTROL.sub(lambda code: chr(int(code[1], 16)), value)
            stored.put(row, column, value, number_format(cell["style_id"]), is_error=cell["data_type"] == "e")
    _note_hidden_and_merged(parser, stored)
    sheet, remedy = stored.visible(), "Open the file in a spreadsheet program, and save it again."
    if uncalculated:
        sheet.faults.append(f"Some formulas have no stored result: {first_few(uncalculated)}. {remedy}")
    elif results == {0}:
        sheet.warnings.append(f"All formulas give 0, so they may never have been calculated. {remedy}")
    return sheet


def _xlsx_parser(source: Any) -> Any:
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

    class Parser(WorkSheetParser):
        def parse_cell(self, element: Any) -> Any:
            return {**super().parse_cell(element), "has_formula": element.find(FORMULA_TAG) is not None}

    book = source.parent
    return Parser(
        source._get_source(),
        source._shared_strings,
        data_only=True,
        epoch=book.epoch,
        date_formats=book._date_formats,
        timedelta_formats=book._timedelta_formats,
    )


def _note_hidden_and_merged(parser: Any, stored: StoredSheet) -> None:
    stored.hidden_rows = {
        int(row) for row, about in parser.row_dimensions.items() if about.get("hidden") in _XML_TRUE
    }
    for about in parser.column_dimensions.values():
        if about.get("hidden") in _XML_TRUE:
            stored.hidden_columns.update(range(int(about["min"]) - 1, min(int(about["max"]), 2**14)))
    for area in parser.merged_cells.mergeCell if parser.merged_cells else ():
        stored.merged.append((range(area.min_row, area.max_row + 1), area.min_col - 1))
