"""Notes which of the project's files this process has loaded, to tell when one of them has changed."""

import os
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import FrameType
from typing import Any

_LARGEST_COMPARED = 256 * 1024

_stamps: dict[str, object] = {}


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


def is_importing(frame: FrameType | None) -> bool:
    """Whether the top level of a module is running, in this frame or one that led to it."""
    frames = traceback.walk_stack(frame) if frame else ()
    return any(
        f.f_code.co_name == "<module>" and f.f_globals.get("__name__") != "__main__" for f, _ in frames
    )


def watch_imports(is_in_project: Callable[[str], bool]) -> None:
    """Notes each module, and each file that is read while one is imported, such as a prompt."""
    usual_stats = SourceFileLoader.path_stats

    def path_stats(loader: SourceFileLoader, path: str) -> Mapping[str, Any]:
        """Raising turns off .pyc files, which miss an edit of the same size within one second."""
        if not is_in_project(file := str(Path(path).absolute())):
            return usual_stats(loader, path)
        _stamps.setdefault(file, _stamp(file))
        raise OSError

    def on_event(event: str, details: tuple[Any, ...]) -> None:
        if (
            event != "open"
            or not isinstance(details[0], str | Path)
            or details[2] & (os.O_WRONLY | os.O_RDWR)
        ):
            return
        # A module may read its files in threads.
        readers = map(sys._current_frames().get, {threading.get_ident(), threading.main_thread().ident or 0})
        if not any(map(is_importing, readers)):
            return
        file = str(Path(details[0]).absolute())
        if file not in _stamps and not file.endswith(".pyc") and is_in_project(file):
            _stamps[file] = None  # Taking the stamp opens the file too.
            _stamps[file] = _stamp(file)

    # Unlike an import hook, this also sees a module that is loaded by its path.
    SourceFileLoader.path_stats = path_stats  # type: ignore[method-assign, assignment]
    sys.addaudithook(on_event)
