"""A workbook of one sheet. Each cell is written with its type, so no text becomes a formula or a link."""

import datetime
import io

import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from graphwright_nodes.core.values import as_text
from graphwright_nodes.kit import Json
from graphwright_nodes.support.writing.formats import Unwritable
from graphwright_nodes.support.writing.rows import rows_to_write

_EXCEL_ROWS = 1_048_576
_EXCEL_COLUMNS = 16_384
_EXCEL_CHARACTERS = 32_767
_EXCEL_DIGITS = 15
_WIDEST_COLUMN_PIXELS = 420


class _ExactNumber(float):
    """XlsxWriter formats a number to 16 digits, and some floats need 17."""

    def __format__(self, _: str) -> str:
        return repr(self).removesuffix(".0").upper()


def xlsx_bytes(content: Json) -> bytes:
    rows = rows_to_write(content)
    _require_excel_limits(rows)
    target = io.BytesIO()
    with xlsxwriter.Workbook(target, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.datetime(1980, 1, 1, tzinfo=datetime.UTC)})
        sheet = book.add_worksheet()
        bold = book.add_format({"bold": True})
        wrapped = book.add_format({"text_wrap": True})
        # By default, Excel shows a number of 12 digits as 1.23457E+11.
        all_digits = book.add_format({"num_format": "0"})
        for row, cells in enumerate(rows):
            style = None if row else bold
            for column, cell in enumerate(cells):
                if isinstance(cell, bool):
                    sheet.write_boolean(row, column, cell, style)
                elif isinstance(cell, int):
                    sheet.write_number(row, column, cell, all_digits if abs(cell) >= 10**11 else style)
                elif isinstance(cell, float):
                    sheet.write_number(row, column, _ExactNumber(cell), style)
                elif cell is not None:
                    text = as_text(cell)
                    sheet.write_string(row, column, text, style or (wrapped if "\n" in text else None))
        sheet.freeze_panes(1, 0)
        sheet.autofit(_WIDEST_COLUMN_PIXELS)
    return target.getvalue()


def _require_excel_limits(rows: list[list[Json]]) -> None:
    """XlsxWriter would cut what doesn't fit, and Excel would round."""
    if len(rows) > _EXCEL_ROWS or (rows and len(rows[0]) > _EXCEL_COLUMNS):
        raise Unwritable(
            f"Excel takes {_EXCEL_ROWS:,} rows and {_EXCEL_COLUMNS:,} columns. Write a .csv file."
        )
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            if fault := _past_excel_limit(cell):
                place = f"{xl_rowcol_to_cell(row, column)}, under `{as_text(rows[0][column]):.40}`,"
                raise Unwritable(f"The cell {place} {fault}")


def _past_excel_limit(cell: Json) -> str | None:
    if isinstance(cell, int) and abs(cell) >= 10**_EXCEL_DIGITS:
        return f"is {cell}, and Excel keeps only {_EXCEL_DIGITS} digits. Make it text, with `str`."
    if isinstance(cell, str | list | dict) and len(as_text(cell).encode("utf-16-le")) > 2 * _EXCEL_CHARACTERS:
        return (
            f"has over {_EXCEL_CHARACTERS:,} characters, which is Excel's limit. Shorten it, or write .csv."
        )
    return None
