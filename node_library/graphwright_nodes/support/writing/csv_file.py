"""CSV as RFC 4180 has it, in UTF-8. Without the byte order mark, Excel would take it for a local encoding."""

import csv
import io
import re

from graphwright_nodes.core.values import as_text
from graphwright_nodes.kit import Json
from graphwright_nodes.support.formulas import escape_formula
from graphwright_nodes.support.writing.rows import rows_to_write

# Without quotes, a reader may trim these spaces, or take one of these marks for the delimiter.
_NEEDS_QUOTES = re.compile(r"\A\s|\s\Z|[;|\t]")


def csv_bytes(content: Json) -> bytes:
    target = io.StringIO()
    plain, quoted = csv.writer(target), csv.writer(target, quoting=csv.QUOTE_ALL)
    for row in rows_to_write(content):
        cells = [escape_formula(as_text(cell)) for cell in row]
        (quoted if any(map(_NEEDS_QUOTES.search, cells)) else plain).writerow(cells)
    return target.getvalue().encode("utf-8-sig")
