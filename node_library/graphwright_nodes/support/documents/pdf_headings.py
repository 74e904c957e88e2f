"""A PDF's headings: its bookmarks or, if it has none, the lines in larger type."""

from collections import Counter, defaultdict
from itertools import groupby
from operator import itemgetter
from typing import Any

# By the number of a page, the (level, title) of each heading on it.
PdfTitles = dict[int, list[tuple[int, str]]]

_LARGER = 1.15
_MAX_HEADING_LENGTH = 150


def bookmarks(document: Any) -> PdfTitles:
    found = defaultdict(list)
    for mark in document.get_toc():
        if (place := mark.get_dest()) and (index := place.get_index()) is not None:
            found[index + 1].append((mark.level + 1, mark.get_title()))
    return found


def large_lines(pages: list[list[tuple[float, str]]]) -> PdfTitles:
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
            if size in larger and len(title) <= _MAX_HEADING_LENGTH and any(map(str.isalpha, title)):
                found[number].append((larger.index(size) + 1, title))
    return found
