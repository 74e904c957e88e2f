"""Reads PDF."""

from graphwright_nodes.core.reading import ReadOptions
from graphwright_nodes.support.documents.pdf_headings import bookmarks, large_lines, sized_lines
from graphwright_nodes.support.documents.results import DocumentPage, DocumentText, Scanned, Unreadable


def pdf_text(data: bytes, options: ReadOptions) -> DocumentText:
    import pypdfium2
    from pypdfium2 import raw

    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("This PDF is encrypted. Save a copy without its password.") from None
        raise Unreadable("This file is damaged, or isn't really a PDF.") from None
    texts, lines, scans = {}, [], []
    for number, page in enumerate(document, 1):
        letters = page.get_textpage()
        text = texts[number] = letters.get_text_range()
        # A scanner may stamp a page number or its own name on the picture.
        if len(text.strip()) < 30 and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
            scans.append(number)
        lines.append(list(sized_lines(letters, text)))
        page.close()
    if scans and not any(text.strip() for number, text in texts.items() if number not in scans):
        raise Scanned("This PDF is scanned: its pages are pictures.")
    titles = bookmarks(document) or large_lines(lines)
    pages = [DocumentPage(text, number, titles.get(number, ())) for number, text in texts.items()]
    listed = ", ".join(map(str, scans[:10])) + ("…" if len(scans) > 10 else "")
    return DocumentText(
        pages, [f"Scanned pages have no text to read: page {listed}."] if scans else [], scans
    )
