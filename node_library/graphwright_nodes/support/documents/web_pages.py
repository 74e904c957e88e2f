"""Reads HTML."""

import re
from collections import Counter
from typing import Any

from graphwright_nodes.core.reading import ReadOptions
from graphwright_nodes.support.documents.decoding import declared_or_named, decode_text
from graphwright_nodes.support.documents.html_markdown import (
    html_as_markdown,
    is_layout_table,
    parsed_html,
    spell_out_html,
)
from graphwright_nodes.support.documents.html_styles import visible_html
from graphwright_nodes.support.documents.omissions import omission_warnings
from graphwright_nodes.support.documents.results import TITLE_LEVEL, DocumentPage, DocumentText, Unreadable

_NOT_TEXT = {
    **dict.fromkeys(("img", "svg", "canvas"), "picture"),
    **dict.fromkeys(("iframe", "object", "embed", "video", "audio"), "embedded object"),
}
# More would take minutes.
_MAX_HTML_TAGS = 1_000_000
_KEPT_BLOCK = re.compile("\ue000(\\d+)\ue001[^\ue000\ue002]*\ue002?")


def html_text(data: bytes, options: ReadOptions) -> DocumentText:
    from w3lib.encoding import html_body_declared_encoding

    left_out: Counter[str] = Counter()
    encoding = options.encoding and declared_or_named(html_body_declared_encoding(data), options.encoding)
    title, page = shown_page(decode_text(data, encoding), left_out)
    warnings = omission_warnings(left_out)
    if options.for_search:
        for menu in page.find_all("nav"):
            menu.extract()
    if options.main_text and (main := _main_part(page)):
        if (share := _letter_count(main) / (_letter_count(page) or 1)) < 0.5:
            warnings.append(f"The main text is only {share:.0%} of this page. The rest was left out.")
        page = main
    elif options.main_text:
        warnings.append("No main text stands out on this page, so all of it was read.")
    if not (text := html_as_markdown(page, links=not options.for_search)):
        raise Unreadable("This page shows no text. Its text may be in pictures, or be added by scripts.")
    if title and not options.for_search and not page.find("h1"):
        text = f"# {title}\n\n{text}"
    return DocumentText([DocumentPage(text, None, [(TITLE_LEVEL, title)])], warnings)


def shown_page(html: str, left_out: Counter[str]) -> tuple[str, Any]:
    """The page's title, and the text that it shows, in Beautiful Soup."""
    if html.count("<") > _MAX_HTML_TAGS:
        raise Unreadable(f"This page has over {_MAX_HTML_TAGS:,} tags. Split it up.")
    title, body = visible_html(html, left_out)
    page = parsed_html(body)
    for element in page.find_all(list(_NOT_TEXT)):
        left_out[_NOT_TEXT[element.extract().name]] += 1
    spell_out_html(page)
    return " ".join(title.split()), page


def _letter_count(page: Any) -> int:
    return sum(map(len, page.get_text().split()))


def _main_part(page: Any) -> Any:
    """Trafilatura chooses the blocks. It would simplify tables, code and lists, so it gets their text."""
    import trafilatura

    draft = parsed_html(str(page))
    kept: list[str] = []
    for block in draft.find_all(["table", "pre", "ol"]):
        is_in_draft = any(parent is draft for parent in block.parents)
        if is_in_draft and not (block.name == "table" and is_layout_table(block)):
            stand_in = draft.new_tag("p", string=f"\ue000{len(kept)}\ue001{block.get_text(' ')}\ue002")
            kept.append(str(block.replace_with(stand_in)))
    for layout in draft.find_all(["table", "thead", "tbody", "tfoot", "tr", "td", "th"]):
        layout.name = "div"
    main = trafilatura.extract(
        f"<html><body>{draft}</body></html>",
        output_format="html",
        include_comments=False,
        include_links=True,
        include_formatting=True,
    )
    if not main:
        return None
    # What it now writes as `pre` is inline code.
    main = re.sub(r"<(/?)pre\b", r"<\1code", main)
    return parsed_html(_KEPT_BLOCK.sub(lambda found: "".join(kept[int(found[1]) :][:1]), main))
