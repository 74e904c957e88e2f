"""Reads PDF."""

import re
from collections import Counter
from threading import Lock
from typing import Any

from graphwright_nodes.core.reading import ReadOptions
from graphwright_nodes.support.documents.merged_cells import merged_table
from graphwright_nodes.support.documents.omissions import omission_warnings
from graphwright_nodes.support.documents.pdf_columns import PdfBlock, PdfTable
from graphwright_nodes.support.documents.pdf_forms import add_filled_values
from graphwright_nodes.support.documents.pdf_headings import bookmarks, large_lines
from graphwright_nodes.support.documents.pdf_rules import placed_objects, ruled_boxes
from graphwright_nodes.support.documents.pdf_tables import carry_header, pdf_blocks
from graphwright_nodes.support.documents.pdf_words import PdfWord, line_text, pdf_words, upright_view
from graphwright_nodes.support.documents.results import DocumentPage, DocumentText, Scanned, Unreadable

# A scanner may stamp a page number, a date or its own name on the picture.
_STAMP_LETTERS = 60
# A page with no text and this many shapes has its letters drawn as outlines.
_OUTLINED_SHAPES = 50
# Such a sign has no meaning outside its font. At the start of a line it is a bullet.
_PRIVATE_USE = re.compile("[\ue000-\uf8ff\ufffd]")
# PDFium isn't thread-safe, and an export reads in threads.
PDFIUM_LOCK = Lock()


def pdf_text(data: bytes, options: ReadOptions) -> DocumentText:
    left_out: Counter[str] = Counter()
    texts, sizes, scans, garbled = {}, [], [], []
    before: list[PdfBlock] = []
    with PDFIUM_LOCK, opened_pdf(data) as document:
        for number, page in enumerate(document, 1):
            letters = page.get_textpage()
            view = upright_view(letters)
            words = pdf_words(letters, view)
            if _is_scan(page, view, words, left_out):
                scans.append(number)
            if _is_garbled(words):
                garbled.append(number)
            add_filled_values(words, page, view, left_out)
            blocks = pdf_blocks(words, ruled_boxes(page, view) if words else [])
            carry_header(before, blocks)
            texts[number], before = "\n".join(map(_block_text, blocks)).strip(), blocks
            # One large first letter doesn't make a line large.
            lines = [block for block in blocks if not isinstance(block, PdfTable)]
            sizes.append([(min(line[0].size, line[-1].size), line_text(line)) for line in lines])
            page.close()
        titles = bookmarks(document) or large_lines(sizes)
        left_out["attachment"] += document.count_attachments()
    if scans and not any(text for number, text in texts.items() if number not in scans):
        raise Scanned("This PDF is scanned: its pages are pictures.")
    warnings = [
        *_about_pages("Scanned pages have no text to read", scans),
        *_about_pages("Some text may be wrong, since its font doesn't name its letters", garbled),
        *omission_warnings(left_out),
    ]
    pages = [DocumentPage(text, number, titles.get(number, ())) for number, text in texts.items()]
    return DocumentText(pages, warnings, scans)


def opened_pdf(data: bytes) -> Any:
    from pypdfium2 import PdfDocument, PdfiumError, raw

    try:
        document = PdfDocument(data)
    except PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("This PDF is encrypted. Save a copy without its password.") from None
        raise
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        raise Unreadable(
            "This is an XFA form, which only Adobe's programs show. Print it to a new PDF there."
        )
    document.init_forms()
    return document


def _is_scan(page: Any, view: Any, words: list[PdfWord], left_out: Counter[str]) -> bool:
    """It also counts the pictures of a page that is no scan."""
    from pypdfium2 import raw

    # A picture fills the unit square of its own space.
    areas = [abs(m.a * m.d - m.b * m.c) for _, m in placed_objects(page, view, raw.FPDF_PAGEOBJ_IMAGE)]
    if not words and (areas or raw.FPDFPage_CountObjects(page) >= _OUTLINED_SHAPES):
        return True
    is_covered = sum(areas) > page.get_width() * page.get_height() / 4
    if is_covered and sum(len(word.text) for word in words) < _STAMP_LETTERS:
        return True
    left_out["picture"] += len(areas)
    return False


def _is_garbled(words: list[PdfWord]) -> bool:
    has_private_signs = any(_PRIVATE_USE.search(word.text) for word in words if word.before != "\n")
    return has_private_signs or sum(word.is_garbled for word in words) > len(words) / 4


def _block_text(block: PdfBlock) -> str:
    return f"\n{merged_table(block.grid)}\n" if isinstance(block, PdfTable) else line_text(block)


def _about_pages(fact: str, numbers: list[int]) -> list[str]:
    listed = ", ".join(map(str, numbers[:10])) + ("…" if len(numbers) > 10 else "")
    return [f"{fact}: page {listed}."] if numbers else []
