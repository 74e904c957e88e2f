"""Notes which of the project's files this process has loaded, to tell when one of them has changed."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

_LARGEST_COMPARED = 256 * 1024

_stamps: dict[str, object] = {}
# While a module is imported: the files that it opens, such as prompts.
_opened: set[str] | None = None


def _stamp(file: str) -> object:
    """A small file's bytes, since a file system may give two quick saves the same time."""
    try:
        facts = Path(file).stat()
        is_small = facts.st_size <= _LARGEST_COMPARED and Path(file).is_file()
        return Path(file).read_bytes() if is_small else (facts.st_size, facts.st_mtime_ns)
    except OSError:
        return None


def is_outdated() -> bool:
    return any(_stamp(file) != stamp for file, stamp in list(_stamps.items()))


def watch_imports(is_in_project: Callable[[str], bool]) -> None:
    usual_stats = SourceFileLoader.path_stats

    def path_stats(loader: SourceFileLoader, path: str) -> Mapping[str, Any]:
        """Raising turns off .pyc files, which miss an edit of the same size within one second."""
        if not is_in_project(file := str(Path(path).absolute())):
            return usual_stats(loader, path)
        _stamps.setdefault(file, _stamp(file))
        raise OSError

    def on_event(event: str, details: tuple[Any, ...]) -> None:
        if _opened is not None and event == "open":
            file, _, flags = details
            if isinstance(file, str | Path) and not flags & (os.O_WRONLY | os.O_RDWR):
                _opened.add(str(file))

    # Unlike an import hook, this also sees a module that is loaded by its path.
    SourceFileLoader.path_stats = path_stats  # type: ignore[method-assign, assignment]
    sys.addaudithook(on_event)


@contextmanager
def watching_reads(is_in_project: Callable[[str], bool]) -> Iterator[None]:
    global _opened
    opened = _opened = set()
    try:
        yield
    finally:
        _opened = None
        for file in (str(Path(name).absolute()) for name in opened if not name.endswith(".pyc")):
            if is_in_project(file):
                _stamps.setdefault(file, _stamp(file))
