"""The files of `graphwright run`, which takes and gives them as paths."""

import filecmp
import shutil
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import click

from graphwright.cli.files import printable
from graphwright.errors import bad_input
from graphwright.files.references import note_in_workflow
from graphwright.files.store import FileStore
from graphwright.language.state import rules_of
from graphwright_nodes.core.file_drafts import pieces_of
from graphwright_nodes.core.file_paths import paths_as_files, replace_files
from graphwright_nodes.core.files import plain_name
from graphwright_nodes.kit import File, Json, NodeError, StateField


@dataclass(frozen=True)
class RunFiles:
    """`store` is the run's own. `saved` is the one of the user's data folder."""

    store: FileStore
    saved: FileStore
    workspace: str

    def _copy_in(self, path: Path) -> File:
        with self.store.draft(path.name) as draft:
            draft.add(pieces_of(path))
            return self.store.add(
                draft, None, lambda transaction, file: note_in_workflow(transaction, self.workspace, [file])
            )

    def take_paths(self, fields: Mapping[str, StateField], typed: Mapping[str, Json]) -> dict[str, Json]:
        """For values that the user typed."""
        try:
            return {
                name: paths_as_files(rules_of(name, fields[name]), value, self._copy_in)
                if name in fields
                else value
                for name, value in typed.items()
            }
        except NodeError as error:
            raise bad_input(error.message) from None

    def find_own(self, file: File, folder: Path) -> bool:
        """A file that the workflow names, such as a default, lies in its `folder` or in the user's store."""
        with suppress(OSError, NodeError):
            if (path := folder / plain_name(file["name"])).is_file() and self._copy_in(path)["id"] == file[
                "id"
            ]:
                return True
        with suppress(OSError, NodeError):
            if self.saved.has(file["id"]):
                with self.saved.on_disk(file["id"]) as path:
                    return bool(self._copy_in(path))
        return False

    def as_paths(self, value: Json, folder: Path, on_saved: Callable[[Path], object] = str) -> Json:
        def saved(file: File) -> Json:
            if not self.store.has(file["id"]):  # It only looks like a file.
                return file
            with self.store.on_disk(file["id"]) as source:
                on_saved(path := _copy_out(source, folder.absolute() / plain_name(file["name"])))
            return str(path)

        return replace_files(value, saved)

    def save_output(self, output: Json, folder: Path) -> Json:
        """The run can't be had again, so a folder that can't be written gives way to a temporary one."""
        paths: list[Path] = []
        try:
            output = self.as_paths(output, folder, paths.append)
        except OSError as error:
            click.echo(printable(f"--files-dir: {error}"), err=True)
            output = self.as_paths(output, Path(tempfile.mkdtemp(prefix="graphwright-")), paths.append)
        for path in dict.fromkeys(paths):
            click.echo(printable(f"Saved {path}"), err=True)
        return output


def _copy_out(source: Path, wanted: Path) -> Path:
    """Replaces nothing. A name that other bytes have taken gets a number."""
    wanted.parent.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        path = wanted if number == 1 else wanted.with_stem(f"{wanted.stem}-{number}")
        with suppress(FileExistsError), path.open("xb") as target, source.open("rb") as content:
            shutil.copyfileobj(content, target)
            break
        if path.is_file() and filecmp.cmp(source, path, shallow=False):
            break
    return path
