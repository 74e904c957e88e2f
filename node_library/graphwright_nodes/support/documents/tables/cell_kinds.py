"""What cells look like. This only tells a header from data: no value is converted."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal

from graphwright_nodes.core.values import Json
from graphwright_nodes.support.documents.tables.sheets import SheetRow

CellKind = Literal["number", "date", "link", "missing", "text"]

_LIKE_A_DATE = re.compile(
    r"(\d{4}[-/]\d\d?([-/]\d\d?)?|\d\d?([-/.])\d\d?\3\d{2,4}|\d+:\d\d)([T :][\d:.+Z APM-]*)?"
)
_LIKE_A_NUMBER = re.compile(r"[-+−(]?[$€£¥]? ?[-−]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)?[%$€£¥]?[-)]?")
_LIKE_NO_VALUE = re.compile(r"[-–—?.]+|n/?a|nan|null|none|tbd|#.+", re.IGNORECASE)
_LIKE_A_LINK = re.compile(r"https?://\S+|[\w.+-]+@[\w-]+\.[\w.-]+")
_KNOWN_UNIT = (
    r"[%‰$€£¥]|°[CF]?|deg[CF]?|[a-zA-Zµ$€£]{1,4}[²³23]?/[a-zA-Zµ]{1,4}[²³23]?|USD|EUR|GBP|CHF|JPY|CNY"
    r"|[kMGhcdmµn]?(m[²³23]?|g|s|l|L|Pa|Hz|Wh?|V|bar|mol)|h|min|sec|pcs|lbs?|oz|ft|psi|rpm|ppm|days|years"
)
_LIKE_A_UNIT = re.compile(rf"\[.{{1,20}}\]|\(?({_KNOWN_UNIT})\)?")
_USUAL_NAME = re.compile(
    r"(\w+[ _])?(name|e-?mail|id|url|title|text|question|prompt|address|city|country|product|item)s?",
    re.IGNORECASE,
)
_LIKE_A_TOTAL = re.compile(
    r"((grand |sub-?)?totals?|sum|(zwischen)?summe|gesamt(summe|betrag|ergebnis)?"
    r"|total[ea]+l?|total g[ée]n[ée]ral|suma|somme"
    r"|итого|всего|合计|总计|合計|総計|小计|小計|합계)( .{1,20})? ?[:：]?",
    re.IGNORECASE,
)


def cell_kind(cell: Json) -> CellKind:
    if not isinstance(cell, str):
        return "number" if isinstance(cell, int | float) and not isinstance(cell, bool) else "text"
    if _LIKE_A_LINK.fullmatch(cell):
        return "link"
    if len(cell) > 40:
        return "text"
    if _LIKE_A_DATE.fullmatch(cell):
        return "date"
    return (
        "number"
        if _LIKE_A_NUMBER.fullmatch(cell)
        else "missing"
        if _LIKE_NO_VALUE.fullmatch(cell)
        else "text"
    )


def is_all_words(row: SheetRow) -> bool:
    return all(
        isinstance(cell, str) and cell_kind(cell) in ("text", "missing") for cell in row.cells.values()
    )


def typed_columns(rows: Sequence[SheetRow]) -> dict[int, CellKind]:
    """The columns in which most values of the first rows are numbers, dates or links."""
    kinds: defaultdict[int, Counter[CellKind]] = defaultdict(Counter)
    for row in rows[:50]:
        for column, cell in row.cells.items():
            if (kind := cell_kind(cell)) != "missing":
                kinds[column][kind] += 1
    usual = {column: counts.most_common(1)[0] for column, counts in kinds.items()}
    return {
        column: kind
        for column, (kind, count) in usual.items()
        if kind != "text" and count > kinds[column].total() / 2
    }


def names_typed_columns(row: SheetRow, below: Sequence[SheetRow]) -> bool:
    """Whether it has only words, and some of them above numbers, dates or links."""
    return is_all_words(row) and any(
        cell_kind(row.cells[column]) == "text" for column in typed_columns(below) if column in row.cells
    )


def has_usual_names(row: SheetRow) -> bool:
    return all(isinstance(cell, str) and _USUAL_NAME.fullmatch(cell) for cell in row.cells.values())


def gives_units(row: SheetRow, below: Sequence[SheetRow]) -> bool:
    """Only words, with a unit above numbers. Above text, `m` may be a size, so it takes brackets there."""
    if not is_all_words(row):
        return False
    typed = typed_columns(below)
    words = {column: cell for column, cell in row.cells.items() if cell_kind(cell) != "missing"}
    units = [column for column, cell in words.items() if _LIKE_A_UNIT.fullmatch(cell)]
    return any(typed.get(column) == "number" for column in units) and all(
        column in typed or cell.startswith(("[", "(")) for column, cell in words.items()
    )


def has_total_label(row: SheetRow) -> bool:
    label, *rest = row.cells.values()
    is_labelled = isinstance(label, str) and _LIKE_A_TOTAL.fullmatch(label)
    return bool(is_labelled and rest) and all(cell_kind(cell) != "text" for cell in rest)


def sums_a_column(row: SheetRow, above: Sequence[SheetRow]) -> bool:
    """With a point or a comma as the decimal mark."""
    return any(
        (total := _amount_in(cell, mark))
        and math.isclose(
            total, sum(_amount_in(each.cells.get(column), mark) for each in above), abs_tol=0.011
        )
        for column, cell in row.cells.items()
        for mark in ".,"
    )


def _amount_in(cell: Json, decimal_mark: str) -> float:
    if cell_kind(cell) != "number":
        return 0
    try:
        return float(
            re.sub(rf"[^-\d{decimal_mark}]", "", cell).replace(",", ".") if isinstance(cell, str) else cell
        )
    except ValueError:
        return 0
