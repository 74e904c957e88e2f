"""What a format's reader gives or raises."""

from collections.abc import Sequence
from typing import NamedTuple

from graphwright_nodes.core.values import Json

# The level of a document's own title, which is above every heading.
TITLE_LEVEL = 0


class Unreadable(Exception):
    """The message names the cause, for the person who gave the file."""


class Scanned(Unreadable):
    """The file holds pictures, and no text."""


class NotText(Unreadable):
    """The file is named as text, but holds binary data."""


class UnknownEncoding(Unreadable):
    """The file is text, but someone must name its encoding."""


class TooMuchContent(Unreadable):
    """The file gives more than a value may hold."""


class DocumentPage(NamedTuple):
    text: str
    number: int | None = None
    # The (level, title) of each heading that the text doesn't mark as one.
    titles: Sequence[tuple[int, str]] = ()


class DocumentText(NamedTuple):
    pages: Sequence[DocumentPage]
    warnings: Sequence[str] = ()
    scans: Sequence[int] = ()


class DocumentRows(NamedTuple):
    rows: list[dict[str, Json]]
    warnings: Sequence[str] = ()
