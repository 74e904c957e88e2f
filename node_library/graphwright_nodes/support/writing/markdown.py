"""Parses the Markdown that becomes a page or a document. HTML in it stays text."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from graphwright_nodes.support.writing.formats import Unwritable

MAX_MARKDOWN_CHARACTERS = 2_000_000
_LINE_BREAK_TAG = re.compile(r"<br ?/?>", re.IGNORECASE)


def _line_break_rule(state: StateInline, silent: bool) -> bool:
    """`<br>` is the only way to break a line in a table's cell."""
    if tag := _LINE_BREAK_TAG.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("hardbreak", "br", 0)
        state.pos = tag.end()
    return tag is not None


def markdown_parser() -> MarkdownIt:
    # With references, a line such as `[Note]: urgent` would vanish.
    parser = MarkdownIt("js-default", {"breaks": True}).disable("reference")
    parser.inline.ruler.push("line_break", _line_break_rule)
    return parser


def markdown_tokens(text: str) -> list[Token]:
    """Refuses the text where the parser would drop a part of it."""
    if len(text) > MAX_MARKDOWN_CHARACTERS:
        raise Unwritable(f"Its Markdown has over {MAX_MARKDOWN_CHARACTERS:,} characters. Split it up.")
    parser, lines, columns = markdown_parser(), re.split(r"\r\n?|\n", text), 0
    tokens = parser.parse(text.removeprefix("\ufeff"))
    for token in tokens:
        if token.level >= parser.options["maxNesting"] - 1:
            raise Unwritable("Its lists or quotes are nested too deeply.")
        columns = 0 if token.type == "table_open" else columns + (token.type == "th_open")
        if token.type == "tr_open" and columns and token.map:
            cells = escapedSplit(lines[token.map[0]].lstrip("> \t").removeprefix("|"))
            if "".join(cells[columns:]).strip():
                row = f"The table's row on line {token.map[0] + 1}"
                raise Unwritable(f"{row} has more cells than its header. In a cell, write `|` as `\\|`.")
    return tokens
