"""Writes raised and lowered text, and the numbers of lists, as plain text."""

import re

_RAISED = dict(zip("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ", strict=True))
_LOWERED = dict(zip("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True))
# These mean the same on the line.
_RAISED_FOR_LOOKS = re.compile(r"st|nd|rd|th|[®©™*†‡°]+|\[.*\]", re.DOTALL)
_ROMAN_DIGITS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")


def superscript(text: str) -> str:
    return text if _RAISED_FOR_LOOKS.fullmatch(text.strip()) else _shifted(text, _RAISED, "^")


def subscript(text: str) -> str:
    return _shifted(text, _LOWERED, "_")


def _shifted(text: str, letters: dict[str, str], mark: str) -> str:
    core = text.strip()
    has_letters = all(letter in letters for letter in core)
    return text.replace(core, "".join(map(letters.__getitem__, core)) if has_letters else f"{mark}({core})")


def list_number(number: int, style: str) -> str:
    """`style` is how a list starts, as in HTML's `<ol type>`: 1, a, A, i or I."""
    if style in ("a", "A") and number > 0:
        rest, last = divmod(number - 1, 26)
        return (list_number(rest, style) if rest else "") + chr(ord(style) + last)
    if style in ("i", "I") and 0 < number < 4000:
        numeral = "".join(
            _ROMAN_DIGITS[int(digit) - 1].translate(str.maketrans("IVX", letters))
            for digit, letters in zip(f"{number:04}", ("M??", "CDM", "XLC", "IVX"), strict=True)
            if digit != "0"
        )
        return numeral.lower() if style == "i" else numeral
    return str(number)
