"""A response's body as text, and as the value for a field."""

import re
from dataclasses import dataclass

from w3lib.encoding import html_to_unicode

from graphwright_nodes.core.values import parse_json
from graphwright_nodes.kit import FieldType, Json, NodeError

_JSON_TYPE = re.compile(r"[^;]*[/+]json\s*(;|$)", re.IGNORECASE)
_UTF8_TYPE = re.compile(r"[^;]*(json|markdown|yaml)\s*(;|$)", re.IGNORECASE)
_TEXT_TYPE = re.compile(r"$|text/|[^;]*[/+-](xml|javascript)\b|application/.*charset=", re.IGNORECASE)
_NEVER_TEXT_TYPE = re.compile(r"(audio|font|image|video)/|application/pdf", re.IGNORECASE)
# What the MIME Sniffing standard calls binary data bytes.
_SNIFFED_BINARY = re.compile(r"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")


@dataclass(frozen=True)
class HttpReply:
    """Saved tests hold these, so a new attribute needs a default."""

    status: int
    headers: dict[str, str]
    text: str
    # If so, `text` is empty.
    is_binary: bool = False
    # The body, if it was saved as a file.
    file: Json = None

    def body(self, wanted: FieldType) -> Json:
        """The body for a field of this type: parsed if it is JSON, unless the field needs its text."""
        if wanted in ("file", "files") and (self.file or not (self.text or self.is_binary)):
            return self.file
        if self.is_binary:
            raise NodeError("bad-write", f"{self.not_text()} Save it to a file field.", type="TypeError")
        if wanted in ("object", "list") and not self.text.strip():
            return {} if wanted == "object" else []
        try:
            value = parse_json(self.text)
        except ValueError:
            return self.text
        says_json = _JSON_TYPE.match(self.headers.get("content-type", ""))
        if wanted == "string":
            return value if says_json and isinstance(value, str) else self.text
        # Many services label a JSON object as text. But the text 1.10 may be a version.
        is_meant = says_json or isinstance(value, dict | list) or wanted not in ("any", "messages")
        return value if is_meant else self.text

    def not_text(self) -> str:
        label = self.headers.get("content-type") or "with no Content-Type"
        return f"The response's body ({label:.100}) is binary, or is text that doesn't name its charset."


def looks_like_text(content_type: str, start: bytes) -> bool:
    """By a body's first bytes."""
    is_media = _NEVER_TEXT_TYPE.match(content_type) and not _TEXT_TYPE.match(content_type)
    return not (
        is_media or start.startswith(b"%PDF") or _SNIFFED_BINARY.search(start[:1445].decode("latin-1"))
    )


def body_text(content_type: str, body: bytes) -> str | None:
    """Decoded as a browser does. None for bytes that aren't text."""
    default = "; charset=utf-8" if _UTF8_TYPE.match(content_type) else ""
    # These are UTF-8, whatever a <meta> in their text says. Of two charsets, the first counts.
    encoding, text = html_to_unicode(content_type + default, body)
    is_utf8 = encoding == "utf-8" and text.count("\ufffd") == body.count("\ufffd".encode())
    if default:
        return text if is_utf8 or encoding != "utf-8" else None
    if _TEXT_TYPE.match(content_type):
        return text if is_utf8 or not _SNIFFED_BINARY.search(text, 0, 1445) else None
    is_text = is_utf8 and not _NEVER_TEXT_TYPE.match(content_type) and not _SNIFFED_BINARY.search(text)
    return text if is_text or not body else None
