"""Rewrites a DOCX file's XML as what Word shows, in the few elements that mammoth reads."""

import re
from collections import Counter
from typing import Any

from graphwright_nodes.support.documents.drawings import chart_as_markdown, diagram_as_markdown
from graphwright_nodes.support.documents.equations import omml_as_latex
from graphwright_nodes.support.documents.omissions import HIDDEN_TEXT, TRACKED_DELETIONS
from graphwright_nodes.support.documents.word_numbers import WordNumbers
from graphwright_nodes.support.documents.word_package import (
    WORD,
    WordPackage,
    WordStyles,
    is_switched_on,
    relation_id,
    word_property,
    word_value,
)

# Mammoth's style map, for the only styles that paragraphs have after the rewriting.
WORD_STYLE_MAP = "\n".join(
    [
        "p.Title => p.title:fresh",
        *(f"p.Heading{level} => h{min(level + 1, 6)}:fresh" for level in range(9)),
        *(f"p.Item{depth} => {'ul > li > ' * depth}ul > li:fresh" for depth in range(9)),
    ]
)
# Mammoth would drop what is inside these, or lose count of a table's columns.
_WORD_WRAPPERS = ("fldSimple", "dir", "bdo", "customXml", "sdt", "sdtContent", "ruby", "rubyBase")
_WORD_SETTINGS = ("sdtPr", "sdtEndPr", "customXmlPr", "smartTagPr", "rubyPr", "rt", "tblPrEx")
_SYMBOL_FONTS = ("Symbol", "Wingdings", "Wingdings 2", "Wingdings 3", "Webdings")


def word_element(name: str, *children: Any, text: str | None = None, **attributes: str) -> Any:
    from lxml import etree

    element = etree.Element(WORD + name, {WORD + key: value for key, value in attributes.items()})
    element.text = text
    element.extend(children)
    return element


def word_run(text: str) -> Any:
    return word_element("r", word_element("t", text=text))


def _word_parts(root: Any, *names: str) -> list[Any]:
    return list(root.iter(*(name if "{" in name else WORD + name for name in names)))


def _replace_element(element: Any, *others: Any) -> None:
    for other in others:
        element.addprevious(other)
    element.getparent().remove(element)


def _has_text(element: Any) -> bool:
    return any((each.text or "").strip() for each in element.iter("{*}t", "{*}delText"))


class WordRewriter:
    def __init__(self, package: WordPackage) -> None:
        self._package = package
        self._styles = WordStyles(package.xml(package.part_of_kind("styles")))
        self.numbers = WordNumbers(package.xml(package.part_of_kind("numbering")), self._styles)
        self.left_out: Counter[str] = Counter()

    def rewritten(self, part: str) -> Any:
        root = self._package.xml(part)
        for choices in reversed(_word_parts(root, "{*}AlternateContent")):
            _replace_element(choices, *(choices[0] if len(choices) else ()))
        self._remove_deletions(root)
        self._unwrap(root)
        self._format_runs(root)
        for equation in reversed(_word_parts(root, "{*}oMath")):
            latex = omml_as_latex(equation)
            _replace_element(equation, word_run(f"${latex}$" if latex else ""))
        for equations in _word_parts(root, "{*}oMathPara"):
            _replace_element(equations, *equations)
        for drawing in reversed(_word_parts(root, "drawing", "pict", "object")):
            self._lift_out(drawing, part)
        for paragraph in _word_parts(root, "p"):
            self._label(paragraph)
        for table in _word_parts(root, "tbl"):
            _square_table(table)
        self.left_out["comment"] += len(_word_parts(root, "commentReference"))
        self.left_out["embedded object"] += len(_word_parts(root, "altChunk"))
        return root

    def _remove_deletions(self, root: Any) -> None:
        for mark in _word_parts(root, "del", "moveFrom", "cellDel"):
            holder = mark.getparent()
            if holder.tag == f"{WORD}rPr":
                mark.tag = f"{WORD}del"  # A paragraph's mark. Mammoth joins what is left to the next one.
                continue
            deleted = holder.getparent() if holder.tag in (f"{WORD}trPr", f"{WORD}tcPr") else mark
            if deleted.getparent() is not None:
                self.left_out[TRACKED_DELETIONS] += _has_text(deleted)
                _replace_element(deleted)

    def _unwrap(self, root: Any) -> None:
        for control in _word_parts(root, "sdt"):
            # An empty field shows a prompt, such as "Click here to enter a date".
            if is_switched_on(word_value(control, "sdtPr/showingPlcHdr")):
                for text in _word_parts(control, "t"):
                    text.text = ""
        for choices in _word_parts(root, "ddList"):
            entries = [entry.get(f"{WORD}val", "") for entry in choices.iter(f"{WORD}listEntry")]
            for chosen in entries[int(word_value(choices, "result") or 0) :][:1]:
                next(choices.iterancestors(f"{WORD}fldChar")).addprevious(word_element("t", text=chosen))
        for element in _word_parts(root, *_WORD_SETTINGS):
            _replace_element(element)
        for element in _word_parts(root, *_WORD_WRAPPERS):
            _replace_element(element, *element)
        for element in _word_parts(root, "cr", "br"):
            _replace_element(element, word_element("br"))
        for element in _word_parts(root, "ptab"):
            element.tag = f"{WORD}tab"

    def _format_runs(self, root: Any) -> None:
        moved = _moved_runs(root)
        for run in _word_parts(root, "{*}r"):
            sources = self._styles.of_run(run)
            if is_switched_on(word_property(sources, "rPr/vanish")):
                self.left_out[HIDDEN_TEXT] += _has_text(run)
                # A field may begin in a hidden run and end in a visible one.
                run[:] = run.findall(f"{WORD}fldChar")
                continue
            font = run.find(f"{WORD}rPr/{WORD}rFonts")
            if font is not None and (name := font.get(f"{WORD}ascii")) in _SYMBOL_FONTS:
                for text in run.findall(f"{WORD}t"):
                    _replace_element(text, *(_word_symbol(each, name) for each in text.text or ""))
            place = word_property(sources, "rPr/vertAlign") or "baseline"
            shown = [word_element("vertAlign", val=moved.get(run, place))]
            if any(is_switched_on(word_property(sources, f"rPr/{name}")) for name in ("strike", "dstrike")):
                shown.append(word_element("strike"))
            is_note = any(child.tag.endswith("noteReference") for child in run)
            content = [child for child in run if child.tag != f"{WORD}rPr"]
            run[:] = content if is_note else [word_element("rPr", *shown), *content]

    def _lift_out(self, drawing: Any, part: str) -> None:
        """Puts the text of a text box, a chart or a diagram after the paragraph that it is fixed to."""
        blocks = [block for box in _word_parts(drawing, "txbxContent") for block in box]
        texts = [art.get("string", "") for art in drawing.iter("{*}textpath")]
        for chart in drawing.iter("{*}chart"):
            texts.append(chart_as_markdown(self._package.related(part, relation_id(chart))))
            self.left_out["chart"] += not texts[-1]
        for diagram in drawing.iter("{*}relIds"):
            texts.append(diagram_as_markdown(self._package.related(part, relation_id(diagram, "dm"))))
        blocks += [word_element("p", word_run(block)) for text in texts for block in text.split("\n\n")]
        if drawing.tag == f"{WORD}object":
            self.left_out["embedded object"] += 1
        else:
            self.left_out["picture"] += len(_word_parts(drawing, "{*}pic", "{*}imagedata"))
        if _is_hidden_shape(drawing):
            self.left_out[HIDDEN_TEXT] += any(map(_has_text, blocks))
        elif (paragraph := next(drawing.iterancestors(f"{WORD}p"), None)) is not None:
            for block in reversed(blocks):
                paragraph.addnext(block)
        _replace_element(drawing)

    def _label(self, paragraph: Any) -> None:
        """Writes out a paragraph's number, and gives it one of the styles in WORD_STYLE_MAP."""
        if (settings := paragraph.find(f"{WORD}pPr")) is None:
            paragraph.insert(0, settings := word_element("pPr"))
        is_hidden = is_switched_on(word_property(self._styles.of_run(settings), "rPr/vanish"))
        if word_value(settings, "rPr/del") or (is_hidden and not _has_text(paragraph)):
            return
        style = _heading_style(self._styles.of_paragraph(paragraph))
        if numbered := self.numbers.next_label(paragraph):
            depth, label = numbered
            settings.addnext(word_run(f"{label} "))
            style = style or f"Item{depth}"
        settings[:] = [word_element("pStyle", val=style)] if style else []


def _moved_runs(root: Any) -> dict[Any, str]:
    """The short runs that are raised or lowered by a distance, as LibreOffice may save a superscript."""

    def height(run: Any) -> int:
        half_points = word_value(run, "rPr/position") or ""
        return int(half_points) if re.fullmatch(r"-?\d+", half_points) else 0

    moved = {}
    for run in root.iterfind(f".//{WORD}r/{WORD}rPr/{WORD}position/../.."):
        rise = height(run) - height(run.getparent().find(f"{WORD}r"))
        if abs(rise) > 1 and len(run.findtext(f"{WORD}t") or "") < 10:
            moved[run] = "superscript" if rise > 0 else "subscript"
    return moved


def _word_symbol(letter: str, font: str) -> Any:
    """In the Symbol font, an m is drawn as µ."""
    is_symbol = letter != " " and (ord(letter) < 0x100 or 0xF000 <= ord(letter) < 0xF100)
    if not is_symbol:
        return word_element("t", text=letter)
    return word_element("sym", font=font, char=f"{ord(letter) & 0xFF:04X}")


def _is_hidden_shape(drawing: Any) -> bool:
    return any(is_switched_on(each.get("hidden")) for each in drawing.iter("{*}docPr")) or any(
        "visibility:hidden" in each.get("style", "") for each in drawing.iter("{*}shape", "{*}rect")
    )


def _heading_style(sources: list[Any]) -> str | None:
    for source in sources:
        name = (word_value(source, "name") or "").lower()
        if name == "title":
            return "Title"
        if level := word_value(source, "pPr/outlineLvl"):
            return f"Heading{level}" if level != "9" else None
        if heading := re.fullmatch("heading ?([1-9]?)", name):
            return f"Heading{int(heading[1] or 1) - 1}"
    return None


def _square_table(table: Any) -> None:
    """Leaves only rows and cells, and adds the cells that a row skips at its start."""
    table[:] = rows = table.findall(f"{WORD}tr")
    for row in rows:
        skipped = min(int(word_value(row, "trPr/gridBefore") or 0), 63)
        settings = [word_element("tblHeader")] if is_switched_on(word_value(row, "trPr/tblHeader")) else []
        cells = [*(word_element("tc") for _ in range(skipped)), *row.findall(f"{WORD}tc")]
        row[:] = [word_element("trPr", *settings), *cells]
