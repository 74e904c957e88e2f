"""Works out from a page's own CSS what a browser would show."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from graphwright_nodes.support.documents.omissions import HIDDEN_TEXT

# Each property's value, by its name.
CssStyle = dict[str, str]

_NEVER_SHOWN = ["script", "style", "template", "noscript", "noembed", "noframes", "datalist", "rp"]
_HIDDEN_BY_DEFAULT = "[hidden]:not([hidden=until-found]), dialog:not([open])"
_CSS_NOTHING = r"(0*\.?0+[a-z%]*|[01]?(\.\d+)?p[xt])"
_CSS_FAR_OFF = r"-(\d{3,}(\.\d*)?r?em|(999|\d{4,})(\.\d*)?[a-z]+)"
# The values with which a property hides an element and all within it.
_CSS_HIDES_ALL = {
    "display": "none",
    "mso-hide": "all",
    "content-visibility": "hidden",
    "opacity": r"0*\.?0+%?",
    "clip": rf"rect\(({_CSS_NOTHING}[ ,]*)+\)",
    "clip-path": r"inset\((50|100)%\)",
    "transform": r"scale[xy]?\(0\)",
    **dict.fromkeys(("left", "right", "top", "margin-left", "margin-top", "text-indent"), _CSS_FAR_OFF),
}
# Those that hide its text. An element within it can undo them.
_CSS_HIDES_TEXT = {
    "visibility": "hidden|collapse",
    "font-size": _CSS_NOTHING,
    "color": r"transparent|(rgb|hsl)a?\((.+/|([^,]+,){3}) *0*\.?0+%?\)",
}
_CSS_SIZES = ("height", "max-height", "width", "max-width")
_CSS_AS_TAGS = {
    ("vertical-align", "super"): "sup",
    ("vertical-align", "sub"): "sub",
    ("text-decoration", "line-through"): "s",
    ("text-decoration-line", "line-through"): "s",
}
_CSS_ROWS_OF_BOXES = ("flex", "grid", "inline-flex", "inline-grid")
_CSS_BOXES = ("block", "flex", "grid", "list-item", "table", "table-row", "table-cell")
_CSS_PROPERTIES = {
    *_CSS_HIDES_ALL,
    *_CSS_HIDES_TEXT,
    *_CSS_SIZES,
    *(name for name, _ in _CSS_AS_TAGS),
    *("overflow", "background", "background-color", "background-clip", "-webkit-background-clip"),
}
_NOT_A_WIDE_SCREEN = re.compile(r"^\s*(only\s+)?print\s*$|max-(device-)?width|width\s*<|prefers-|\bnot\b")


def visible_html(html: str, left_out: Counter[str]) -> tuple[str, str]:
    """The page's title, and its body as well-formed HTML without what is hidden."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(html)
    title = page.css_first("head > title")
    if page.body is None:
        return "", ""
    _show_equations(page)
    styles = _cascaded_styles(page)
    page.strip_tags(_NEVER_SHOWN)
    # A page that hides its whole body shows it again with a script.
    ahead: list[tuple[Any, frozenset[str]]] = [(page.body, frozenset())]
    while ahead:
        parent, hiding = ahead.pop()
        for node in list(parent.iter(include_text=True)):
            style = styles.get(node.mem_id, {})
            if _hides_all(style) or (hiding and node.is_text_node):
                left_out[HIDDEN_TEXT] += bool(node.text().strip())
                node.decompose()
            elif node.is_element_node:
                ahead.append((node, _hiding_text(style, hiding) if style else hiding))
                if tag := next((tag for pair, tag in _CSS_AS_TAGS.items() if pair in style.items()), None):
                    node.attrs["data-shown-as"] = tag
    _keep_boxes_apart(page, styles)
    # Old pages never close these, and so nest them thousands deep.
    for node in page.css(":is(b, em, font, i, span, strong, u):not([data-shown-as])"):
        node.unwrap(delete_empty=True)
    return title.text() if title else "", page.body.html or ""


def _keep_boxes_apart(page: Any, styles: dict[int, CssStyle]) -> None:
    """CSS can give each of two spans a box of its own. Then 12 and 34 aren't 1234."""
    in_code = {node.mem_id for node in page.css("pre *")}
    for node in page.css("a, b, em, i, label, small, span, strong, time") if styles else ():
        own, around = (styles.get(each.mem_id, {}).get("display") for each in (node, node.parent))
        if (own in _CSS_BOXES or around in _CSS_ROWS_OF_BOXES) and node.mem_id not in in_code:
            node.insert_before(" ")
            node.insert_after(" ")


def _show_equations(page: Any) -> None:
    """KaTeX, MathJax and Wikipedia hide an equation's MathML, and show a drawing of it beside it."""
    for holder in page.css(":has(> math):is(:has(+ [aria-hidden=true]), [aria-hidden=true] + *)"):
        for drawing in (holder.prev, holder.next):
            if drawing and drawing.is_element_node and drawing.attrs.get("aria-hidden") == "true":
                drawing.attrs["data-drawn-equation"] = ""
        for name in holder.attributes.keys() & {"class", "style"}:
            del holder.attrs[name]
    for drawing in reversed(page.css("[data-drawn-equation]")):
        drawing.decompose()


def _hides_all(style: CssStyle) -> bool:
    if any(re.fullmatch(_CSS_HIDES_ALL[name], style[name]) for name in style.keys() & _CSS_HIDES_ALL.keys()):
        return True
    is_clipped = style.get("overflow") in ("hidden", "clip")
    return is_clipped and any(re.fullmatch(_CSS_NOTHING, style.get(name, "auto")) for name in _CSS_SIZES)


def _hiding_text(style: CssStyle, inherited: frozenset[str]) -> frozenset[str]:
    """The properties that hide the text of an element with this style."""
    own = {name for name in style.keys() & _CSS_HIDES_TEXT.keys() if style[name] != "inherit"}
    hiding = {name for name in own if re.fullmatch(_CSS_HIDES_TEXT[name], style[name])}
    if "color" in own and style["color"] == style.get("background-color", style.get("background")):
        hiding.add("color")
    if "text" in (style.get("background-clip"), style.get("-webkit-background-clip")):
        hiding.discard("color")  # The letters are filled with the background.
    return (inherited - own) | hiding


def _cascaded_styles(page: Any) -> dict[int, CssStyle]:
    """By each element's `mem_id`."""
    import tinycss2
    from selectolax.lexbor import SelectolaxError

    found: list[tuple[tuple[bool, int], list[Any], str, str]] = []

    def add(nodes: list[Any], declared: list[Any], specificity: int) -> None:
        for each in declared:
            value = tinycss2.serialize(part for part in each.value if part.type != "comment")
            found.append(((each.important, specificity), nodes, each.lower_name, value.strip().lower()))

    add(page.css(_HIDDEN_BY_DEFAULT), _css_declarations("display: none"), -1)
    for sheet in page.css("style"):
        if sheet.parent.tag != "noscript" and not _NOT_A_WIDE_SCREEN.search(sheet.attrs.get("media") or ""):
            for selector, declared in _css_rules(tinycss2.parse_stylesheet(sheet.text())):
                # A selector that lexbor doesn't know is for a state or a part of an element.
                with suppress(SelectolaxError):
                    add(page.css(tinycss2.serialize(selector)), declared, _specificity(selector))
    for node in page.css("[style]"):
        add([node], _css_declarations(node.attrs["style"] or ""), 10**9)
    styles: defaultdict[int, CssStyle] = defaultdict(dict)
    for _, nodes, name, value in sorted(found, key=lambda each: each[0]):
        for node in nodes:
            styles[node.mem_id][name] = value
    return styles


def _css_declarations(block: Any) -> list[Any]:
    import tinycss2

    parts: list[Any] = tinycss2.parse_blocks_contents(block)
    return [part for part in parts if part.type == "declaration" and part.lower_name in _CSS_PROPERTIES]


def _css_rules(rules: list[Any]) -> Iterator[tuple[list[Any], list[Any]]]:
    """Each selector that holds on a wide screen, with its declarations."""
    import tinycss2

    for rule in rules:
        if rule.type == "qualified-rule" and (declared := _css_declarations(rule.content)):
            commas = [at for at, token in enumerate(rule.prelude) if token == ","]
            for start, end in pairwise([-1, *commas, len(rule.prelude)]):
                yield rule.prelude[start + 1 : end], declared
        elif (
            rule.type == "at-rule"
            and rule.lower_at_keyword in ("media", "layer", "supports")
            and not _NOT_A_WIDE_SCREEN.search(tinycss2.serialize(rule.prelude))
        ):
            yield from _css_rules(tinycss2.parse_rule_list(rule.content or []))


def _specificity(selector: list[Any]) -> int:
    tokens: list[Any] = [None, *selector]
    return sum(
        10**6 if token.type == "hash" else 1000 if before in (".", ":") or token.type == "[] block" else 1
        for before, token in pairwise(tokens)
        if token.type in ("hash", "ident", "function", "[] block")
    )
