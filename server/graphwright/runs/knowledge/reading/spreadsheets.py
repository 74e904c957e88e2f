"""A CSV as prose: each row is a paragraph of `column: value` lines, so that it makes sense by itself."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest

from graphwright.runs.knowledge.reading import Unreadable

_DELIMITERS = "\t;,|"
_SAMPLE_ROWS = 200
# Excel's way to name the delimiter.
_DECLARATION = re.compile(r'"?sep=(.)"?[\r\n]')


def labelled_rows(text: str) -> str:
    csv.field_size_limit(len(text) + 1)
    if declared := _DECLARATION.match(text):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        # csv.Sniffer gives up on a title above the header, and on rows of uneven length.
        delimiter = max(_DELIMITERS, key=lambda tried: _evenness(text, tried))
    rows = list(_rows(text, delimiter))
    filled = [sum(map(bool, row)) for row in rows[:_SAMPLE_ROWS]]
    widest = max(filled, default=0)
    if widest < 2 or len(rows) < 2:
        return "\n\n".join(delimiter.join(filter(None, row)) for row in rows)
    # The rows above the header, such as a title, fill few of the columns.
    top = next(index for index, count in enumerate(filled) if count > widest / 2)
    body = [_paragraph(rows[top], row) for row in rows[top + 1 :] if row != rows[top]]
    plain = [" ".join(filter(None, row)) for row in rows[: top if body else None]]
    return "\n\n".join([*plain, *body])


def _paragraph(header: list[str], row: list[str]) -> str:
    cells = zip_longest(header, row, fillvalue="")
    return "\n".join(f"{label}: {value}" if label else value for label, value in cells if value)


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    # The extra line comes back as a row of its own unless a quote has swallowed the rest of the file.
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


def _evenness(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows split into the same number of cells, and that number."""
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(rows, _SAMPLE_ROWS) if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))
