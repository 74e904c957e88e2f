"""Finds the boxes that the lines drawn on a PDF's page enclose."""

import ctypes
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

# Left, top, right, bottom.
PdfBox = tuple[float, float, float, float]

# In points. A filled shape this thin is a line, and lines this near are one.
_LINE_WIDTH = 3
# A page with more is a drawing.
_MAX_STROKES = 20_000
_MAX_RULES = 250


def placed_objects(page: Any, view: Any, kind: int) -> Iterator[tuple[Any, Any]]:
    """Each object of a kind, with the matrix from its own space to the view."""
    for each in page.get_objects([kind]):
        matrix, container = each.get_matrix(), each.container
        while container:
            matrix, container = matrix.multiply(container.get_matrix()), container.container
        yield each, matrix.multiply(view)


def ruled_boxes(page: Any, view: Any) -> list[list[PdfBox]]:
    """The cells of each grid."""
    edges = [_rule(*stroke) for stroke in islice(_strokes(page, view), _MAX_STROKES)]
    edges = [edge for edge in edges if min(edge["width"], edge["height"]) < 1]
    if sum(edge["orientation"] == "v" for edge in edges) < 3:
        return []
    from pdfplumber import table

    rules = table.merge_edges(edges, _LINE_WIDTH, _LINE_WIDTH, _LINE_WIDTH, _LINE_WIDTH)
    rules = [rule for rule in rules if max(rule["width"], rule["height"]) > _LINE_WIDTH]
    if len(rules) > _MAX_RULES:
        return []
    crossings = table.edges_to_intersections(rules, _LINE_WIDTH, _LINE_WIDTH)
    return table.cells_to_tables(table.intersections_to_cells(crossings))


def _strokes(page: Any, view: Any) -> Iterator[PdfBox]:
    from pypdfium2 import raw

    fill, is_stroked = ctypes.c_int(), ctypes.c_int()
    for path, matrix in placed_objects(page, view, raw.FPDF_PAGEOBJ_PATH):
        raw.FPDFPath_GetDrawMode(path, fill, is_stroked)
        for points in _outlines(path, matrix):
            xs, ys = zip(*points, strict=True)
            if is_stroked.value or min(max(xs) - min(xs), max(ys) - min(ys)) < _LINE_WIDTH:
                yield from ((*start, *end) for start, end in pairwise(points))


def _outlines(path: Any, matrix: Any) -> Iterator[list[tuple[float, float]]]:
    from pypdfium2 import raw

    x, y = ctypes.c_float(), ctypes.c_float()
    points: list[tuple[float, float]] = []
    for at in range(min(raw.FPDFPath_CountSegments(path), _MAX_STROKES)):
        segment = raw.FPDFPath_GetPathSegment(path, at)
        if points and raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            yield points
            points = []
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append(matrix.on_point(x.value, y.value))
    if points:
        yield points


def _rule(x: float, y: float, to_x: float, to_y: float) -> dict[str, Any]:
    """An edge, as pdfplumber has them."""
    (left, right), (top, bottom) = sorted((x, to_x)), sorted((y, to_y))
    sides = {"x0": left, "x1": right, "top": top, "bottom": bottom, "doctop": top}
    orientation = "h" if right - left > bottom - top else "v"
    return {**sides, "width": right - left, "height": bottom - top, "orientation": orientation}
