"""A PDF's headings: its bookmarks or, if it has none, the lines in larger type."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

# By the number of a page, the (level, title) of each heading on it.
Titles = dict[int, list[tuple[int, str]]]

_LARGER = 1.15
_MAX_LENGTH = 150


def bookmarks(document: Any) -> Titles:
    found = defaultdict(list)
    for mark in document.get_toc():
        if (place := mark.get_dest()) and (index := place.get_index()) is not None:
            found[index + 1].append((mark.level + 1, mark.get_title()))
    return found


def sized_lines(page: Any, text: str) -> Iterator[tuple[float, str]]:
    """Each line, after the size of its type. One large first letter doesn't make a line large."""
    at = 0
    for line in text.split("\n"):
        if words := line.strip():
            first = at + line.index(words)
            yield min(_size(page, first), _size(page, first + len(words) - 1)), words
        at += len(line.encode("utf-16-le", "replace")) // 2 + 1


def _size(page: Any, place: int) -> float:
    from pypdfium2 import raw

    index, scale = raw.FPDFText_GetCharIndexFromTextIndex(page, place), raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(page, index, scale)
    return round(float(raw.FPDFText_GetFontSize(page, index)) * math.hypot(scale.c, scale.d), 1)


def large_lines(pages: list[list[tuple[float, str]]]) -> Titles:
    letters: Counter[float] = Counter()
    for lines in pages:
        for size, line in lines:
            letters[size] += len(line)
    body = max(letters, key=letters.__getitem__, default=0)
    larger = sorted((size for size in letters if size > body * _LARGER), reverse=True)
    found = defaultdict(list)
    for number, lines in enumerate(pages, 1):
        for size, wrapped in groupby(lines, itemgetter(0)):
            title = " ".join(line for _, line in wrapped)
            if size in larger and len(title) <= _MAX_LENGTH and any(map(str.isalpha, title)):
                found[number].append((larger.index(size) + 1, title))
    return found
