"""Reads the charts and SmartArt of Word and PowerPoint. Elements are from lxml."""

import datetime
from typing import Any

from graphwright_nodes.support.documents.markdown_tables import markdown_table


def drawn_text(element: Any) -> list[str]:
    """The text of each paragraph within an element."""
    paragraphs = ("".join(each.text or "" for each in line.iter("{*}t")) for line in element.iter("{*}p"))
    return [text for text in paragraphs if text.strip()]


def diagram_as_markdown(diagram: Any) -> str:
    return "\n".join(f"- {text}" for text in drawn_text(diagram))


def chart_as_markdown(chart: Any) -> str:
    """Its title, and the values that it shows as tables. It is empty if the chart holds no values."""
    # Series with the same categories share a table.
    tables: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
    from_1904 = chart.find("{*}date1904[@val='1']") is not None
    for number, series in enumerate(chart.iter("{*}ser"), 1):
        name = " ".join(each.text or "" for each in series.iterfind("{*}tx//{*}v")) or f"Series {number}"
        if values := _chart_points(series, ("val", "yVal"), from_1904):
            categories = _chart_points(series, ("cat", "xVal"), from_1904)
            tables.setdefault(tuple(categories.items()), []).append((name, values))
    titles = [text for title in chart.iter("{*}title") for text in drawn_text(title)]
    blocks = [f"Chart: {'; '.join(titles)}" if titles else "Chart:"]
    for labels, columns in tables.items():
        categories, places = dict(labels), sorted({at for _, values in columns for at in values})
        rows = [
            [categories.get(at, str(at + 1)), *(each.get(at, "") for _, each in columns)] for at in places
        ]
        blocks.append(markdown_table([["", *(name for name, _ in columns)], *rows]))
    return "\n\n".join(blocks) if tables else ""


def _chart_points(series: Any, names: tuple[str, str], from_1904: bool) -> dict[int, str]:
    """By their places. A category with several levels names the outer one first."""
    points: dict[int, str] = {}
    for axis in series.iterchildren(*(f"{{*}}{name}" for name in names)):
        code = axis.findtext(".//{*}formatCode") or ""
        for level in axis.findall(".//{*}lvl") or [axis]:
            own = {int(each.get("idx")): each.findtext("{*}v") or "" for each in level.iter("{*}pt")}
            label = ""
            for at, inner in points.items():
                label = own.get(at, label)
                points[at] = f"{label} / {inner}"
            points = points or {at: _chart_value(text, code, from_1904) for at, text in own.items()}
    return points


def _chart_value(text: str, format_code: str, from_1904: bool) -> str:
    try:
        number = float(text) if format_code else None
    except ValueError:
        number = None
    if number is None:
        return text
    if "yy" in format_code.lower() or "mmm" in format_code.lower():
        day_zero = datetime.datetime(1904, 1, 1) if from_1904 else datetime.datetime(1899, 12, 30)
        return (day_zero + datetime.timedelta(number)).date().isoformat()
    return f"{number * 100:.13g}%" if format_code.endswith("%") else f"{number:.15g}"
