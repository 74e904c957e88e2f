"""Finds a document's headings, and says which of them stand above each chunk."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt

from graphwright_nodes.support.documents.results import TITLE_LEVEL

_MAX_TITLE_LENGTH = 200
_FRONT_MATTER = re.compile(r"---\n(\w+:.*?\n)---$", re.DOTALL | re.MULTILINE)
_FRONT_TITLE = re.compile(r"""^title: *["']?(.+?)["']?$""", re.MULTILINE)

_blocks = MarkdownIt().disable("inline")
_inline = MarkdownIt()


class Heading(NamedTuple):
    """A heading that isn't written in the text, such as an HTML title, ends where it starts."""

    start: int
    end: int
    level: int
    title: str


def markdown_headings(text: str) -> Iterator[Heading]:
    skipped = 0
    if front := _FRONT_MATTER.match(text):
        skipped = front.end()
        if title := _FRONT_TITLE.search(front[1]):
            yield Heading(0, 0, TITLE_LEVEL, title[1])
    starts = [*accumulate((len(line) + 1 for line in text[skipped:].split("\n")), initial=skipped)]
    for opening, content in pairwise(_blocks.parse(text[skipped:])):
        # A paragraph above a line of dashes is a heading to Markdown, but not to its writer.
        if (
            opening.type == "heading_open"
            and opening.map
            and not opening.level
            and "\n" not in content.content
        ):
            parts = _inline.parseInline(content.content)[0].children or ()
            plain = "".join(part.content for part in parts if part.type in ("text", "code_inline"))
            yield Heading(starts[opening.map[0]], starts[opening.map[1]] - 1, int(opening.tag[1]), plain)


def located(text: str, titles: Iterable[tuple[int, str]]) -> Iterator[Heading]:
    """Finds the line of each (level, title), in order. The line may start with a section's number."""
    after = 0
    for level, title in titles:
        words = r"\s+".join(map(re.escape, title.split()))
        line = re.compile(rf"^[\d. ]*{words}$", re.MULTILINE | re.IGNORECASE).search(text, after)
        start, after = line.span() if line else (after, after)
        yield Heading(start, after, level, title)


class Trail:
    """The headings that are open at a place in a document. It carries them from one page to the next."""

    def __init__(self) -> None:
        self._open: list[Heading] = []

    def above(self, starts: Iterable[int], headings: Iterable[Heading]) -> list[tuple[str, ...]]:
        """For each chunk of a page, by where it starts, the titles above it, outermost first."""
        ahead, found = deque(headings), []
        for start in starts:
            while ahead and (ahead[0].start < start or ahead[0].end <= start):
                self._enter(ahead.popleft())
            parents = self._open
            if ahead and (own := ahead[0]).start == start:
                parents = [each for each in parents if each.level < own.level and each.title != own.title]
            titles = (" ".join(each.title.split())[:_MAX_TITLE_LENGTH] for each in parents)
            found.append(tuple(dict.fromkeys(filter(None, titles))))
        for heading in ahead:
            self._enter(heading)
        return found

    def _enter(self, heading: Heading) -> None:
        self._open = [*(each for each in self._open if each.level < heading.level), heading]


def above_chunks(chunks: Sequence[str]) -> list[tuple[str, ...]]:
    """The titles above each chunk of some Markdown that is already split."""
    parts, starts, length = [], [], 0
    for before, chunk in pairwise(["", *chunks]):
        # A code fence that two chunks share must count only once.
        shared = _overlap(before, chunk)
        parts.append(chunk[shared:] if shared or not before else f"\n\n{chunk}")
        length += len(parts[-1])
        starts.append(length - len(chunk))
    return Trail().above(starts, markdown_headings("".join(parts)))


def _overlap(before: str, chunk: str) -> int:
    """Under three characters, a match is more likely chance."""
    return next((size for size in range(min(len(chunk), 100), 2, -1) if before.endswith(chunk[:size])), 0)
