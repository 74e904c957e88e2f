"""Reads PPTX. A slide's shapes are walked as XML, since python-pptx skips those with equations."""

import io
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from graphwright_nodes.core.reading import ReadOptions
from graphwright_nodes.support.documents.archives import check_office_file
from graphwright_nodes.support.documents.drawings import chart_as_markdown, diagram_as_markdown, drawn_text
from graphwright_nodes.support.documents.equations import omml_as_latex
from graphwright_nodes.support.documents.merged_cells import MergedCell, cell_grid, merged_table
from graphwright_nodes.support.documents.notation import list_number, subscript, superscript
from graphwright_nodes.support.documents.omissions import HIDDEN_TEXT, omission_warnings
from graphwright_nodes.support.documents.results import DocumentPage, DocumentText, Scanned
from graphwright_nodes.support.documents.word_package import is_switched_on, relation_id

_SLIDE_TITLES = ("title", "ctrTitle")
_SLIDE_COUNTING = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_SLIDE_LABELS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


def pptx_text(data: bytes, options: ReadOptions) -> DocumentText:
    from pptx import Presentation

    check_office_file(data, "PPTX")
    left_out: Counter[str] = Counter()
    pages, has_text = [], False
    for number, slide in enumerate(Presentation(io.BytesIO(data)).slides, 1):
        if not is_switched_on(slide.element.get("show", "1")):
            left_out["hidden slide"] += 1
            continue
        blocks = list(SlideReader(slide.part, options, left_out).blocks(slide.shapes.element))
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
            said = SlideReader(slide.notes_slide.part, options, left_out).paragraphs(notes.element)
            blocks += [("notes", f"Notes: {said}")] if said else []
        left_out["comment thread"] += any(
            each.reltype.endswith("/comments") for each in slide.part.rels.values()
        )
        title = " ".join(word for role, text in blocks if role in _SLIDE_TITLES for word in text.split())
        body = [text for role, text in blocks if text and role not in (*_SLIDE_TITLES, "sldNum")]
        has_text |= bool(title or body)
        heading = f"# Slide {number}: {title}" if title else f"# Slide {number}"
        pages.append(DocumentPage("\n\n".join([heading, *body]), number))
    if left_out["picture"] and not has_text:
        raise Scanned("These slides hold only pictures.")
    return DocumentText(pages if has_text else [], omission_warnings(left_out))


class SlideReader:
    def __init__(self, part: Any, options: ReadOptions, left_out: Counter[str]) -> None:
        self._part, self._has_links, self._left_out = part, not options.for_search, left_out

    def blocks(self, group: Any) -> Iterator[tuple[str | None, str]]:
        """The role and the text of each shape, in PowerPoint's reading order."""
        for shape in group:
            kind, name = shape.tag.rpartition("}")[2], shape.find("*/{*}cNvPr")
            if name is not None and is_switched_on(name.get("hidden")):
                self._left_out[HIDDEN_TEXT] += bool(drawn_text(shape))
            elif kind in ("grpSp", "AlternateContent"):
                yield from self.blocks(shape if kind == "grpSp" else shape[0])
            elif kind == "pic":
                self._left_out["picture"] += 1
            elif kind == "graphicFrame":
                yield None, self._framed(shape)
            elif kind == "sp":
                placeholder = shape.find("*/{*}nvPr/{*}ph")
                role = None if placeholder is None else placeholder.get("type", "obj")
                yield role, self.paragraphs(shape, has_bullets=role == "obj")

    def _framed(self, frame: Any) -> str:
        from lxml import etree

        def related(element: Any, name: str) -> Any:
            blob = self._part.related_part(relation_id(element, name)).blob
            return etree.fromstring(blob, etree.XMLParser(resolve_entities=False))

        if (table := frame.find(".//{*}tbl")) is not None:
            rows = [list(self._cells(row)) for row in table.iterfind("{*}tr")]
            return merged_table(cell_grid(rows))
        if (diagram := frame.find(".//{*}relIds")) is not None:
            return diagram_as_markdown(related(diagram, "dm"))
        chart = frame.find(".//{*}chart")
        text = "" if chart is None else chart_as_markdown(related(chart, "id"))
        self._left_out["embedded object" if chart is None else "chart"] += not text
        return text

    def _cells(self, row: Any) -> Iterator[MergedCell]:
        for cell in row.iterfind("{*}tc"):
            if not (is_switched_on(cell.get("hMerge")) or is_switched_on(cell.get("vMerge"))):
                columns = min(int(cell.get("gridSpan", 1)), len(row))
                yield MergedCell(self.paragraphs(cell), columns, int(cell.get("rowSpan", 1)))

    def paragraphs(self, shape: Any, *, has_bullets: bool = False) -> str:
        lines = []
        # By depth, how the open list counts, and how many items it has had.
        counts: dict[int, tuple[dict[str, str], int]] = {}
        for paragraph in shape.iterfind("{*}txBody/{*}p"):
            if not (text := self._line(paragraph).strip()):
                continue
            settings = paragraph.find("{*}pPr")
            depth = 0 if settings is None else min(int(settings.get("lvl", 0)), 8)
            before = counts.get(depth)
            counts = {level: count for level, count in counts.items() if level < depth}
            if (counting := paragraph.find("{*}pPr/{*}buAutoNum")) is not None:
                rule = dict(counting.attrib)
                counts[depth] = rule, before[1] + 1 if before and before[0] == rule else 0
                text = f"{_slide_label(*counts[depth])} {text}"
            elif paragraph.find("{*}pPr/{*}buChar") is not None or (
                has_bullets and paragraph.find("{*}pPr/{*}buNone") is None
            ):
                text = f"- {text}"
            lines.append("   " * depth + text)
        return "\n".join(lines)

    def _line(self, paragraph: Any) -> str:
        line = ""
        for (shift, is_struck, link), runs in groupby(paragraph, self._looks):
            text = "".join(map(_slide_run_text, runs))
            text = superscript(text) if shift > 0 else subscript(text) if shift < 0 else text
            text = f"~~{text}~~" if is_struck and text.strip() else text
            line += f"[{text}]({link})" if link and text.strip() else text
        return line

    def _looks(self, run: Any) -> tuple[float, bool, str | None]:
        """How far a run is raised, whether it is struck out, and its link."""
        if (settings := run.find("{*}rPr")) is None:
            return 0, False, None
        click = settings.find("{*}hlinkClick") if self._has_links else None
        target = None if click is None else self._part.rels.get(relation_id(click))
        link = target.target_ref if target and target.is_external else None
        shift = float(settings.get("baseline", "0").rstrip("%"))
        return shift, settings.get("strike", "noStrike") != "noStrike", link


def _slide_run_text(run: Any) -> str:
    if (equation := run.find(".//{*}oMath")) is not None:
        return f"${omml_as_latex(equation)}$"
    return "\n" if run.tag.endswith("}br") else run.findtext("{*}t") or ""


def _slide_label(rule: dict[str, str], items_before: int) -> str:
    scheme = rule.get("type", "")
    number = list_number(int(rule.get("startAt", 1)) + items_before, _SLIDE_COUNTING.get(scheme[:7], "1"))
    return next((form for end, form in _SLIDE_LABELS.items() if scheme.endswith(end)), "{}.").format(number)
