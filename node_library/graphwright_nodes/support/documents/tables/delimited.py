"""Splits the text of a CSV or TSV file into cells. They stay text, since the file has no types."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from graphwright_nodes.support.documents.results import Unreadable
from graphwright_nodes.support.documents.tables.cell_kinds import cell_kind
from graphwright_nodes.support.documents.tables.sheets import Sheet, SheetRow, require_few_cells, tidy_cell
from graphwright_nodes.support.formulas import unescape_formula

# Of two that fit equally well, the first wins: commas are common in text and in numbers.
_CSV_DELIMITERS = "\t;|,"
_NO_DELIMITER = "\x1f"
_CSV_SAMPLE_ROWS = 200
# Excel's way to name the delimiter.
_DELIMITER_LINE = re.compile(r'"?sep=(.)"?\1*(\r\n?|\n)')
# A table that was copied from a chat is inside a code fence.
_CODE_FENCE = re.compile(r"\s*```\w*[ \t]*(?:\r\n?|\n)(.*)```\s*", re.DOTALL)
# Exports write ="007", so that Excel keeps the zeros.
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
_DECIMAL_COMMA = re.compile(r"-?[\d. ]+,\d+ ?[%€]?")


def without_code_fence(text: str) -> str:
    return fenced[1] if (fenced := _CODE_FENCE.fullmatch(text)) else text


def delimited_sheet(text: str) -> Sheet:
    rows: list[SheetRow] = []
    count, after_gap = 0, False
    for number, record in enumerate(delimited_records(text), 1):
        require_few_cells(count := count + len(record))
        if cells := {column: cell for column, raw in enumerate(record) if (cell := _csv_cell(raw))}:
            rows.append(SheetRow(number, cells, len(record), after_gap))
        after_gap = not cells
    return Sheet("", rows, blank="", warnings=list(_unsplit_warning(rows[:_CSV_SAMPLE_ROWS])))


def _unsplit_warning(rows: list[SheetRow]) -> Iterator[str]:
    """A file that was opened with the wrong delimiter, and saved again, has each whole row in one cell."""
    if len(rows) > 1 and all(row.cells.keys() == {0} for row in rows):
        for mark, name in ((",", "commas"), (";", "semicolons"), (" ", "spaces")):
            counts = {row.cells[0].count(mark) for row in rows}
            if len(counts) == 1 and min(counts) > (mark == " "):
                yield f"This file was read as one column, though all its rows have the same number of {name}."


def _csv_cell(raw: str) -> str:
    formula = _TEXT_FORMULA.fullmatch(raw)
    return tidy_cell(formula[1] if formula else unescape_formula(raw))


def delimited_records(text: str) -> Iterator[list[str]]:
    # A cell may be as long as its file.
    csv.field_size_limit(2**31 - 1)
    # Programs from DOS end a file with Ctrl-Z.
    text = without_code_fence(text).removesuffix("\x1a")
    declared = _DELIMITER_LINE.match(text)
    lines = io.StringIO(text, newline="").readlines()
    skipped = 1 if declared else 0
    delimiter = declared[1] if declared else _find_delimiter(lines)
    reader, start = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True), skipped
    for record in reader:
        if not _has_sound_quotes("".join(lines[start : skipped + reader.line_num]), delimiter):
            raise Unreadable(
                f"A quote in the row on line {start + 1} is never closed, or closes in the middle of a cell. "
                'Put quotes around the whole cell, and double those inside it as "".'
            )
        start = skipped + reader.line_num
        yield record


def _has_sound_quotes(source: str, delimiter: str) -> bool:
    """A stray quote swallows the cells up to the next one. Strict parsing alone also refuses `"a" , "b"`."""
    if '"' in source:
        unpadded = io.StringIO(re.sub(r'" +', '"', source), newline="")
        try:
            list(csv.reader(unpadded, delimiter=delimiter, skipinitialspace=True, strict=True))
        except csv.Error:
            return False
    return True


def _find_delimiter(lines: list[str]) -> str:
    """csv.Sniffer gives up on a title above the header, and on rows of uneven length."""
    scores = {tried: _delimiter_score(lines, tried) for tried in _CSV_DELIMITERS}
    return max((tried for tried in scores if scores[tried]), key=scores.__getitem__, default=_NO_DELIMITER)


def _delimiter_score(lines: list[str], delimiter: str) -> tuple[int, ...]:
    """How many of the first rows it splits, and how many alike. Empty if there is only one column."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = [row for row in islice(reader, _CSV_SAMPLE_ROWS) if len(row) > 1 or "".join(row).strip()]
    split = [index for index, row in enumerate(rows) if len(row) > 1]
    if not split or (split[0] and _is_one_column(lines, delimiter, len(split), len(rows) - split[0])):
        return ()
    if split[0] == 1 and _holds_values(rows[1], rows[2:]):
        return ()
    unsplit = split[-1] - split[0] + 1 - len(split)
    fits_quotes = _has_sound_quotes("".join(lines[: reader.line_num]), delimiter)
    alike = max(Counter(len(rows[index]) for index in split).values())
    return fits_quotes, len(split) - 3 * unsplit, alike


def _holds_values(row: list[str], below: list[list[str]]) -> bool:
    """As `red;blue` above `blue;green`, in a single column of tags. A header's names don't come again."""
    later = {cell for each in below if each != row for cell in each}
    # Those of a matrix do, beside its numbers.
    has_numbers = any(cell_kind(cell) == "number" for cell in later)
    return all(row) and not has_numbers and 2 * len(later.intersection(row)) >= len(row)


def _is_one_column(lines: list[str], delimiter: str, split: int, rows: int) -> bool:
    """The first line isn't split, so it is a title or a single column's header. Of `rows` below, some are."""
    below = [line.strip() for line in lines[1:_CSV_SAMPLE_ROWS]]
    # As in `1,5` or `Smith, Ann`.
    is_in_text = all(
        _DECIMAL_COMMA.fullmatch(line) or delimiter not in line.replace(f"{delimiter} ", "") for line in below
    )
    return split < 0.7 * rows or (bool(below[0]) and (split < 2 or is_in_text))
