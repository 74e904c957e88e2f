"""File names for what people have named freely."""

import unicodedata
from pathlib import Path

import regex

_RESERVED_ON_WINDOWS = regex.compile(r"con|prn|aux|nul|(com|lpt)\p{N}")
# At four bytes each, this many characters and a suffix fit every file system.
_MAX_LENGTH = 50


def _folded(stem: str) -> str:
    return unicodedata.normalize("NFC", stem).casefold()


class FileNames:
    """Gives paths that are free on every system: also where case and Unicode's forms aren't told apart."""

    def __init__(self) -> None:
        self._taken: dict[Path, set[str]] = {}

    def new(self, folder: Path, name: str, fallback: str) -> Path:
        words = regex.findall(r"[\p{L}\p{M}\p{N}]+", unicodedata.normalize("NFC", name.lower()))
        base = "-".join(words)[:_MAX_LENGTH].rstrip("-") or fallback
        base = f"{base}-{fallback}" if _RESERVED_ON_WINDOWS.fullmatch(base) else base
        stem, number = base, 1
        while _folded(stem) in self._in(folder):
            number += 1
            stem = f"{base}-{number}"
        self._in(folder).add(_folded(stem))
        return folder / f"{stem}.yaml"

    def _in(self, folder: Path) -> set[str]:
        if folder not in self._taken:
            there = folder.iterdir() if folder.is_dir() else ()
            self._taken[folder] = {_folded(path.stem) for path in there if path.suffix}
        return self._taken[folder]
