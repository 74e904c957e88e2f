"""What to read from a document, and what comes back."""

from dataclasses import dataclass
from typing import TypedDict

from graphwright_nodes.core.values import Json


@dataclass(frozen=True)
class ReadOptions:
    rows: bool = False  # A table's rows, in place of the text.
    sheet: str | None = None
    header_row: int | None = None
    encoding: str | None = None
    main_text: bool = False  # Of a web page: no menus, banners or footers.
    for_search: bool = False  # The text will be split into passages, and needs no links.


class Reading(TypedDict):
    text: str  # Markdown. It is empty if rows were asked for.
    rows: list[dict[str, Json]]
    warnings: list[str]  # What was left out or assumed.
    scans: list[int]  # The pages that are pictures.
