"""The formats that can be read. Each reader imports its parser late, since a process reads one file."""

from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from graphwright_nodes.core.file_drafts import TYPES_BY_ENDING
from graphwright_nodes.core.reading import ReadOptions
from graphwright_nodes.support.documents.decoding import decode_text
from graphwright_nodes.support.documents.mail import eml_text
from graphwright_nodes.support.documents.pdf import pdf_text
from graphwright_nodes.support.documents.results import (
    DocumentPage,
    DocumentRows,
    DocumentText,
    Scanned,
    Unreadable,
)
from graphwright_nodes.support.documents.slides import pptx_text
from graphwright_nodes.support.documents.tables.json_rows import json_lines_rows, json_rows, json_text
from graphwright_nodes.support.documents.tables.spreadsheets import spreadsheet_rows, spreadsheet_text
from graphwright_nodes.support.documents.web_pages import html_text
from graphwright_nodes.support.documents.word import docx_text


class DocumentFormat(NamedTuple):
    name: str
    endings: tuple[str, ...]
    text: Callable[[bytes, ReadOptions], DocumentText]
    rows: Callable[[bytes, ReadOptions], DocumentRows] | None = None
    # Whether a line of its text that starts with # is a heading.
    marks_headings: bool = True


def plain_text(data: bytes, options: ReadOptions) -> DocumentText:
    text = decode_text(data, options.encoding)
    return DocumentText([DocumentPage(text.replace("\r\n", "\n").replace("\r", "\n"))])


TABLE_FORMATS = (
    DocumentFormat("CSV", (".csv", ".tsv"), spreadsheet_text, spreadsheet_rows, marks_headings=False),
    DocumentFormat("XLSX", (".xlsx", ".xlsm"), spreadsheet_text, spreadsheet_rows, marks_headings=False),
    DocumentFormat("XLS", (".xls",), spreadsheet_text, spreadsheet_rows, marks_headings=False),
    DocumentFormat("JSON", (".json",), json_text, json_rows, marks_headings=False),
    DocumentFormat("JSON Lines", (".jsonl", ".ndjson"), json_text, json_lines_rows, marks_headings=False),
)
DOCUMENT_FORMATS = (
    DocumentFormat("text", (".txt", ".text", ".log", ".xml", ".yaml", ".yml"), plain_text),
    DocumentFormat("Markdown", (".md", ".markdown"), plain_text),
    DocumentFormat("HTML", (".html", ".htm", ".xhtml"), html_text),
    DocumentFormat("PDF", (".pdf",), pdf_text, marks_headings=False),
    DocumentFormat("DOCX", (".docx",), docx_text),
    DocumentFormat("PPTX", (".pptx",), pptx_text),
    DocumentFormat("e-mail", (".eml",), eml_text),
    *TABLE_FORMATS,
)
_ENDINGS_BY_TYPE = {
    "application/pdf": ".pdf",
    "application/xhtml+xml": ".html",
    "text/xml": ".xml",
    **{kind: ending for ending, kind in TYPES_BY_ENDING.items()},
}
_SAVE_AS = {
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages"), "DOCX"),
    **dict.fromkeys((".ods", ".numbers", ".xlsb"), "XLSX"),
    **dict.fromkeys((".ppt", ".odp", ".key"), "PPTX"),
    ".msg": "EML, or print it to a PDF",
}
_PICTURE_ENDINGS = (".avif", ".bmp", ".gif", ".heic", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp")


def format_of(name: str, media_type: str = "") -> DocumentFormat:
    return format_among(DOCUMENT_FORMATS, name, media_type)


def format_among(formats: Sequence[DocumentFormat], name: str, media_type: str) -> DocumentFormat:
    """By the name's ending, else by the media type, as a download may have no ending."""
    ending = PurePosixPath(name).suffix.lower()
    by_ending = {known: each for each in formats for known in each.endings}
    if found := by_ending.get(ending) or by_ending.get(_ENDINGS_BY_TYPE.get(media_type, "")):
        return found
    if ending in _PICTURE_ENDINGS or media_type.startswith("image/"):
        raise Scanned("This file is a picture, with no text to read.")
    known = ", ".join(each.name for each in formats)
    advice = f"Save it as {_SAVE_AS[ending]}." if ending in _SAVE_AS else f"These can: {known}."
    kind = f"of the type {ending}" if ending else "with no extension"
    raise Unreadable(f"A file {kind} can't be read. {advice}")
