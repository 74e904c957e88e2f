"""Turns bytes into text."""

import re

from graphwright_nodes.support.documents.results import NotText, UnknownEncoding

# The detector gives this much to a byte order mark, a declared charset, and valid UTF-8, UTF-16 or UTF-32.
_SURE_OF_ENCODING = 0.8
# Plain text such as "+ADA-" or "~{" would pass for these.
_LOOK_LIKE_ASCII = ("utf-7", "hz")
_BINARY_BYTE = re.compile("[\x00-\x08\x0e-\x19]")


def decode_text(data: bytes, encoding: str | None = None) -> str:
    """Raises `UnknownEncoding` rather than guess. `encoding` is only for a file that isn't Unicode."""
    import chardet

    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        compat_names=False,
        exclude_encodings=_LOOK_LIKE_ASCII,
    )
    # Windows writes Shift JIS as cp932, where a backslash is no yen sign.
    detected = (found["encoding"] or "").replace("shift_jis_2004", "cp932")
    is_sure = found["confidence"] >= _SURE_OF_ENCODING
    if detected in ("utf-16-le", "utf-16-be") and data.count(0) < len(data) / 10:
        is_sure = False  # With no byte order mark, one stray NUL in a short text is enough for the detector.
    if not encoding or (is_sure and detected.startswith("utf")):
        if detected and not is_sure:
            raise UnknownEncoding("This file isn't UTF-8, and doesn't say which encoding it has.")
        # The detector names no encoding for a log with colour codes, as for binary data.
        encoding = detected or "utf-8"
    try:
        text = data.decode(encoding, "strict" if detected else "replace").removeprefix("\ufeff")
    except LookupError:
        raise UnknownEncoding(f"There is no encoding named `{encoding}`.") from None
    except UnicodeError:
        raise UnknownEncoding(f"This file isn't valid {encoding}, or was cut short.") from None
    start = text[:10_000]
    if len(_BINARY_BYTE.findall(start)) > len(start) / 50 or (not detected and _is_binary(text)):
        raise NotText("This file holds binary data, not text. Check the ending of its name.")
    return text


def _is_binary(text: str) -> bool:
    return "\ufffd" in text or text.startswith("%PDF-")
