"""Lays out a table with merged cells, so that each value stays under its header."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from graphwright_nodes.support.documents.markdown_tables import markdown_table


class MergedCell(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1


def cell_grid(rows: Sequence[Iterable[MergedCell]]) -> list[list[MergedCell]]:
    """A cell stands in each place that it covers. As in HTML, a row skips the places covered from above."""
    places: list[dict[int, MergedCell]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        left = 0
        for cell in row:
            while left in places[top]:
                left += 1
            for covered in places[top : top + cell.rows]:
                covered.update(dict.fromkeys(range(left, left + cell.columns), cell))
    width = max((max(row, default=-1) + 1 for row in places), default=0)
    return [[row.get(column) or MergedCell("") for column in range(width)] for row in places if row]


def merged_table(grid: Sequence[Sequence[MergedCell]], header_rows: int = 0) -> str:
    """A merged cell's text is repeated in each of its places, unless it is a title across the whole table."""
    titles = []
    while len(grid) > 1 and _is_across(grid[0]):
        titles.append(grid[0][0].text)
        grid, header_rows = grid[1:], header_rows - 1
    if not any(cell.text for row in grid for cell in row):
        return "\n\n".join(filter(None, titles))
    if any(cell.columns > 1 for cell in grid[0]):
        header_rows = max(header_rows, *(cell.rows for cell in grid[0]))
    header_rows = header_rows if 0 < header_rows < len(grid) else 1
    header = [
        " / ".join(dict.fromkeys(cell.text for cell in column if cell.text))
        for column in zip(*grid[:header_rows], strict=True)
    ]
    body = [[row[0].text] if _is_across(row) else [cell.text for cell in row] for row in grid[header_rows:]]
    return "\n\n".join(filter(None, [*titles, markdown_table([header, *filter(any, body)])]))


def _is_across(row: Sequence[MergedCell]) -> bool:
    return row[0].columns >= len(row) > 1
