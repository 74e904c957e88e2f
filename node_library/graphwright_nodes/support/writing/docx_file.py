"""A Word document from Markdown, with Word's own styles for headings, lists and tables."""

import io
import re
import zipfile

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, RGBColor
from docx.text.paragraph import Paragraph
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from graphwright_nodes.kit import Json
from graphwright_nodes.support.writing.formats import Unwritable
from graphwright_nodes.support.writing.markdown import markdown_tokens
from graphwright_nodes.support.writing.text_file import markdown_to_write

_WORD_COLUMNS = 63
_WORD_LIST_LEVELS = 9
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0e-\x1f\ufffe\uffff]")
_WORD_ALIGNMENTS = {
    "text-align:center": WD_ALIGN_PARAGRAPH.CENTER,
    "text-align:right": WD_ALIGN_PARAGRAPH.RIGHT,
}
_CODE_FONT = "Courier New"


def docx_bytes(content: Json) -> bytes:
    text = re.sub(r"[\v\f]", "\n", markdown_to_write(content))
    if control := _NOT_IN_XML.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise Unwritable(
            f"Line {line} has the control character U+{ord(control[0]):04X}, which Word can't hold."
        )
    tokens = markdown_tokens(text)
    _require_small_document(tokens)
    writer, saved = _WordWriter(), io.BytesIO()
    for block in SyntaxTreeNode(tokens).children:
        writer.add_block(block)
    writer.document.save(saved)
    return _without_zip_dates(saved)


def _require_small_document(tokens: list[Token]) -> None:
    """python-docx slows down with each part that it adds, and a thread can't be stopped."""
    pieces = [piece for token in tokens for piece in token.children or ()]
    sizes = (
        ("paragraphs and cells", 20_000, sum(token.type == "inline" for token in tokens)),
        ("pieces of formatted text", 100_000, sum(not piece.nesting for piece in pieces)),
        ("links", 2_000, sum(piece.type in ("link_open", "image") for piece in pieces)),
    )
    for what, most, count in sizes:
        if count > most:
            raise Unwritable(f"It has over {most:,} {what}. Split it up, or write .html or .xlsx.")


def _without_zip_dates(saved: io.BytesIO) -> bytes:
    target = io.BytesIO()
    with zipfile.ZipFile(saved) as dated, zipfile.ZipFile(target, "w") as plain:
        for name in dated.namelist():
            plain.writestr(zipfile.ZipInfo(name), dated.read(name), zipfile.ZIP_DEFLATED)
    return target.getvalue()


def _word_element(tag: str, *children: Json, **attributes: object) -> Json:
    element = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    element.extend(children)
    return element


def _list_level(is_ordered: bool, level: int, start: int) -> Json:
    return _word_element(
        "lvl",
        _word_element("start", val=start),
        _word_element("numFmt", val="decimal" if is_ordered else "bullet"),
        _word_element("lvlText", val=f"%{level + 1}." if is_ordered else "•"),
        _word_element("pPr", _word_element("ind", left=360 * (level + 1), hanging=360)),
        ilvl=level,
    )


class _WordWriter:
    def __init__(self) -> None:
        self.document = docx.Document()
        self.document.core_properties.author = self.document.core_properties.comments = ""
        self._style_ids = {style.name: style.style_id for style in self.document.styles}
        self._numbering = self.document.part.numbering_part.element
        self._last_list_id = 100  # Above those of the template.

    def add_block(self, block: SyntaxTreeNode, depth: int = 0, style: str | None = None) -> None:
        """`depth` counts the lists around it."""
        match block.type:
            case "heading":
                self._add_text(self._paragraph(f"Heading {block.tag[1]}", depth), block)
            case "paragraph":
                self._add_text(self._paragraph(style, depth), block)
            case "blockquote":
                for inner in block.children:
                    self.add_block(inner, depth, "Quote")
            case "bullet_list" | "ordered_list":
                self._add_list(block, depth)
            case "table":
                self._add_table([row for part in block.children for row in part.children])
            case "hr":
                border = _word_element("pBdr", _word_element("bottom", val="single", sz=6, color="auto"))
                self._paragraph(None, 0)._p.get_or_add_pPr().append(border)
            case _:
                self._paragraph(None, depth).add_run(block.content.rstrip("\n")).font.name = _CODE_FONT

    def _paragraph(self, style: str | None, depth: int) -> Paragraph:
        paragraph = self.document.add_paragraph()
        if style:
            # By its name, python-docx would search all styles each time.
            paragraph._p.style = self._style_ids[style]
        if depth:
            paragraph.paragraph_format.left_indent = Inches(depth / 4)
        return paragraph

    def _add_list(self, block: SyntaxTreeNode, depth: int) -> None:
        is_ordered, level = block.type == "ordered_list", min(depth, _WORD_LIST_LEVELS - 1)
        list_id = self._new_list(is_ordered, level, int(block.attrs.get("start", 1)))
        for item in block.children:
            paragraph, rest = (
                self._paragraph("List Number" if is_ordered else "List Bullet", 0),
                item.children,
            )
            marker = _word_element(
                "numPr", _word_element("ilvl", val=level), _word_element("numId", val=list_id)
            )
            paragraph._p.get_or_add_pPr().append(marker)
            if rest and rest[0].type == "paragraph":
                self._add_text(paragraph, rest[0])
                rest = rest[1:]
            for inner in rest:
                self.add_block(inner, depth + 1)

    def _new_list(self, is_ordered: bool, level: int, start: int) -> int:
        """With Word's list styles alone, each list would go on counting from the one before."""
        self._last_list_id += 1
        own = self._last_list_id
        levels = (_list_level(is_ordered, each, start) for each in range(level + 1))
        self._numbering.insert(0, _word_element("abstractNum", *levels, abstractNumId=own))
        self._numbering.append(_word_element("num", _word_element("abstractNumId", val=own), numId=own))
        return own

    def _add_table(self, rows: list[SyntaxTreeNode]) -> None:
        if (columns := len(rows[0].children)) > _WORD_COLUMNS:
            raise Unwritable(f"A table in Word may have {_WORD_COLUMNS} columns, and this one has {columns}.")
        table = self.document.add_table(len(rows), columns, "Table Grid")
        for row, source in zip(table.rows, rows, strict=True):
            for cell, content in zip(row.cells, source.children, strict=True):
                if alignment := _WORD_ALIGNMENTS.get(str(content.attrs.get("style"))):
                    cell.paragraphs[0].alignment = alignment
                self._add_text(cell.paragraphs[0], content)
        table.rows[0]._tr.get_or_add_trPr().append(_word_element("tblHeader"))
        # Word joins two tables that have no paragraph between them.
        self._paragraph(None, 0)

    def _add_text(self, paragraph: Paragraph, node: SyntaxTreeNode, within: tuple[str, ...] = ()) -> None:
        within = (*within, node.type)
        address = str(node.attrs.get("href") or node.attrs.get("src") or "")
        before = len(paragraph._p) if address else 0
        for child in node.children:
            self._add_text(paragraph, child, within)
        if not node.children and (text := "\n" if node.type.endswith("break") else node.content or address):
            _style_run(paragraph.add_run(text).font, within)
        if address and "link" not in within[:-1]:
            relation = paragraph.part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
            link = _word_element("hyperlink", *paragraph._p[before:])
            link.set(qn("r:id"), relation)
            paragraph._p.append(link)


def _style_run(font: Json, within: tuple[str, ...]) -> None:
    if "strong" in within or "th" in within:
        font.bold = True
    if "em" in within:
        font.italic = True
    if "s" in within:
        font.strike = True
    if "code_inline" in within:
        font.name = _CODE_FONT
    if "link" in within or "image" in within:
        font.underline, font.color.rgb = True, RGBColor(0x05, 0x63, 0xC1)
