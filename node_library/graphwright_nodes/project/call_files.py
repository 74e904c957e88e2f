"""The files of one call: copies of those that it is given, and those that it returns. Exports copy this."""

import io
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from graphwright_nodes.project.results import NotJson

_CLOCK_TICK = 0.02  # A file's time comes from a coarser clock.


class NotAFile(NotJson):
    verdict = "can't become a file"


class GivenFile(dict[str, Any]):
    """A file's object, which `open` and `Path` also take. The copy is made at the first use."""

    def __init__(self, file: dict[str, Any], files: "CallFiles") -> None:
        super().__init__(file)
        self._files, self._file, self._copy = files, file, ""

    def __fspath__(self) -> str:
        self._copy = self._copy or str(self._files.copy_of(self._file))
        return self._copy

    def __reduce__(self) -> Any:
        return dict, (dict(self),)

    def given_as(self, kind: type) -> Any:
        if kind is Path:
            return Path(self)
        if kind is bytes:
            return Path(self).read_bytes()
        if kind is io.BufferedReader:
            return self._files.enter_context(Path(self).open("rb"))
        held = io.BytesIO(Path(self).read_bytes())
        held.name = Path(self).name
        return held


class CallFiles(ExitStack):
    """Use it in a `with`. At the end its copies are deleted.

    `fetch(file)` gives a path to read and a safe name. `store(path, name, type)` gives the new file's object.
    `result_to` is where the result goes: to a `file` field, a `model`, another `field`, or "" for text alone.
    """

    def __init__(
        self,
        fetch: Callable[..., Any],
        store: Callable[..., Any],
        result_to: str,
        scratch: Path | None = None,
    ) -> None:
        super().__init__()
        self._fetch, self._store, self._result_to, self._scratch = fetch, store, result_to, scratch
        self._began, self._lock = time.time() - _CLOCK_TICK, threading.Lock()
        self._texts: list[str] = []
        self._copies: dict[Path, str] = {}

    def given(self, value: Any, ids: Collection[str]) -> Any:
        """The arguments, with a `GivenFile` for each of these files."""
        if isinstance(value, str):
            self._texts.append(value)
        if isinstance(value, dict):
            if value.keys() == {"id", "name", "type", "size"} and str(value["id"]) in ids:
                return GivenFile(value, self)
            return {key: self.given(item, ids) for key, item in value.items()}
        return [self.given(item, ids) for item in value] if isinstance(value, list) else value

    def _new_folder(self) -> Path:
        with self._lock:
            if self._scratch:
                self._scratch.mkdir(0o700, exist_ok=True)
            folder = tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True)
            return Path(self.enter_context(folder)).resolve()

    def copy_of(self, file: dict[str, Any]) -> Path:
        """In a folder of its own, so that two of one name don't meet."""
        source, name = self._fetch(file)
        shutil.copyfile(source, copy := Path(self._new_folder(), name))
        self._copies[copy] = file["type"]
        return copy

    def kept(self, value: Any, place: str) -> Any:
        """A file's object in the place of a path, bytes or a binary stream. Any other value as it is."""
        if not self._result_to:
            return value
        if isinstance(value, Path):
            return self._kept_path(value, place)
        if isinstance(value, bytes | bytearray) and self._result_to != "field":
            value = io.BytesIO(value)
        stream = value.file if type(value).__name__ == "_TemporaryFileWrapper" else value
        if not isinstance(stream, io.BufferedIOBase | io.RawIOBase):
            return value
        if stream.closed or not stream.readable():
            raise NotAFile(f"`{place}` is a file that isn't open for reading. Return its `Path`")
        path, name = self._new_folder() / "content", getattr(value, "name", None)
        self.callback(stream.close)
        if stream.seekable():
            stream.seek(0)  # One that was just written stands at its end.
        with path.open("wb") as target:
            shutil.copyfileobj(stream, target)
        return self._store(str(path), Path(name).name if isinstance(name, str) else None, None)

    def _kept_path(self, path: Path, place: str) -> Any:
        """Text must not open the machine's files, and a function may only mean to name a place."""
        problem = f"{str(path)!r:.200}, where there is no file"
        with suppress(OSError, ValueError):
            if path.is_file():
                real = path.resolve()
                is_new = real.stat().st_ctime >= self._began
                if real in self._copies:
                    return self._store(str(real), path.name, self._copies[real])
                if any(_leads_to(text, real, is_new=is_new) for text in self._texts):
                    problem = (
                        "a path that came in as text. To hand that file over, return it opened with 'rb'"
                    )
                elif is_new or self._result_to == "file":
                    return self._store(str(real), path.name, None)
        if self._result_to == "file":
            raise NotAFile(f"`{place}` is {problem}")
        return path


def _leads_to(text: str, real: Path, *, is_new: bool) -> bool:
    """Whether the text chose this path, and not just a name in a folder that the function chose."""
    if len(text) > 4096:
        return False
    with suppress(OSError, ValueError, RuntimeError):
        spelled = Path(os.path.normpath(text)).expanduser()
        if is_new and len(spelled.parts) == 1:
            return False
        rest = tuple(part for part in spelled.parts if part != "..")
        leaves_folder = len(rest) < len(spelled.parts) and real.parts[-len(rest) :] == rest
        return leaves_folder or spelled.resolve() == real
    return False
