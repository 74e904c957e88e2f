"""`time.strftime` as on Linux. WASI's C library gives an empty text for a format with `%l` or `%^b`."""

import calendar
import re
import time
from typing import Any

_c_strftime = time.strftime
_DIRECTIVE = re.compile(r"%([-_0^#]*)(\d*)[EO]?(.)", re.DOTALL)
_NUMBERS = "CdeGgHIjklmMSuUVwWyY"
_TEXTS = "aAbBcDFhnpPrRtTxXzZ%"
# What the C library lacks, and the directive with the same value.
_SAME_AS = {"k": "H", "l": "I", "P": "p"}


def strftime(format: str, when: Any = None, /) -> str:
    when = time.localtime() if when is None else when
    _c_strftime("", when)  # It checks the time.
    return _DIRECTIVE.sub(lambda directive: _expand(directive, when), format)


def _expand(directive: re.Match[str], when: Any) -> str:
    flags, width, letter = directive[1], int(directive[2] or 0), directive[3]
    padding = next((flag for flag in reversed(flags) if flag in "-_0"), "_" if letter in "ekl" else None)
    if letter == "s":
        return str(calendar.timegm(when)).rjust(width)
    if letter not in _NUMBERS + _TEXTS:
        return directive[0]
    zone = getattr(when, "tm_zone", None) if letter == "Z" else None
    text = zone or _c_strftime(f"%{_SAME_AS.get(letter, letter)}", when)
    if letter in _NUMBERS:
        width = width if padding == "-" else max(width, len(text))
        return str(int(text)).rjust(width, " " if padding in ("-", "_") else "0")
    if letter == "P" or ("#" in flags and letter in "pZ"):
        text = text.lower()
    elif "^" in flags or ("#" in flags and letter in "aAbBh"):
        text = text.upper()
    return text.rjust(width, "0" if padding == "0" else " ")
