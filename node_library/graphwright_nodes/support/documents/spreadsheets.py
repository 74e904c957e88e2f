"""Turns a CSV file into text. Each row becomes `column: value` lines, so it can be read alone."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest
from statistics import median_low

from graphwright_nodes.core.reading import ReadOptions
from graphwright_nodes.support.documents.decoding import decode_text
from graphwright_nodes.support.documents.results import DocumentPage, DocumentText, Unreadable

_DELIMITERS = "\t;,|"
_SAMPLE_ROWS = 200
# Excel's way to name the delimiter.
_DECLARATION = re.compile(r'"?sep=(.)"?[\r\n]')
# A table that was copied from a chat is inside a code fence.
_FENCED = re.compile(r"```\w*\s(.*)```", re.DOTALL)

# A cell may be as long as its file. The limit is the process's, so it is set once.
csv.field_size_limit(2**31 - 1)


def csv_text(data: bytes, options: ReadOptions) -> DocumentText:
    return DocumentText([DocumentPage(labelled_rows(decode_text(data, options.encoding)))])


def labelled_rows(text: str) -> str:
    if fenced := _FENCED.fullmatch(text.strip()):
        text = fenced[1].lstrip("\n")
    if declared := _DECLARATION.match(text):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        # csv.Sniffer gives up on a title above the header, and on rows of uneven length.
        delimiter = max(_DELIMITERS, key=lambda tried: _delimiter_score(text, tried))
    rows = list(_rows(text, delimiter))
    if (top := _header_at(rows[:_SAMPLE_ROWS])) is None:
        return "\n\n".join(delimiter.join(filter(None, row)) for row in rows)
    body = [_paragraph(rows[top], row) for row in rows[top + 1 :] if row != rows[top]]
    plain = [" ".join(filter(None, row)) for row in rows[: top if body else None]]
    return "\n\n".join([*plain, *body])


def _header_at(rows: list[list[str]]) -> int | None:
    """Finds the first row that is about as full as most rows. Titles above it have fewer cells."""
    filled = [[column for column, cell in enumerate(row) if cell] for row in rows]
    wide = {index: columns for index, columns in enumerate(filled) if len(columns) > 1}
    if len(wide) < 2:
        return None
    end, count = median_low(row[-1] for row in wide.values()), median_low(map(len, wide.values()))
    return next((index for index, row in wide.items() if row[-1] >= end and len(row) > count / 2), None)


def _paragraph(header: list[str], row: list[str]) -> str:
    cells = zip_longest(header, row, fillvalue="")
    return "\n".join(f"{label}: {value}" if label else value for label, value in cells if value)


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    # We add an empty line. If the last row isn't empty, an open quote has swallowed that line.
    lines = io.StringIO(text + "\n\n", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    row: list[str] = []
    began = ended = 0
    for row in reader:
        began, ended = ended + 1, reader.line_num
        if any(cells := [cell.strip() for cell in row]):
            yield cells
    if row:
        raise Unreadable(f'A quote in the row on line {began} is never closed. Close it, or double it as "".')


def _delimiter_score(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows split into the same number of cells, and that number."""
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(rows, _SAMPLE_ROWS) if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))
