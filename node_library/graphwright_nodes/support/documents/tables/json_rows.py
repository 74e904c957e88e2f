"""Reads JSON and JSON Lines. Values keep their types, and stay as they are."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from graphwright_nodes.core.reading import ReadOptions
from graphwright_nodes.core.values import Json, require_json, without_half_pairs
from graphwright_nodes.support.documents.decoding import decode_text
from graphwright_nodes.support.documents.results import DocumentPage, DocumentRows, DocumentText, Unreadable
from graphwright_nodes.support.documents.tables.as_rows import sheet_rows
from graphwright_nodes.support.documents.tables.delimited import without_code_fence
from graphwright_nodes.support.documents.tables.sheets import Sheet, SheetRow, first_few

_JSON_VALUE_START = re.compile(r"\S")


def json_text(data: bytes, options: ReadOptions) -> DocumentText:
    """Laid out anew, so that a search finds what was written with escapes. Broken JSON is still text."""
    source = _json_source(data, options)
    try:
        values = list(_json_values(source))
    except Unreadable as error:
        return DocumentText([DocumentPage(source)], [f"{error} It was read as plain text."])
    indent = 2 if len(values) == 1 else None
    return DocumentText(
        [DocumentPage("\n".join(json.dumps(v, ensure_ascii=False, indent=indent) for v in values))]
    )


def json_lines_rows(data: bytes, options: ReadOptions) -> DocumentRows:
    return json_rows(data, options, is_lines=True)


def json_rows(data: bytes, options: ReadOptions, *, is_lines: bool = False) -> DocumentRows:
    values = list(_json_values(_json_source(data, options)))
    if not values:
        raise Unreadable("This file is empty.")
    # A file that happens to have one line gives one row, whatever lists that holds.
    is_one_row = is_lines and isinstance(values[0], dict)
    whole = values[0] if len(values) == 1 and not is_one_row else values
    items, warnings = _rows_within(whole, options.sheet) if isinstance(whole, dict) else (whole, [])
    if isinstance(items, list) and all(isinstance(item, dict) for item in items):
        return DocumentRows(items, warnings)
    if not isinstance(items, list) or not all(isinstance(item, list) for item in items):
        raise Unreadable(
            "Rows in JSON are a list of objects, or of lists. For this file, choose a string field."
        )
    cells = ({column: cell for column, cell in enumerate(item) if cell is not None} for item in items)
    sheet = Sheet(
        "", [SheetRow(number, row) for number, row in enumerate(cells, 1) if row], warnings=warnings
    )
    return sheet_rows(sheet, options.header_row)


def _json_source(data: bytes, options: ReadOptions) -> str:
    return re.sub(r"\r\n?", "\n", without_code_fence(decode_text(data, options.encoding)))


def _rows_within(whole: dict[str, Json], key: str | None) -> tuple[Json, list[str]]:
    """An API wraps its rows, as in {"items": [...], "next": null}. An object with no such list is one row."""
    if key in whole:
        return whole[key], []
    lists = [name for name, value in whole.items() if isinstance(value, list)]
    tables = [name for name in lists if all(isinstance(item, dict | list) for item in whole[name])]
    tables = [name for name in tables if whole[name]] or tables
    if key or len(tables) > 1:
        choices = first_few((f"`{name}`" for name in tables), 20) or "none"
        raise Unreadable(f"Set `sheet` to the key that holds the rows. This file has: {choices}.")
    if not tables:
        return [whole], []
    others = first_few(f"`{name}`" for name in whole if name != tables[0])
    return whole[tables[0]], [f"The rows are those under `{tables[0]}`. Left out: {others}."] * bool(others)


def _json_values(source: str) -> Iterator[Json]:
    """One value after another, so that JSON Lines needs no ending of its own."""
    source = without_half_pairs(source.encode()).decode()
    decoder, end = json.JSONDecoder(object_pairs_hook=_object_of_unique_keys), 0
    while start := _JSON_VALUE_START.search(source, end):
        try:
            value, end = decoder.raw_decode(source, start.start())
            require_json(value)
        except json.JSONDecodeError as error:
            place = f"on line {error.lineno}, at `{source[error.pos : error.pos + 30].partition(chr(10))[0]}`"
            raise Unreadable(f"This isn't valid JSON {place}: {_json_fault(error)}.") from None
        except ValueError as error:
            raise Unreadable(f"This JSON can't be used: {str(error).rstrip('.')}.") from None
        yield value


def _json_fault(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if rest.startswith(("//", "/*", "#")):
        return "JSON has no comments"
    if re.match(r",\s*[\]}]", before[-1:] + rest) or re.match(r",\s*[\]}]", rest):
        return "no comma may follow the last item"
    return error.msg.removesuffix(" at").removesuffix(" starting").lower() if rest else "it ends too early"


def _object_of_unique_keys(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    if len(found := dict(pairs)) < len(pairs):
        twice = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"an object has the key `{twice:.40}` twice")
    return found
