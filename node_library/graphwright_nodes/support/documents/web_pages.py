"""Reads HTML."""

from graphwright_nodes.core.reading import ReadOptions
from graphwright_nodes.support.documents.decoding import decode_text
from graphwright_nodes.support.documents.results import TITLE_LEVEL, DocumentPage, DocumentText

_NOT_PROSE = ["head", "script", "style", "template", "noscript", "svg", "nav"]


def html_page(html: str, title_selector: str = "head > title") -> DocumentPage:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(html, "lxml")
    titles = [(TITLE_LEVEL, title.get_text()) for title in page.select(title_selector)]
    for element in page.find_all(_NOT_PROSE):
        element.extract()
    converter = MarkdownConverter(
        heading_style="atx",
        bullets="-",
        # Markdown marks inside a word would hide the word from a search.
        strip=["a", "img", "b", "strong", "i", "em"],
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
    )
    return DocumentPage(converter.convert_soup(page), None, titles)


def html_text(data: bytes, options: ReadOptions) -> DocumentText:
    return DocumentText([html_page(decode_text(data, options.encoding))])
