"""A web page, from Markdown or ready-made HTML. It runs no script, since its text may be a stranger's."""

import html
import re
from itertools import pairwise

from graphwright_nodes.kit import Json
from graphwright_nodes.support.writing.formats import Unwritable
from graphwright_nodes.support.writing.markdown import markdown_parser, markdown_tokens
from graphwright_nodes.support.writing.text_file import markdown_to_write

_WHOLE_PAGE = re.compile(r"(<!doctype html[^>]*>)|(?=<html[\s>])", re.IGNORECASE)
_PAGE_PART = re.compile(
    r"<(article|body|div|h[1-6]|head|header|main|ol|p|section|style|table|ul)[\s>].*>",
    re.IGNORECASE | re.DOTALL,
)
# Models put a page inside a code fence.
_FENCED_PAGE = re.compile(r"```html\s(.*)```", re.DOTALL)
_PAGE_RULES = """
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="script-src 'none'; object-src 'none'; frame-src 'none'">
"""
_PAGE_STYLE = """<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; }
body { font: 16px/1.55 system-ui, sans-serif; max-width: 48rem; margin: 2rem auto; padding: 0 1rem; }
table { border-collapse: collapse; display: block; overflow-x: auto; }
th, td { border: 1px solid #8886; padding: .3rem .7rem; text-align: start; vertical-align: top; }
th, pre { background: #8882; }
pre { overflow-x: auto; padding: .7rem; }
blockquote { border-inline-start: 3px solid #8886; margin-inline: 0; padding-inline-start: 1rem; }
img { max-width: 100%; }
</style>
"""


def html_bytes(content: Json) -> bytes:
    text = markdown_to_write(content)
    fenced = _FENCED_PAGE.fullmatch(text.strip())
    markup = (fenced[1] if fenced else text).removeprefix("\ufeff").strip()
    if start := _WHOLE_PAGE.match(markup):
        # A browser puts these elements into the head, which it then goes on with.
        page = f"{start[0]}{_PAGE_RULES}{markup[start.end() :]}\n"
    elif _PAGE_PART.fullmatch(markup):
        page = f"<!doctype html>{_PAGE_RULES}{_PAGE_STYLE}{markup}\n"
    else:
        page = _page_from_markdown(text)
    if "<script" in page.lower():
        raise Unwritable("This HTML has a script, which wouldn't run. If you trust it, turn on `verbatim`.")
    return page.encode()


def _page_from_markdown(text: str) -> str:
    parser, tokens = markdown_parser(), markdown_tokens(text)
    heading = next(
        (inner.children for token, inner in pairwise(tokens) if token.type == "heading_open"), None
    )
    title = html.escape("".join(part.content for part in heading or ()))
    head = f"{_PAGE_RULES}{_PAGE_STYLE}" + f"<title>{title}</title>\n" * bool(title)
    body = parser.renderer.render(tokens, parser.options, {})
    return f'<!doctype html>{head}<body dir="auto">\n{body}</body>\n'
