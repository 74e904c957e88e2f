"""Writes a table as Markdown."""

import re
from collections.abc import Sequence


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header. Short rows are filled up."""
    if not (width := max(map(len, rows), default=0)):
        return ""
    header, *body = ([*map(_markdown_cell, row), *[""] * (width - len(row))] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * width, *body])


def _markdown_cell(text: str) -> str:
    lines = filter(None, map(str.strip, text.splitlines()))
    return re.sub(r"(\\*)\|", r"\1\1\\|", "<br>".join(lines))
