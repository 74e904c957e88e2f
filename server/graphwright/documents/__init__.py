"""Reads files in a child process, so that a parser that hangs or crashes harms no run."""

from collections.abc import Sequence
from typing import NamedTuple

MAX_SECONDS = 120
MAX_MEMORY_BYTES = 2 * 1024**3
MAX_CHUNKS = 20_000


class TextPart(NamedTuple):
    text: str
    page: int | None = None
    # The titles above it, outermost first.
    headings: Sequence[str] = ()


class ParsedFile(NamedTuple):
    pieces: list[TextPart]
    warning: str | None = None
