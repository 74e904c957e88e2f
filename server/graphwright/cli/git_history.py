"""Asks git which contents of files a checkout has had. That tells a later state from a stale checkout."""

import re
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from graphwright.cli.lock_file import locked_folder
from graphwright.cli.workflow_file import WorkflowFile

# In git's own folder, so it is never committed: what this checkout pushed, perhaps without a commit.
_PUSHED = "graphwright-pushed"
_BLOB_DIGITS = 16
_MOST_COMMITS = 1000
_MOST_PUSHED = 20_000


def _git(folder: Path, *arguments: str) -> str:
    """Empty outside a repository, and without git."""
    with suppress(OSError, subprocess.CalledProcessError):
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=True)
        return done.stdout.decode(errors="surrogateescape")
    return ""


def _lines(path: Path) -> list[str]:
    with suppress(OSError):
        return path.read_text(errors="replace").split()
    return []


@dataclass(frozen=True)
class _Checkout:
    pushed: Path
    # No file counts as tracked in a shallow clone, since its past is unknown.
    tracked: set[Path]
    blobs: set[str]


def _read_checkout(folder: Path) -> _Checkout | None:
    if not (found := _git(folder, "rev-parse", "--is-shallow-repository", "--git-path", _PUSHED)):
        return None
    is_shallow, pushed = found.splitlines()
    names = [] if is_shallow == "true" else _git(folder, "ls-files", "-z").split("\0")
    options = ["--format=", "--raw", "--no-abbrev", "--no-renames", "--root", "-m", "--full-history"]
    log = _git(folder, "log", *options, f"-n{_MOST_COMMITS}", "--", ".")
    changes = re.findall(r"^:\d+ \d+ (\w+) (\w+) ", log, re.MULTILINE)
    blobs = {blob[:_BLOB_DIGITS] for change in changes for blob in change}
    return _Checkout(folder / pushed, {folder / name for name in names}, {*blobs, *_lines(folder / pushed)})


class GitHistory:
    def __init__(self, files: Iterable[WorkflowFile]) -> None:
        folders = {
            file.path: locked_folder(file.path.parent) or file.path.parent.resolve()
            for file in files
            if file.path.is_file()
        }
        read = {folder: _read_checkout(folder) for folder in set(folders.values())}
        self._checkouts = {path: found for path, folder in folders.items() if (found := read[folder])}
        # Git's ids of all that the files' folders have held, or that was pushed from them.
        self.blobs = {blob for found in read.values() if found for blob in found.blobs}

    def tracks(self, file: WorkflowFile) -> bool:
        return file.path in self._checkouts and file.path.resolve() in self._checkouts[file.path].tracked

    def blobs_of(self, file: WorkflowFile) -> list[str]:
        """Git's ids for the file and its tests as they are now, committed or not."""
        if file.path not in self._checkouts:
            return []
        paths = [str(path.relative_to(file.path.parent)) for path in (file.path, *file.beside)]
        return [blob[:_BLOB_DIGITS] for blob in _git(file.path.parent, "hash-object", "--", *paths).split()]

    def note_pushed(self, file: WorkflowFile, blobs: list[str]) -> None:
        if checkout := self._checkouts.get(file.path):
            known = [blob for blob in _lines(checkout.pushed) if blob not in blobs]
            # Without the note, the next push may be refused, but nothing is lost.
            with suppress(OSError):
                checkout.pushed.write_text("\n".join([*known, *blobs][-_MOST_PUSHED:]))
