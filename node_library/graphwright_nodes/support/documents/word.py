"""Reads DOCX."""

import io

from graphwright_nodes.core.reading import ReadOptions
from graphwright_nodes.support.documents.archives import check_office_file
from graphwright_nodes.support.documents.results import (
    DocumentText,
    Scanned,
)
from graphwright_nodes.support.documents.web_pages import html_page

_TITLE_STYLE = "p[style-name='Title'] => p.title:fresh"


def docx_text(data: bytes, options: ReadOptions) -> DocumentText:
    import mammoth

    check_office_file(data, "DOCX")
    html = mammoth.convert_to_html(io.BytesIO(data), convert_image=lambda _: [], style_map=_TITLE_STYLE).value
    page = html_page(html, "p.title")
    if b"word/media/" in data and not page.text.strip():
        raise Scanned("This file holds only pictures, such as scans.")
    return DocumentText([page])
