"""Reads e-mail."""

import email
import email.policy
import re
from collections import Counter
from typing import Any

from graphwright_nodes.core.reading import ReadOptions
from graphwright_nodes.support.documents.decoding import declared_or_named, decode_text
from graphwright_nodes.support.documents.html_markdown import html_as_markdown
from graphwright_nodes.support.documents.omissions import omission_warnings
from graphwright_nodes.support.documents.results import TITLE_LEVEL, DocumentPage, DocumentText, Unreadable
from graphwright_nodes.support.documents.web_pages import shown_page

_MAIL_HEADERS = ("From", "To", "Cc", "Bcc", "Reply-To", "Date", "Subject")
_CHARSET_IN_HEADER = re.compile(r"(?<==\?)[\w-]+(?=\?[BbQq]\?)")
_ENCRYPTED_MAIL = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


def eml_text(data: bytes, options: ReadOptions) -> DocumentText:
    # Text editors add these, and the parser would take either for the end of the headers.
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    message = email.message_from_bytes(data, policy=email.policy.default)
    if not any(name in message for name in _MAIL_HEADERS):
        raise Unreadable("This file isn't an e-mail: it doesn't start with headers such as From and Subject.")
    reader = MailReader(options)
    page = DocumentPage(reader.message(message), None, [(TITLE_LEVEL, str(message.get("Subject", "")))])
    return DocumentText([page], omission_warnings(reader.left_out))


class MailReader:
    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self.left_out: Counter[str] = Counter()

    def message(self, message: Any) -> str:
        attachments: list[str] = []
        body = self._body(message, attachments)
        lines = [f"{name}: {self._header(value)}" for name, value in _mail_headers(message)]
        lines += [f"Attachments: {', '.join(attachments)}"] if attachments else []
        return "\n\n".join(filter(None, ["\n".join(lines), body]))

    def _header(self, raw: str) -> str:
        # Some senders write a header's bytes as they are.
        text = decode_text(raw.encode("ascii", "surrogateescape"), self._options.encoding)
        text = _CHARSET_IN_HEADER.sub(lambda found: _mail_codec(found[0]) or found[0], text)
        return " ".join(email.policy.default.header_factory("Subject", " ".join(text.split())).split())

    def _body(self, part: Any, attachments: list[str]) -> str:
        kind = part.get_content_type()
        if kind in _ENCRYPTED_MAIL:
            raise Unreadable("This e-mail is encrypted or sealed. Save a plain copy from your mail program.")
        if any("Boundary" in type(defect).__name__ for defect in part.defects):
            raise Unreadable("This e-mail is cut short or damaged: one of its parts has no start or end.")
        if kind == "message/rfc822":
            return f"[Attached message]\n{self.message(part.get_content())}"
        if part.get_content_maintype() == "multipart":
            parts = list(part.iter_parts())
            if kind == "multipart/alternative":
                # Mail programs show the HTML, and the plain text is often only a note that says so.
                parts.sort(key=lambda each: each.get_body(("html",)) is None)
                return next(filter(None, (self._body(each, attachments) for each in parts)), "")
            return "\n\n".join(filter(None, (self._body(each, attachments) for each in parts)))
        if kind in ("text/plain", "text/html") and not (part.is_attachment() or part.get_filename()):
            return self._text(part)
        # A picture that the HTML shows is counted there.
        if part.is_attachment() or not (kind.startswith("image/") and part["Content-ID"]):
            attachments.append(" ".join((part.get_filename() or f"({kind})").split()))
            self.left_out["attachment"] += 1
        return ""

    def _text(self, part: Any) -> str:
        charset = part.get_content_charset("us-ascii")
        declared = None if charset == "us-ascii" else _mail_codec(charset)
        encoding = declared_or_named(declared, self._options.encoding)
        text = decode_text(part.get_payload(decode=True), encoding)
        if part.get_content_subtype() == "html":
            return html_as_markdown(shown_page(text, self.left_out)[1], links=not self._options.for_search)
        text = "\n".join(text.splitlines())
        if str(part.get_param("format")).lower() == "flowed":
            text = text.replace(" \n", "" if str(part.get_param("delsp")).lower() == "yes" else " ")
        return "\n".join(map(str.rstrip, text.strip().splitlines()))


def _mail_codec(charset: str) -> str | None:
    """Mail programs read a charset as browsers do: GB2312 as GB18030, and Latin-1 as Windows-1252."""
    from w3lib.encoding import resolve_encoding

    return resolve_encoding(charset)


def _mail_headers(message: Any) -> list[tuple[str, str]]:
    found = list(message.raw_items())
    return [(name, value) for name in _MAIL_HEADERS for key, value in found if key.lower() == name.lower()]
