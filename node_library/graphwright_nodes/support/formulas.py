"""Keeps a CSV cell's text from being run as a formula, with an apostrophe that reading takes off again."""

import re

# Text that already has apostrophes there gets one more, so that it comes back as it was.
_FORMULA_START = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r])")
_NEGATIVE_NUMBER = re.compile(r"-[0-9.,]*[0-9]([eE][+-]?[0-9]+)?%?")
# Where Excel expects semicolons, it splits at those and at line ends, and sees none of our quotes. So a cell
# may begin there. A bullet or a phone number calls nothing, and is left alone.
_INNER_START = r"(?<=[;\t\r\n])"
_INNER_FORMULA = r"""(?='*[" ]*(?:[=＝]|[+\-@＋－＠][^;\t\r\n]*(?:\w\(|\|)))"""
_BEFORE_INNER_FORMULA = re.compile(f"{_INNER_START}{_INNER_FORMULA}")
_INNER_APOSTROPHE = re.compile(f"{_INNER_START}'{_INNER_FORMULA}")


def _looks_like_formula(text: str) -> bool:
    return bool(_FORMULA_START.match(text)) and not _NEGATIVE_NUMBER.fullmatch(text)


def escape_formula(text: str) -> str:
    text = _BEFORE_INNER_FORMULA.sub("'", text)
    return f"'{text}" if _looks_like_formula(text) else text


def unescape_formula(text: str) -> str:
    if "'" not in text:
        return text
    is_escaped = text.startswith("'") and _looks_like_formula(text[1:])
    return _INNER_APOSTROPHE.sub("", text[1:] if is_escaped else text)
