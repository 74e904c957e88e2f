"""Turns bytes into text."""

import re
from itertools import islice

from graphwright_nodes.support.documents.results import NotText, UnknownEncoding

# A warning goes on with the encoding's name, and a full stop.
ASSUMED_ENCODING = "This file isn't UTF-8, and was read as "

# The detector gives this much to a byte order mark, a declared charset, and valid UTF-8, UTF-16 or UTF-32.
_SURE_OF_ENCODING = 0.8
# Plain text such as "+ADA-" or "~{" would pass for these.
_LOOK_LIKE_ASCII = ("utf-7", "hz")
_WINDOWS_LATIN = ("cp1252", "cp1250", "cp1254", "cp1257")
_SAME_IN_WINDOWS_LATIN = "äöüÄÖÜßéÉóÓ€„“”‘’«»–•°§©®µ×\xa0".encode("cp1252")
_WINDOWS_EAST_ASIAN = ("gb18030", "big5hkscs", "cp932", "cp949")
_LIKELY_ENCODINGS = {
    *_WINDOWS_LATIN,
    *_WINDOWS_EAST_ASIAN,
    *("cp1251", "cp1253", "cp1255", "cp1256", "cp1258", "cp874"),
    *("cp850", "cp866", "euc_jis_2004", "iso8859-2", "koi8-r", "mac-roman"),
}
# On a few words, a wrong East Asian encoding can score 0.2, or five times as much as any other.
_CLEAR_SCORE, _CLEAR_LEAD = 0.4, 6
_BINARY_BYTE = re.compile("[\x00-\x08\x0e-\x19]")
_WORD_BEYOND_ASCII = re.compile(rb"[A-Za-z]{0,16}[\x80-\xff][@-~\x80-\xff]*")


def decode_text(data: bytes, encoding: str | None, warnings: list[str]) -> str:
    """Raises `UnknownEncoding` where it is in doubt. `encoding` is only for a file that isn't Unicode."""
    scores = _encoding_scores(data)
    detected, confidence = next(iter(scores.items()))
    is_sure = confidence >= _SURE_OF_ENCODING
    if detected in ("utf-16-le", "utf-16-be") and data.count(0) < len(data) / 10:
        is_sure = False  # With no byte order mark, one stray NUL in a short text is enough for the detector.
    if not detected:
        # So it goes for binary data, but also for a log with colour codes, or a text that starts with "BM".
        is_sure, detected = data.decode(errors="ignore").encode() == data, "utf-8"
        _require_text(data[:10_000].decode("latin-1"))
    if is_sure and (not encoding or detected.startswith("utf")):
        encoding = detected
    elif not encoding:
        encoding = _clear_encoding(data, scores)
        if (warning := f"{ASSUMED_ENCODING}{_usual_name(encoding)}.") not in warnings:
            warnings.append(warning)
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


def _encoding_scores(data: bytes) -> dict[str, float]:
    """The best comes first. It has no name if the data looks binary."""
    import chardet

    ranking = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        compat_names=False,
        exclude_encodings=_LOOK_LIKE_ASCII,
    )
    scores: dict[str, float] = {}
    for found in ranking:
        # Windows writes Shift JIS as cp932, where a backslash is no yen sign.
        scores.setdefault((found["encoding"] or "").replace("shift_jis_2004", "cp932"), found["confidence"])
    return scores


def _clear_encoding(data: bytes, scores: dict[str, float]) -> str:
    """Scores can't tell Latin code pages apart, so those must agree, as they do on German letters."""
    ranking = [name for name in scores if name in _LIKELY_ENCODINGS]
    best, *others = ranking or [""]
    runner_up = max((scores[name] for name in others), default=0)
    if best in _WINDOWS_EAST_ASIAN and scores[best] > min(_CLEAR_SCORE, _CLEAR_LEAD * runner_up):
        return best
    if best in _WINDOWS_LATIN and data.translate(None, _SAME_IN_WINDOWS_LATIN).isascii():
        return "cp1252"
    samples = _samples(data, [*ranking[:1], "cp1252", *ranking[1:3]])
    shown = f" It reads {samples}." if samples else ""
    raise UnknownEncoding(f"This file isn't UTF-8, and doesn't say which encoding it has.{shown}")


def _samples(data: bytes, encodings: list[str]) -> str:
    """One word in each of the encodings: the word that best tells them apart."""
    fitting = [name for name in encodings if "\ufffd" not in data.decode(name, "replace")]

    def readings(word: bytes) -> dict[str, str]:
        found: dict[str, str] = {}
        for name in fitting:
            found.setdefault(word.decode(name, "ignore"), name)
        return found

    words = (found[0][:24] for found in islice(_WORD_BEYOND_ASCII.finditer(data), 200))
    telling = max(map(readings, words), key=len, default={})
    return ", ".join(f"“{word}” as `{_usual_name(name)}`" for word, name in telling.items())


def _usual_name(encoding: str) -> str:
    return encoding.replace("cp125", "windows-125")


def _require_text(start: str) -> None:
    if len(_BINARY_BYTE.findall(start)) > len(start) / 50 or start.startswith("%PDF-"):
        raise NotText("This file holds binary data, not text. Check the ending of its name.")
