"""Reads the workbooks of Excel 97 to 2003, with xlrd."""

import io
from functools import partial
from typing import Any

from graphwright_nodes.support.documents.results import Unreadable
from graphwright_nodes.support.documents.tables.sheets import Sheet
from graphwright_nodes.support.documents.tables.workbooks import SheetEntry, StoredSheet

# The stream in which an XLSX file with a password lies.
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")


def xls_sheets(data: bytes) -> list[SheetEntry]:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except Exception as error:
        if _ENCRYPTED_STREAM in data or "encrypted" in str(error):
            raise Unreadable("This workbook has a password. Save a copy without it.") from None
        raise
    return [
        SheetEntry(sheet.name, bool(sheet.visibility), partial(_xls_sheet, sheet)) for sheet in book.sheets()
    ]


def _xls_sheet(source: Any) -> Sheet:
    import xlrd
    from openpyxl.styles.numbers import is_timedelta_format
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

    book, stored = source.book, StoredSheet(source.name)
    for row, cells in enumerate(source.get_rows(), 1):
        for column, cell in enumerate(cells):
            value, kind = cell.value, cell.ctype
            if kind in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                continue
            number_format = book.format_map[book.xf_list[cell.xf_index].format_key].format_str or "General"
            if kind == xlrd.XL_CELL_DATE:
                epoch = MAC_EPOCH if book.datemode else WINDOWS_EPOCH
                value = from_excel(value, epoch, timedelta=is_timedelta_format(number_format))
            elif kind == xlrd.XL_CELL_BOOLEAN:
                value = bool(value)
            elif kind == xlrd.XL_CELL_ERROR:
                value = xlrd.error_text_from_code[value]
            stored.put(row, column, value, number_format, is_error=kind == xlrd.XL_CELL_ERROR)
    stored.hidden_rows = {row + 1 for row, about in source.rowinfo_map.items() if about.hidden}
    stored.hidden_columns = {column for column, about in source.colinfo_map.items() if about.hidden}
    stored.merged = [(range(top + 1, end + 1), column) for top, end, column, _ in source.merged_cells]
    return stored.visible()
