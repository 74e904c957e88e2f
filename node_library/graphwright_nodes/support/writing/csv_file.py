"""CSV as RFC 4180 has it, in UTF-8. Without the byte order mark, Excel would take it for a local encoding."""

import csv
import io
import re
from collections.abc import Iterable

from graphwright_nodes.core.values import as_text
from graphwright_nodes.kit import Json
from graphwright_nodes.support.documents.results import Unreadable
from graphwright_nodes.support.documents.tables.delimited import delimited_records
from graphwright_nodes.support.formulas import escape_formula
from graphwright_nodes.support.writing.formats import Unwritable
from graphwright_nodes.support.writing.rows import rows_to_write

# Without quotes, another program may trim these spaces, or take one of these marks for the delimiter.
_NEEDS_QUOTES = re.compile(r"\A\s|\s\Z|[;|\t]")


def csv_bytes(content: Json) -> bytes:
    rows = _records_of(content) if isinstance(content, str) else rows_to_write(content)
    return csv_lines(rows).encode("utf-8-sig")


def csv_lines(rows: Iterable[Iterable[Json]]) -> str:
    target = io.StringIO()
    plain, quoted = csv.writer(target), csv.writer(target, quoting=csv.QUOTE_ALL)
    for row in rows:
        cells = [escape_formula(as_text(cell)) for cell in row]
        (quoted if any(map(_NEEDS_QUOTES.search, cells)) else plain).writerow(cells)
    return target.getvalue()


def _records_of(text: str) -> list[list[str]]:
    """Text that is CSV already, as a model may give it, can hold formulas too."""
    try:
        return list(delimited_records(text.removeprefix("\ufeff")))
    except Unreadable as error:
        raise Unwritable(str(error)) from None
