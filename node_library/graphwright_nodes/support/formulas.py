"""Keeps a CSV cell's text from being run as a formula, with an apostrophe that reading takes off again."""

import re

# Text that already has apostrophes there gets one more, so that it comes back as it was.
_FORMULA_START = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r])")
_NEGATIVE_NUMBER = re.compile(r"-[0-9.,]*[0-9]([eE][+-]?[0-9]+)?%?")


def _looks_like_formula(text: str) -> bool:
    return bool(_FORMULA_START.match(text)) and not _NEGATIVE_NUMBER.fullmatch(text)


def escape_formula(text: str) -> str:
    return f"'{text}" if _looks_like_formula(text) else text


def unescape_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _looks_like_formula(text[1:]) else text
