"""Turns bytes into text."""

import re

from graphwright_nodes.support.documents.results import UnknownEncoding, Unreadable

# The detector gives this much to a byte order mark, a declared charset, and valid UTF-8, UTF-16 or UTF-32.
_SURE_OF_ENCODING = 0.8
# Plain text such as "+ADA-" or "~{" would pass for these.
_LOOK_LIKE_ASCII = ("utf-7", "hz")
_BINARY_BYTE = re.compile("[\x00-\x08\x0e-\x19]")


def decode_text(data: bytes, encoding: str | None = None) -> str:
    """Raises `UnknownEncoding` rather than guess."""
    import chardet

    if data and not encoding:
        found = chardet.detect(
            data,
            max_bytes=len(data),
            prefer_superset=True,
            compat_names=False,
            exclude_encodings=_LOOK_LIKE_ASCII,
        )
        if (encoding := found["encoding"]) and found["confidence"] < _SURE_OF_ENCODING:
            raise UnknownEncoding("This file isn't UTF-8, and doesn't say which encoding it has.")
    try:
        text = data.decode(encoding or "utf-8").removeprefix("\ufeff")
    except LookupError:
        raise UnknownEncoding(f"There is no encoding named `{encoding}`.") from None
    except UnicodeError:
        if encoding:
            raise UnknownEncoding(f"This file isn't valid {encoding}.") from None
        text = "\x00"
    if len(_BINARY_BYTE.findall(text[:10_000])) > len(text[:10_000]) / 50 or text.startswith("%PDF-"):
        raise Unreadable("This file holds binary data, not text. Check the ending of its name.")
    return text
