"""The words on a PDF's page, with their places. Pages are from pypdfium2."""

import ctypes
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from statistics import mode
from typing import Any

from graphwright_nodes.support.documents.notation import subscript, superscript

# PDFium's marks for a hyphen that breaks a word at the end of a line.
_WORD_BREAKS = "\x02\ufffe"
# A font that doesn't name its letters gives their codes.
_CONTROL_CODES = re.compile("[\x00-\x1f]")
# Ligatures, and the bullets of the fonts Symbol and Wingdings.
_PLAIN_GLYPHS = str.maketrans(
    {"\uf0b7": "•", "\uf0a7": "▪", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
)


@dataclass(eq=False)
class PdfWord:
    """A word, or the part of one that has one size. `baseline` grows down the page."""

    text: str
    before: str  # Nothing, a space or a line break.
    left: float
    right: float
    baseline: float
    size: float
    is_garbled: bool = False  # Its font doesn't say which letters it draws.


def upright_view(letters: Any) -> Any:
    """The matrix that turns the page so that most text runs to the right, and y grows downward."""
    from pypdfium2 import PdfMatrix, raw

    count = letters.count_chars()
    # PDFium measures the angle clockwise.
    angles = [raw.FPDFText_GetCharAngle(letters, at) for at in range(0, count, count // 20 + 1)]
    quarters = mode([round(angle / (math.pi / 2)) % 4 for angle in angles] or [0])
    return PdfMatrix().rotate(90 * quarters, ccw=True).scale(1, -1)


def pdf_words(letters: Any, view: Any) -> list[PdfWord]:
    from pypdfium2 import raw

    words: list[PdfWord] = []
    handle, x, y, scale = letters.raw, ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    for at, text, before, box in _letter_runs(letters, is_sideways=abs(view.a) < 0.5):
        raw.FPDFText_GetCharOrigin(handle, at, x, y)
        raw.FPDFText_GetMatrix(handle, at, scale)
        size = abs(raw.FPDFText_GetFontSize(handle, at)) * math.hypot(scale.c, scale.d)
        left, _, right, _ = view.on_rect(*box)
        # Where a character is two UTF-16 units, PDFium may give each alone.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_PLAIN_GLYPHS)
        text = _CONTROL_CODES.sub("\ufffd", text)
        word = PdfWord(text, before, left, right, view.on_point(x.value, y.value)[1], round(size, 1))
        word.is_garbled = raw.FPDFText_HasUnicodeMapError(handle, at) == 1
        if words and before == "\n" and _goes_on(words[-1], word):
            word.before = " " if word.left - words[-1].right > 0.15 * size else ""
        words.append(word)
    return words


def _letter_runs(letters: Any, is_sideways: bool) -> Iterator[tuple[int, str, str, list[float]]]:
    """Letters that touch and have one height: their index, their text, what is before them, and their box."""
    from pypdfium2 import raw

    handle, box = letters.raw, raw.FS_RECTF()
    first, text, before, bounds, band = 0, "", "", [0.0] * 4, 0.0
    for at in range(letters.count_chars()):
        letter = chr(min(raw.FPDFText_GetUnicode(handle, at), 0x10FFFF))
        if letter in _WORD_BREAKS:
            continue
        if not (is_space := letter.isspace()):
            raw.FPDFText_GetLooseCharBox(handle, at, box)
        edge = box.left if is_sideways else box.top
        if text and (is_space or abs(edge - band) > 0.3):
            yield first, text, before, bounds
            text = before = ""
        if is_space:
            before = "\n" if letter in "\r\n" or before == "\n" else " "
        elif text:
            text += letter
            left, bottom, right, top = bounds
            bounds = [min(left, box.left), min(bottom, box.bottom), max(right, box.right), max(top, box.top)]
        else:
            first, text, bounds, band = at, letter, [box.left, box.bottom, box.right, box.top], edge
    if text:
        yield first, text, before, bounds


def _goes_on(last: PdfWord, word: PdfWord) -> bool:
    """PDFium may start a new line at raised or lowered text."""
    size = max(last.size, word.size)
    return abs(word.baseline - last.baseline) < 0.6 * size and word.left > last.right - 0.3 * size


def pdf_lines(words: Iterable[PdfWord]) -> list[list[PdfWord]]:
    lines: list[list[PdfWord]] = []
    for word in words:
        if not lines or word.before == "\n":
            lines.append([])
        lines[-1].append(word)
    return lines


def line_text(line: list[PdfWord]) -> str:
    """Smaller text beside a word, above or below its baseline, is a superscript or a subscript."""
    shifts, base = [], max(line[:2], key=lambda word: word.size)
    for word in line:
        rise = (base.baseline - word.baseline) / (base.size or 1)
        is_script = word.size < 0.9 * base.size and word.left - base.right < 3 * base.size
        shifts.append(
            1 if is_script and 0.2 < rise < 0.75 else -1 if is_script and -0.75 < rise < -0.05 else 0
        )
        base = base if shifts[-1] else word
    text = ""
    for shift, group in groupby(zip(shifts, line, strict=True), lambda pair: pair[0]):
        run = "".join((" " if word.before else "") + word.text for _, word in group)
        text += superscript(run) if shift > 0 else subscript(run) if shift < 0 else run
    return text.strip()
