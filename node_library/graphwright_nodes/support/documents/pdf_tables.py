"""Finds a PDF's tables: those with drawn cells, and those whose text only stands in columns."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from graphwright_nodes.support.documents.merged_cells import MergedCell
from graphwright_nodes.support.documents.pdf_columns import PdfBlock, PdfTable, aligned_blocks
from graphwright_nodes.support.documents.pdf_rules import PdfBox
from graphwright_nodes.support.documents.pdf_words import PdfWord, line_text, pdf_lines

_AMOUNT = re.compile(r"[\W\d]*\d[\W\d]*")


def pdf_blocks(words: list[PdfWord], grids: list[list[PdfBox]]) -> list[PdfBlock]:
    """A table stands where its first word stood."""
    tables: dict[PdfWord, PdfTable] = {}
    # A grid within a frame comes before the frame.
    for boxes in sorted(grids, key=lambda boxes: sum((b[2] - b[0]) * (b[3] - b[1]) for b in boxes)):
        tables |= _ruled_table([word for word in words if word not in tables], boxes)
    blocks: list[PdfBlock] = []
    for table, run in groupby(words, tables.get):
        if table is None:
            blocks += aligned_blocks(pdf_lines(run))
        elif table not in blocks:
            blocks.append(table)
    return blocks


def _ruled_table(words: list[PdfWord], boxes: list[PdfBox]) -> dict[PdfWord, PdfTable]:
    """The table, by each of its words. It is empty if the boxes are no table."""
    xs, ys = (sorted({box[side] for box in boxes for side in sides}) for sides in ((0, 2), (1, 3)))
    covering = {
        (row, column): box
        for box in boxes
        for row in range(ys.index(box[1]), ys.index(box[3]))
        for column in range(xs.index(box[0]), xs.index(box[2]))
    }
    within: defaultdict[PdfBox | None, list[PdfWord]] = defaultdict(list)
    for word in words:
        place = bisect(ys, word.baseline - word.size / 3) - 1, bisect(xs, (word.left + word.right) / 2) - 1
        within[covering.get(place)].append(word)
    outside = set(within.pop(None, []))
    # Where rows go on beyond the boxes, the table has no lines at its sides.
    cut = sum(0 < len(outside.intersection(line)) < len(line) for line in pdf_lines(words))
    filled_rows = [len(list(row)) for _, row in groupby(sorted(box[1] for box in within if box))]
    if cut > 1 or sum(count > 1 for count in filled_rows) < 2:
        return {}
    grid = []
    for row in range(len(ys) - 1):
        own = [covering.get((row, column)) for column in range(len(xs) - 1)]
        spans = [
            (xs.index(box[2]) - xs.index(box[0]), ys.index(box[3]) - ys.index(box[1])) if box else (1, 1)
            for box in own
        ]
        for texts in _unruled_rows([_cell_lines(within.get(box, [])) for box in own]):
            grid.append([MergedCell(text, *span) for text, span in zip(texts, spans, strict=True)])
    table = PdfTable(grid, list(pairwise(xs)))
    return {word: table for inside in within.values() for word in inside}


def _cell_lines(words: list[PdfWord]) -> list[list[PdfWord]]:
    """A cell's line may start in the middle of one of the page's lines."""
    lines = [words[:1]] if words else []
    for last, word in pairwise(words):
        if word.before and abs(word.baseline - last.baseline) > 0.75 * max(word.size, last.size):
            lines.append([])
        lines[-1].append(word)
    return lines


def _unruled_rows(cells: list[list[list[PdfWord]]]) -> Iterator[list[str]]:
    """Many invoices draw no line between their items. Then each amount in a column starts a row."""
    tall = [lines for lines in cells if len(lines) > 1]
    amounts = [lines for lines in tall if all(_AMOUNT.fullmatch(line_text(line)) for line in lines)]
    firsts = sorted((line[0] for lines in amounts for line in lines), key=lambda word: word.baseline)
    starts = [
        word.baseline - word.size / 2
        for above, word in pairwise(firsts if len(tall) > 1 else [])
        if word.baseline - above.baseline > word.size / 2
    ]
    for row in range(len(starts) + 1):
        yield [
            " ".join(line_text(line) for line in lines if bisect(starts, line[0].baseline) == row)
            for lines in cells
        ]


def carry_header(before: list[PdfBlock], page: list[PdfBlock]) -> None:
    """Gives its header to a table that goes on from the page before. A line or two may stand between them."""
    last = next((block for block in before[:-4:-1] if isinstance(block, PdfTable)), None)
    first = next((block for block in page[:3] if isinstance(block, PdfTable)), None)
    if not (last and first and len(last.columns) == len(first.columns)):
        return
    is_in_line = all(a[0] < b[1] and b[0] < a[1] for a, b in zip(last.columns, first.columns, strict=True))
    has_amounts = [any(_AMOUNT.fullmatch(cell.text) for cell in table.grid[0]) for table in (last, first)]
    is_unbroken = page[0] is first and before[-1] is last and first.grid[0] != last.grid[0]
    if is_in_line and not has_amounts[0] and (has_amounts[1] or is_unbroken):
        first.grid.insert(0, last.grid[0])
