"""Splits a file's text at headings, then paragraphs, then sentences. A chunk never crosses a page."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from semantic_text_splitter import MarkdownSplitter, TextSplitter

from graphwright.documents import MAX_CHUNKS, ParsedFile, TextPart
from graphwright.documents.headings import Heading, Trail, located, markdown_headings
from graphwright_nodes.core.reading import ReadOptions
from graphwright_nodes.support.documents.formats import DocumentFormat
from graphwright_nodes.support.documents.reader import parser_failures
from graphwright_nodes.support.documents.results import DocumentPage, Unreadable

# Bytes predict tokens better than characters do. This is about 250 tokens in English and Chinese.
CHUNK_BYTES = 1000
# Text this long is sure to exceed MAX_CHUNKS, so we refuse it before the slow splitting.
_MAX_TEXT_BYTES = 2 * MAX_CHUNKS * CHUNK_BYTES
_BLOCK_LENGTH = 20_000

# Soft hyphens, zero-width spaces, stray byte order marks, controls, and PDFium's mark of a broken word.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff\ufffe]")
_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*m")
# A header that would fill most of each chunk isn't repeated.
_TABLE = re.compile(r"^(?P<header>\|.{0,1000}\n\|[ :|-]{3,2000}\n)(?P<rows>(?:\|.*\n?)+)", re.MULTILINE)
_SPACES = re.compile("[\xa0\u2007\u2009\u202f]")


def split(format: DocumentFormat, data: bytes, encoding: str | None = None) -> ParsedFile:
    with parser_failures(format.name, data):
        pages, warnings, _ = format.text(data, ReadOptions(encoding=encoding, for_search=True))
    too_long = Unreadable(f"This file makes more than {MAX_CHUNKS:,} chunks. Split it up.")
    if sum(len(page.text) for page in pages) > _MAX_TEXT_BYTES:
        raise too_long
    trail = Trail()
    chunks = [chunk for page in pages for chunk in _chunks(page, format, trail)]
    if not chunks:
        raise Unreadable(" ".join(["This file holds no text.", *warnings]))
    if len(chunks) > MAX_CHUNKS:
        raise too_long
    return ParsedFile(chunks, " ".join(warnings) or None)


def _chunks(page: DocumentPage, format: DocumentFormat, trail: Trail) -> list[TextPart]:
    text = _tidy(page.text)
    headings = list(located(text, [(level, _tidy(title)) for level, title in page.titles if title.strip()]))
    if format.marks_headings:
        headings = sorted([*headings, *markdown_headings(text)], key=lambda heading: heading[:2])
    parts = [
        part
        for first, last in pairwise([0, *_cuts(text, headings), len(text)])
        for part in _parts(text, first, last, format.marks_headings and format.name != "text")
    ]
    above = trail.above([start for start, _ in parts], headings)
    return [TextPart(part, page.number, titles) for (_, part), titles in zip(parts, above, strict=True)]


def _parts(text: str, first: int, last: int, is_markdown: bool) -> Iterator[tuple[int, str]]:
    """Each chunk of a section, by where it starts. A long table is split between its rows."""
    for table in [*_TABLE.finditer(text, first, last), None]:
        if table and _fits(text, *table.span()):
            continue
        stop = table.start() if table else last
        # What is short and stands above a table, such as its heading, goes with its first rows.
        lead = text[first:stop].lstrip() if table and stop - first < CHUNK_BYTES // 4 else ""
        for start, end in () if lead else _blocks(text, first, stop):
            yield from ((start + at, part) for at, part in _split(text[start:end], is_markdown))
        if table:
            (_, opening), *rest = _table_parts(table)
            yield from [(stop - len(lead), lead + opening), *rest]
            first = table.end()


def _table_parts(table: re.Match[str]) -> Iterator[tuple[int, str]]:
    """Each starts with the table's header."""
    header, at = table["header"], table.start("rows")
    room = max(CHUNK_BYTES - len(header.encode()), CHUNK_BYTES // 2)
    start, rows = at, ""
    for row in table["rows"].split("\n"):
        if rows and len(f"{rows}{row}".encode()) > room:
            yield start, header + rows.rstrip()
            start, rows = at, ""
        if len(row.encode()) > CHUNK_BYTES:
            for first, last in _blocks(row, 0, len(row)):
                yield from (
                    (at + first + place, header + part) for place, part in _split(row[first:last], False)
                )
        elif row:
            rows += f"{row}\n"
        at += len(row) + 1
    if rows:
        yield start, header + rows.rstrip()


def _cuts(text: str, headings: list[Heading]) -> Iterator[int]:
    """Where a chunk must begin, so that the headings above its start hold for all of it."""
    start = 0
    before: Heading | None = None
    for heading, after in pairwise([*headings, Heading(len(text), len(text), -1, "")]):
        is_first_child = (
            before and before.level < heading.level and not text[before.end : heading.start].strip()
        )
        is_leaf = before and before.level <= heading.level >= after.level
        if not (is_first_child or (is_leaf and _fits(text, start, after.start))):
            yield (start := heading.start)
        before = heading


def _fits(text: str, start: int, end: int) -> bool:
    return end - start <= CHUNK_BYTES and len(text[start:end].encode()) <= CHUNK_BYTES


def _tidy(text: str) -> str:
    text = _SPACES.sub(" ", _INVISIBLE.sub("", _COLOUR_CODES.sub("", text)))
    lines = (line.rstrip() for line in text.splitlines())
    return unicodedata.normalize("NFC", re.sub(r"\n{3,}", "\n\n", "\n".join(lines))).strip()


def _blocks(text: str, start: int, last: int) -> Iterator[tuple[int, int]]:
    """The splitter's time grows with the square of its input, so a long text goes to it in parts."""
    while (end := start + _BLOCK_LENGTH) < last:
        breaks = (
            text.rfind(mark, end - _BLOCK_LENGTH // 2, end) for mark in ("\n#", "\n\n", "\n", ". ", "。", " ")
        )
        end = next((found + 1 for found in breaks if found >= 0), end)
        yield start, end
        start = end
    yield start, last


def _split(text: str, is_markdown: bool) -> Iterator[tuple[int, str]]:
    if not text:
        return
    size = CHUNK_BYTES * len(text) // len(text.encode())
    splitter = (MarkdownSplitter if is_markdown else TextSplitter)(size, overlap=size // 10)
    start: int | None = None
    chunks = splitter.chunk_indices(text)
    for count, (at, chunk) in enumerate(chunks, 1):
        start = at if start is None else start
        end = at + len(chunk)
        # Join a very short chunk, such as a heading, to the next one.
        if end - start >= size // 8 or count == len(chunks):
            yield start, text[start:end]
            start = None
