"""Turns bytes into text."""

import re

from graphwright_nodes.support.documents.results import NotText, UnknownEncoding

# The detector gives this much to a byte order mark, a declared charset, and valid UTF-8, UTF-16 or UTF-32.
_SURE_OF_ENCODING = 0.8
# Plain text such as "+ADA-" or "~{" would pass for these.
_LOOK_LIKE_ASCII = ("utf-7", "hz")
_BINARY_BYTE = re.compile("[\x00-\x08\x0e-\x19]")


def decode_text(data: bytes, encoding: str | None) -> str:
    """Raises `UnknownEncoding` rather than guess. `encoding` is only for a file that isn't Unicode."""
    detected = _sure_encoding(data)
    if detected and (not encoding or detected.startswith("utf")):
        encoding = detected
    if not encoding:
        raise UnknownEncoding("This file isn't UTF-8, and doesn't say which encoding it has.")
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise UnknownEncoding(f"There is no encoding named `{encoding}`.") from None
    except UnicodeError:
        raise UnknownEncoding(f"This file isn't valid {encoding}, or was cut short.") from None
    _require_text(text[:10_000])
    return text


def declared_or_named(declared: str | None, named: str | None) -> str | None:
    """A file knows its own encoding best. But one that needs `named` isn't the Unicode that it claims."""
    return declared if declared and not declared.startswith("utf") else named or declared


def _sure_encoding(data: bytes) -> str | None:
    import chardet

    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        compat_names=False,
        exclude_encodings=_LOOK_LIKE_ASCII,
    )
    if not (name := found["encoding"]):
        # So it goes for binary data, but also for a log with colour codes, or a text that starts with "BM".
        _require_text(data[:10_000].decode("latin-1"))
        return "utf-8" if data.decode(errors="ignore").encode() == data else None
    # With no byte order mark, one stray NUL in a short text is enough for the detector to say UTF-16.
    is_stray = name in ("utf-16-le", "utf-16-be") and data.count(0) < len(data) / 10
    if found["confidence"] < _SURE_OF_ENCODING or is_stray:
        return None
    # Windows writes Shift JIS as cp932, where a backslash is no yen sign.
    return name.replace("shift_jis_2004", "cp932")


def _require_text(start: str) -> None:
    if len(_BINARY_BYTE.findall(start)) > len(start) / 50 or start.startswith("%PDF-"):
        raise NotText("This file holds binary data, not text. Check the ending of its name.")
