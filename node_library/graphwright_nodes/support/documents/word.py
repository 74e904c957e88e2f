"""Reads DOCX."""

from typing import Any

from graphwright_nodes.core.reading import ReadOptions
from graphwright_nodes.support.documents.archives import check_office_file
from graphwright_nodes.support.documents.html_markdown import html_as_markdown, parsed_html, spell_out_html
from graphwright_nodes.support.documents.omissions import omission_warnings
from graphwright_nodes.support.documents.results import TITLE_LEVEL, DocumentPage, DocumentText, Scanned
from graphwright_nodes.support.documents.word_package import (
    WORD,
    WordPackage,
    is_switched_on,
    relation_id,
    word_value,
)
from graphwright_nodes.support.documents.word_rewriting import (
    WORD_STYLE_MAP,
    WordRewriter,
    word_element,
    word_run,
)


def docx_text(data: bytes, options: ReadOptions) -> DocumentText:
    import mammoth

    check_office_file(data, "DOCX")
    package = WordPackage(data)
    rewriter = WordRewriter(package)
    names = [package.main, package.part_of_kind("footnotes"), package.part_of_kind("endnotes")]
    margins = _shown_margins(package)
    parts = {name: rewriter.rewritten(name) for name in names if name}
    body = parts[package.main].find(f"{WORD}body")
    body[:0] = _margin_blocks("Header", margins, rewriter)
    body.extend(_margin_blocks("Footer", margins, rewriter))
    converted = mammoth.convert_to_html(
        package.with_only(parts), style_map=WORD_STYLE_MAP, include_default_style_map=False
    )
    page = parsed_html(converted.value)
    _mark_word_blocks(page)
    spell_out_html(page)
    titles = [(TITLE_LEVEL, title.get_text()) for title in page.select("p.title")]
    text = html_as_markdown(page, links=not options.for_search)
    if rewriter.left_out["picture"] and not text:
        raise Scanned("This file holds only pictures, such as scans.")
    rewriter.left_out["symbol"] += sum("w:sym" in each.message for each in converted.messages)
    warnings = omission_warnings(rewriter.left_out)
    if rewriter.numbers.is_simplified:
        warnings.append("Some lists count in words or in another script. Their numbers are given as digits.")
    return DocumentText([DocumentPage(text, None, titles)], warnings)


def _shown_margins(package: WordPackage) -> list[tuple[str, str]]:
    """The kind and the part of each header and footer. Word also keeps those that are switched off."""
    sections = [
        section
        for section in package.xml(package.main).iter(f"{WORD}sectPr")
        if section.getparent().tag != f"{WORD}sectPrChange"
    ]
    is_shown = {
        "first": any(is_switched_on(word_value(section, "titlePg")) for section in sections),
        "even": is_switched_on(
            word_value(package.xml(package.part_of_kind("settings")), "evenAndOddHeaders")
        ),
    }
    relations = package.relations(package.main)
    return [
        relations[relation_id(reference)]
        for section in sections
        for reference in section.iterchildren(f"{WORD}headerReference", f"{WORD}footerReference")
        if is_shown.get(reference.get(f"{WORD}type"), True) and relation_id(reference) in relations
    ]


def _margin_blocks(label: str, margins: list[tuple[str, str]], rewriter: WordRewriter) -> list[Any]:
    """Each different header or footer once, unless it is only a page's number."""
    by_text = {}
    for root in (rewriter.rewritten(part) for kind, part in dict.fromkeys(margins) if kind == label.lower()):
        for link in root.iter(f"{WORD}hyperlink"):
            link.attrib.clear()  # Its id means something else in the body.
        for settings in root.iter(f"{WORD}pPr"):
            settings.clear()
        text = "".join(each.text or "" for each in root.iter(f"{WORD}t")).strip(" -–")
        if text and not (text.isdigit() and len(text) < 4):
            by_text[text] = [word_element("p", word_run(f"[{label}]")), *root]
    return [block for blocks in by_text.values() for block in blocks]


def _mark_word_blocks(page: Any) -> None:
    """Notes get Markdown's form. Items have their labels already, and no table is only for layout."""
    for item in page.find_all("li"):
        item["data-marker"] = ""
    for table in page.find_all("table"):
        table["role"] = "table"
    for reference in page.select("sup > a[id*='note-ref-']"):
        reference.parent.replace_with(reference.get_text().replace("[", "[^"))
    for back in page.select("a[href^='#footnote-ref-'], a[href^='#endnote-ref-']"):
        back.extract()
    for number, note in enumerate(page.select("ol > li"), 1):
        note["data-marker"] = f"[^{number}]: "
    for notes in page.find_all("ol"):
        notes.name = "ul"
