"""Plain text, Markdown and JSON, in UTF-8."""

import json
import re

from graphwright_nodes.core.values import as_text
from graphwright_nodes.kit import Json
from graphwright_nodes.support.writing.formats import wrong_content
from graphwright_nodes.support.writing.rows import rows_to_write

# An underscore between two letters marks nothing.
_MARKDOWN_MARK = re.compile(r"[\\`*\[<|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


def text_bytes(content: Json) -> bytes:
    if not isinstance(content, str):
        raise wrong_content(content, "text")
    return content.encode()


def json_bytes(content: Json) -> bytes:
    return f"{json.dumps(content, ensure_ascii=False, indent=2)}\n".encode()


def markdown_bytes(content: Json) -> bytes:
    return markdown_to_write(content).encode()


def markdown_to_write(content: Json) -> str:
    """Text is Markdown already. Rows become a table, whose cells stay plain text."""
    if isinstance(content, str):
        return content
    if not isinstance(content, list):
        raise wrong_content(content, "text or a list of rows")
    rows = [[_escaped_cell(as_text(cell)) for cell in row] for row in rows_to_write(content)]
    rule = [["---"] * len(header) for header in rows[:1]]
    return "".join(f"| {' | '.join(row)} |\n" for row in [*rows[:1], *rule, *rows[1:]])


def _escaped_cell(text: str) -> str:
    return "<br>".join(_MARKDOWN_MARK.sub(r"\\\g<0>", text).splitlines())
