"""Writes HTML as Markdown. It adds to markdownify what that would drop or change."""

import re
from collections.abc import Callable
from itertools import takewhile
from typing import Any

from graphwright_nodes.support.documents.equations import mathml_as_latex
from graphwright_nodes.support.documents.merged_cells import MergedCell, cell_grid, merged_table
from graphwright_nodes.support.documents.notation import list_number, subscript, superscript

# markdownify would run the text of these into that of their neighbours.
_MORE_BLOCKS = (
    *("address", "aside", "caption", "center", "details", "dialog", "fieldset", "figure", "footer", "form"),
    *("header", "legend", "main", "nav", "summary"),
)
_UNSEEN_INPUTS = ("hidden", "password", "submit", "button", "reset", "image", "file")
# HTML's own limit.
_MAX_COLUMN_SPAN = 1000


def parsed_html(html: str) -> Any:
    """`html` must be well-formed."""
    from bs4 import BeautifulSoup

    return BeautifulSoup(f"<div>{html}</div>", "html.parser")


def spell_out_html(page: Any) -> None:
    """Turns into text what only markup says: equations, raised text, filled fields and list numbers."""
    for element in page.find_all(attrs={"data-shown-as": True}):
        if element.name in ("span", "font", "b", "i"):
            element.name = element["data-shown-as"]
    for equation in page.find_all("math"):
        tex = equation.find("annotation", encoding="application/x-tex")
        equation.replace_with(f"${tex.get_text().strip() if tex else mathml_as_latex(equation)}$")
    for element in reversed(page.find_all(["sup", "sub"])):
        element.replace_with((superscript if element.name == "sup" else subscript)(element.get_text()))
    for reading in page.find_all("rt"):
        reading.replace_with(f"({reading.get_text()})")
    for control in page.find_all(["input", "select"]):
        control.replace_with(f" {_field_value(control)} ")
    for numbered in page.find_all("ol"):
        _number_items(numbered)
    for element in page.find_all("strike"):
        element.name = "s"
    for element in page.find_all(_MORE_BLOCKS):
        element.wrap(page.new_tag("div"))


def _field_value(field: Any) -> str:
    if field.name == "select":
        return ", ".join(each.get_text() for each in field.select("[selected]") or field("option", limit=1))
    kind = field.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        return "[x]" if field.has_attr("checked") else "[ ]"
    return "" if kind in _UNSEEN_INPUTS else str(field.get("value", ""))


def _number_attribute(element: Any, name: str, default: int) -> int:
    digits = re.match(r"\s*[-+]?\d{1,9}", element.get(name, ""))
    return int(digits[0]) if digits else default


def _number_items(numbered: Any) -> None:
    items = numbered.find_all("li", recursive=False)
    step = -1 if numbered.has_attr("reversed") else 1
    number = _number_attribute(numbered, "start", len(items) if step < 0 else 1)
    for item in items:
        number = _number_attribute(item, "value", number)
        item["data-marker"] = f"{list_number(number, item.get('type') or numbered.get('type', '1'))}. "
        number += step


def html_as_markdown(page: Any, *, links: bool) -> str:
    from markdownify import MarkdownConverter

    class Converter(MarkdownConverter):
        def process_tag(self, node: Any, parent_tags: set[str] | None = None) -> str:
            if node.name == "table":
                return f"\n\n{_table_as_markdown(node, self.process_tag)}\n\n"
            return str(super().process_tag(node, parent_tags))  # type: ignore[misc]

        def convert_li(self, el: Any, text: str, parent_tags: set[str]) -> str:
            marker = el.get("data-marker", "- ")
            indented = re.sub(r"\n(?=.)", "\n" + " " * (len(marker) or 3), text.strip())
            return f"{marker}{indented}\n" if indented else ""

    for link in page.find_all("a"):
        link.attrs.pop("title", None)
        if not links or link.get("href", "#").lower().startswith(("#", "javascript:", "data:")):
            link.attrs.pop("href", None)
    converter = Converter(
        heading_style="atx",
        # Markdown marks inside a word would hide the word from a search.
        strip=["img", "video", "b", "strong", "i", "em"],
        escape_asterisks=False,
        escape_underscores=False,
    )
    return str(converter.convert_soup(page)).strip()


def table_rows(table: Any) -> list[list[Any]]:
    """The cells of each of its own rows, in the order in which they are shown."""
    rows = table.select(":scope > tr, :scope > * > tr")
    rows.sort(key=lambda row: {"thead": -1, "tfoot": 1}.get(row.parent.name, 0))
    return [row.find_all(["td", "th"], recursive=False) for row in rows]


def is_layout_table(table: Any) -> bool:
    """E-mails and old pages place their blocks with tables."""
    rows = table_rows(table)
    cells = [cell for row in rows for cell in row]
    if len(cells) < 2 or table.get("role") in ("presentation", "none"):
        return True
    if table.get("role") == "table":
        return False
    has_header = any(cell.name == "th" for cell in cells)
    return max(map(len, rows)) == 1 or (not has_header and table.find(["table", "h1", "h2"]) is not None)


def _table_as_markdown(table: Any, convert: Callable[[Any], str]) -> str:
    def text_of(cell: Any) -> str:
        cell.name = "div"
        return convert(cell).strip()

    rows, is_layout = table_rows(table), is_layout_table(table)
    header = takewhile(lambda row: all(map(_is_header_cell, row)), rows)
    header_rows = len(list(header))
    blocks = [text_of(each) for each in table.find_all("div", recursive=False)]  # Its caption.
    if is_layout:
        blocks += [text_of(cell) for row in rows for cell in row]
    else:
        cells = [[MergedCell(text_of(cell), *_spans(cell, len(rows))) for cell in row] for row in rows]
        blocks.append(merged_table(cell_grid(cells), header_rows))
    return "\n\n".join(filter(None, blocks))


def _spans(cell: Any, height: int) -> tuple[int, int]:
    columns, rows = (_number_attribute(cell, name, 1) for name in ("colspan", "rowspan"))
    if rows != 1:
        # A cell ends with its group of rows, and 0 means that it reaches that end.
        rest = 1 + len(cell.parent.find_next_siblings("tr", limit=rows or height))
        rows = min(max(rows, 1), rest) if rows else rest
    return min(max(columns, 1), _MAX_COLUMN_SPAN), rows


def _is_header_cell(cell: Any) -> bool:
    return bool(cell.name == "th" or cell.parent.parent.name == "thead")
