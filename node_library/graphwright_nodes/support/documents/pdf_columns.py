"""Finds the tables in a PDF that have no drawn cells, by how their text stands in columns."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

from graphwright_nodes.support.documents.merged_cells import MergedCell
from graphwright_nodes.support.documents.pdf_words import PdfWord, line_text, pdf_lines

# In multiples of the type's size: the least gap between columns, the most between rows, the tallest cell.
_COLUMN_GAP = 0.9
_ROW_GAP = 3.5
_MAX_CELL_HEIGHT = 8
_MIN_ALIGNED = 3


@dataclass(eq=False)
class PdfTable:
    grid: list[list[MergedCell]]
    # The left and the right of each column.
    columns: list[tuple[float, float]]


# A line or a table.
PdfBlock: TypeAlias = list[PdfWord] | PdfTable


def aligned_blocks(lines: list[list[PdfWord]]) -> Iterator[PdfBlock]:
    rows, start = _rows_of_cells(lines), 0
    while start < len(rows):
        end, columns = _aligned_run(rows, start)
        if len(columns) < _MIN_ALIGNED or sum(len(row) > 1 for row in rows[start:end]) < _MIN_ALIGNED:
            yield from pdf_lines(word for cell in rows[start] for word in cell)
            start += 1
            continue
        lefts, grid = [left for left, _ in columns], []
        for row in rows[start:end]:
            texts = {
                bisect(lefts, cell[0].left) - 1: " ".join(map(line_text, pdf_lines(cell))) for cell in row
            }
            grid.append([MergedCell(texts.get(column, "")) for column in range(len(columns))])
        yield PdfTable(grid, columns)
        start = end


def _rows_of_cells(lines: list[list[PdfWord]]) -> list[list[list[PdfWord]]]:
    """A word processor writes all of a cell's lines, and then goes back up for the next cell."""
    rows: list[list[list[PdfWord]]] = []
    for line in lines:
        first, last = line[0], rows[-1][-1][-1] if rows else line[0]
        rise = (last.baseline - first.baseline) / (first.size or 1)
        if not (0.3 < rise < _MAX_CELL_HEIGHT and first.left > last.right):
            rows.append(_split_at_gaps(line))
            continue
        # The line may be level with the middle of the cell before it.
        level = first.baseline - first.size / 3
        top = level - (last.baseline - first.baseline)
        while len(rows) > 1 and len(rows[-1]) == 1:
            above = rows[-2]
            if above[-1][-1].baseline < (top if len(above) == 1 else level):
                break
            above[-1] += rows.pop()[0]
        rows[-1] += _split_at_gaps(line)
    return rows


def _split_at_gaps(line: list[PdfWord]) -> list[list[PdfWord]]:
    cells = [[line[0]]]
    for last, word in pairwise(line):
        if word.left - last.right > _COLUMN_GAP * max(word.size, last.size):
            cells.append([])
        cells[-1].append(word)
    return cells


def _aligned_run(rows: list[list[list[PdfWord]]], start: int) -> tuple[int, list[tuple[float, float]]]:
    """Where the rows from `start` stop keeping to columns, and those columns."""
    end, found = start, []
    columns: list[tuple[float, float]] = []
    for at in range(start, len(rows) if len(rows[start]) > 1 else start):
        word, above = rows[at][0][0], rows[at - 1][0][-1]
        # The parts of a formula stand closer than rows do.
        is_next_row = 0.8 * word.size < word.baseline - above.baseline < _ROW_GAP * word.size
        # A cell's text may wrap onto a few lines of its own.
        if at - end > 2 or (at > start and not is_next_row):
            break
        if not (columns := _columns_with(columns, rows[at])):
            break
        if len(rows[at]) > 1:
            end, found = at + 1, columns
    return end, found


def _columns_with(columns: list[tuple[float, float]], row: list[list[PdfWord]]) -> list[tuple[float, float]]:
    """The columns, widened for a row. It is empty if a cell would join two, or two cells would share one."""
    added: list[tuple[float, float]] = []
    for cell in row:
        left, right = min(word.left for word in cell), max(word.right for word in cell)
        touched = [each for each in [*columns, *added] if each[0] < right and left < each[1]]
        if len(touched) > 1 or any(each in added for each in touched):
            return []
        columns = [each for each in columns if each not in touched]
        added.append(
            (min([left, *(each[0] for each in touched)]), max([right, *(each[1] for each in touched)]))
        )
    return sorted([*columns, *added])
